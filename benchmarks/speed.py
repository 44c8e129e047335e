"""Time the default judge beside vLLM and llama.cpp, on all that a check of some real rules asks."""

import json
import os
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch

import click
import numpy as np
import peers
from harness import alone, labelled, open_panels, processor, store
from tabulate import tabulate

from constlint.backends.backend import Setup
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.embedded.machine import has_bfloat16, prepare_torch
from constlint.backends.embedded.merged import merged_model, save_verdict_model
from constlint.backends.embedded.tuning import by_adapter, shipped_tuning
from constlint.measure.comparison import compare_rules
from constlint.measure.procedure import score_rules
from constlint.measure.thresholds import calibrate
from constlint.project.settings import DEFAULT_MODEL, DEFAULTS
from constlint.records.prompt import Prompt, Task
from constlint.records.settings import Access

WARM_UP = [Prompt(Task.JUDGE, "Reply.", "Is ice cold?")]
COMPARED = 64  # verdicts, with float32's
Workload = dict[str | None, list[list[Prompt]]]  # the batches of each skill
say = partial(click.echo, err=True)


class Ours(NamedTuple):
    folder: Path
    precision: str
    requests: peers.Jobs
    seconds: dict
    margin_error: float


def answered(backend: EmbeddedBackend, batch: list[Prompt]) -> dict[Prompt, Any]:
    ask = backend.score if batch[0].task.skill == "judging" else backend.generate
    return {batch[index]: answer for answers in ask(batch) for index, answer in answers.items()}


def by_constlint(data: Path, count: int) -> tuple[EmbeddedBackend, Workload, dict, dict]:
    """Score some rules. Return what was asked, the seconds for each skill, and the answers."""
    texts = [text for text, _ in random.Random(0).sample(labelled("real", data), count)]
    work, seconds, answers = defaultdict(list), defaultdict(float), {}

    def timed(prompts: Sequence[Prompt], total: int) -> Iterator[Any]:
        asked = list(prompts)
        new = [prompt for prompt in dict.fromkeys(asked) if prompt not in answers]
        for indices in by_adapter(new, shipped_tuning()).values():
            batch, started = [new[index] for index in indices], perf_counter()
            answers.update(answered(judge.backend, batch))
            seconds[batch[0].task.skill] += perf_counter() - started
            work[batch[0].task.skill].append(batch)
        return (answers[prompt] for prompt in asked)

    with open_panels() as panels:
        panel = panels.open(DEFAULTS)
        calibration, judge = calibrate(panel, DEFAULTS), panel.writer
        answered(judge.backend, WARM_UP)
        judge.score = judge.generate = timed  # in place of the cache
        rules = [replace(alone(text)[1], id=f"r{place}") for place, text in enumerate(texts)]
        scored = score_rules(rules, panel, DEFAULTS, panels.progress.begin, calibration)
        compare_rules(scored.rules, judge, panels.progress.begin)
    return judge.backend, work, dict(seconds), answers


def as_requests(backend: EmbeddedBackend, work: Workload, answers: dict[Prompt, Any]) -> dict:
    encoder = backend.load().encoder

    def request(prompt: Prompt) -> peers.Request:
        if prompt.task.skill == "judging":
            return peers.Request(encoder.encode_bare([prompt.question])[0], [0])
        line = answers[prompt]  # None if it ran past its limit
        written = [0] * prompt.answer_limit if line is None else encoder.encode_answer(line)
        return peers.Request(encoder.encode([prompt])[0], written)

    return {skill: [list(map(request, own)) for own in work[skill]] for skill in work}


def margin_error(answers: dict[Prompt, Any]) -> float:
    verdicts = [prompt for prompt in answers if prompt.task.skill == "judging"]
    exact = EmbeddedBackend(DEFAULT_MODEL, Setup(say, Access(precision="float32")))
    margins = answered(exact, random.Random(0).sample(verdicts, min(COMPARED, len(verdicts))))
    exact.close()
    return float(np.mean([abs(margin - answers[prompt]) for prompt, margin in margins.items()]))


def measure_ours(data: Path, count: int) -> Ours:
    backend, work, seconds, answers = by_constlint(data, count)
    requests = as_requests(backend, work, answers)
    backend.close()
    precision = backend.identity.precision
    return Ours(backend.folder, precision, requests, seconds, margin_error(answers))


def by_peers(base: Path, requests: peers.Jobs, dtype: str) -> dict[str, peers.Seconds]:
    """Each one's seconds for each skill, and for verdicts from the layer at which we stop.

    One merged model serves every skill, since the weights' values do not change the time.
    """
    tuning = shipped_tuning()
    ways = {"vLLM": partial(peers.by_vllm, dtype=dtype), "llama.cpp": peers.by_llama_cpp}
    seconds: dict[str, peers.Seconds] = defaultdict(dict)
    with TemporaryDirectory() as scratch:
        whole, early = Path(scratch, "whole"), Path(scratch, "early")
        save_merged(base, whole)
        save_verdict_model(base, tuning, early)
        for folder, jobs in ((whole, requests), (early, {"equal depth": requests["judging"]})):
            for name, way in ways.items():
                seconds[name] |= way(folder, jobs)
                say(f"{name}: {seconds[name]}")
        plain = peers.by_full_prompts(early, requests["judging"], dtype)
    return seconds | {"full prompts": {"equal depth": plain}}


def save_merged(base: Path, folder: Path) -> None:
    for part in merged_model(base, shipped_tuning().adapters["judging"]):
        part.save_pretrained(folder)


def parts_of(seconds: dict) -> dict[str, float]:
    generation = seconds.get("writing", 0) + seconds.get(None, 0)
    early = seconds.get("equal depth", seconds["judging"])
    return {
        "": seconds["judging"] + generation,
        "_in_verdicts": seconds["judging"],
        "_in_generation": generation,
        "_at_equal_depth": early + generation,
        "_in_verdicts_at_equal_depth": early,
    }


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rules", "count", default=6, show_default=True)
def main(data: Path, count: int) -> None:
    # In a process of its own, so that our threads' settings hold for us and not for the peers.
    with patch.dict(os.environ), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        prepare_torch()
        folder, precision, requests, seconds, error = pool.submit(
            measure_ours, data, count
        ).result()
    say(f"constlint: {seconds}")
    peers.set_up_vllm()
    # Emulated bfloat16 is slower than float32, so the others get it only where it is native.
    others = by_peers(folder, requests, "bfloat16" if has_bfloat16(precision) else "float32")
    full_prompts = others.pop("full prompts")["equal depth"]
    own, theirs = parts_of(seconds), {name: parts_of(each) for name, each in others.items()}
    rows = [(name, *parts.values()) for name, parts in ({"constlint": own} | theirs).items()]
    heads = (part.replace("_", " ") or "in all" for part in own)
    click.echo(tabulate(rows, ("seconds", *heads), "github", ".1f"))
    ratios = {
        f"vs_best_peer{part}": round(min(each[part] for each in theirs.values()) / own[part], 2)
        for part in own
        if own[part]
    }
    verdicts = sum(map(len, requests["judging"]))
    result = {
        "verdicts": verdicts,
        "lines": sum(len(batch) for own in requests.values() for batch in own) - verdicts,
        "precision": precision,
        "vs_full_prompts": round(full_prompts / seconds["judging"], 2),
        **ratios,
        "margin_error": round(error, 3),
    }
    store(
        f"speed_{precision}", {"processor": processor(), "rules": count, **result, "seconds": rows}
    )
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
