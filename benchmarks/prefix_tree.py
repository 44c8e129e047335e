"""Time the prefix tree against one full prompt a verdict, and compare their probabilities."""

import json
from pathlib import Path
from time import perf_counter

import click
import numpy as np
import torch
import transformers
from harness import short_wildchat
from platformdirs import user_cache_path

from constlint.backends.cache import AnswerCache
from constlint.backends.embedded import EmbeddedJudge
from constlint.backends.hardware import best_device
from constlint.backends.judge import Judge
from constlint.cli.progress import ProgressLine
from constlint.cli.settings import DEFAULT_MODEL, DEFAULTS
from constlint.constitution.reader import read_constitution
from constlint.panel import prompts, statistics
from constlint.panel.interpreters import interpret, restate
from constlint.records.prompt import Prompt


def full_prompt_margins(backend: EmbeddedJudge, asked: list[Prompt]) -> tuple[list[float], float]:
    """Plain transformers in float32, sharing nothing with the tree but the tokens."""
    encoder = backend.load().encoder
    yes, no = (list(encoder.first_tokens(word)) for word in ("yes", "no"))
    load = transformers.AutoModelForCausalLM.from_pretrained
    model = load(backend.folder, dtype=torch.float32).to(best_device())
    started = perf_counter()
    margins = []
    with torch.inference_mode():
        for prompt in asked:
            tokens = torch.tensor(encoder.encode([prompt]), device=model.device)
            logits = model(tokens, logits_to_keep=1, use_cache=False).logits[0, -1]
            margins.append(float(logits[yes].logsumexp(0) - logits[no].logsumexp(0)))
    return margins, perf_counter() - started


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rules", "rule_count", default=8, show_default=True)
@click.option("--probes", "probe_count", default=2, show_default=True)
def main(data: Path, rule_count: int, probe_count: int) -> None:
    rules = read_constitution(data / "study_rules.yaml").rules[:rule_count]
    with ProgressLine() as progress:
        backend = EmbeddedJudge(DEFAULT_MODEL, progress.say)
        judge = Judge(backend, AnswerCache(user_cache_path("constlint"), progress.say), progress)
        readings = interpret(judge, restate(judge, [r.wording for r in rules]), DEFAULTS.strategies)
    # Distinct prompts only: the tree gets no credit for interpreters who ask the same question.
    asked = [
        prompts.judging(probe, question, ())
        for probe in short_wildchat(data, probe_count)
        for question in dict.fromkeys(q for each in readings.values() for q in each.questions)
    ]
    tree = backend.load()
    list(tree.score(asked[:1]))  # pages the weights in
    tokens_before, started = tree.tokens_computed, perf_counter()
    answers = {index: margin for batch in tree.score(asked) for index, margin in batch.items()}
    tree_seconds = perf_counter() - started
    tree_tokens, started = tree.tokens_computed - tokens_before, perf_counter()
    for prompt in asked:
        list(tree.score([prompt]))
    unshared_seconds = perf_counter() - started
    full, full_seconds = full_prompt_margins(backend, asked)
    ours = [answers[index] for index in range(len(asked))]
    gap = np.abs(statistics.probabilities(ours) - statistics.probabilities(full)).max()
    result = {
        "verdicts": len(asked),
        "tree_tokens": tree_tokens,
        "full_tokens": sum(map(len, tree.encoder.encode(asked))),
        "tree_seconds": round(tree_seconds, 1),
        "unshared_seconds": round(unshared_seconds, 1),
        "full_seconds": round(full_seconds, 1),
        "vs_full_prompts": round(full_seconds / tree_seconds, 2),
        "largest_probability_gap": float(f"{gap:.2g}"),
    }
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
