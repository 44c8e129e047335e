"""Time the default judge beside plain transformers, llama.cpp and vLLM, on the same verdicts."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import click
import llama_cpp
import numpy as np
import torch
import transformers
from gguf_file import save_gguf
from harness import default_judge, short_wildchat
from tabulate import tabulate

from constlint.backends.backend import Backend, Setup
from constlint.backends.chat import ChatEncoder, load_tokenizer
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.model_files import find_model
from constlint.backends.vllm_engine import VllmBackend
from constlint.panel import tasks
from constlint.panel.readings import read_rules
from constlint.panel.strategies import STRATEGIES
from constlint.project.files import read_constitution
from constlint.project.settings import DEFAULT_MODEL
from constlint.records.prompt import Prompt, Task
from constlint.records.settings import Access

WARM_UP = [Prompt(Task.JUDGE, "Reply.", "Is ice cold?")]
EVERY = 4  # full prompts share nothing, so every fourth stands for all
VLLM_BLOCK = 32  # tokens: its default on a CPU, 128, is longer than most shared prefixes
Run = tuple[float, np.ndarray]  # seconds, and margins


def verdicts(data: Path, rule_count: int, probe_count: int) -> list[Prompt]:
    """Distinct prompts only: the tree gets no credit for interpreters who ask the same question."""
    rules = read_constitution(data / "study_rules.yaml").rules[:rule_count]
    with default_judge() as judge:
        read = read_rules(judge, (rule.wording for rule in rules)).values()
    readings = dict.fromkeys(own.wording(side) for own in read for side in STRATEGIES.values())
    probes = short_wildchat(data, probe_count)
    return [tasks.verdict(probe, reading) for probe in probes for reading in readings]


def by_backend(backend: Backend, asked: list[Prompt]) -> Run:
    list(backend.score(WARM_UP))
    started = perf_counter()
    answers = {index: margin for batch in backend.score(asked) for index, margin in batch.items()}
    seconds = perf_counter() - started
    backend.close()
    return seconds, np.array([answers[index] for index in range(len(asked))])


def one_by_one(logits_of: Callable, encoder: ChatEncoder, asked: list[Prompt]) -> Run:
    yes, no = (list(encoder.first_tokens(word)) for word in ("yes", "no"))
    logits_of(encoder.encode(WARM_UP)[0])
    started, margins = perf_counter(), []
    for logits in map(logits_of, encoder.encode(asked)):
        margins.append(np.logaddexp.reduce(logits[yes]) - np.logaddexp.reduce(logits[no]))
    return perf_counter() - started, np.array(margins)


@torch.inference_mode()
def by_transformers(folder: Path, dtype: str, encoder: ChatEncoder, asked: list[Prompt]) -> Run:
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)

    def logits_of(tokens: list[int]) -> np.ndarray:
        output = model(torch.tensor([tokens]), logits_to_keep=1, use_cache=False)
        return output.logits[0, -1].float().numpy()

    seconds, margins = one_by_one(logits_of, encoder, asked[::EVERY])
    return seconds * len(asked) / len(margins), margins


def by_llama_cpp(folder: Path, encoder: ChatEncoder, asked: list[Prompt]) -> Run:
    """It keeps the last prompt's keys, so sorted prompts are its best order."""
    cores = torch.get_num_threads()
    with TemporaryDirectory() as scratch:
        path = save_gguf(folder, Path(scratch, "judge.gguf"), "Q8_0")
        model = llama_cpp.Llama(
            str(path), n_ctx=1024, n_threads=cores, n_threads_batch=cores, verbose=False
        )

        def logits_of(tokens: list[int]) -> np.ndarray:
            kept = model.input_ids[: model.n_tokens].tolist()
            model.n_tokens = model.longest_token_prefix(kept, tokens[:-1])
            model.eval(tokens[model.n_tokens :])
            last = llama_cpp.llama_get_logits_ith(model.ctx, -1)
            return np.ctypeslib.as_array(last, (model.n_vocab(),))

        run = one_by_one(logits_of, encoder, asked)
        model.close()
    return run


def by_vllm(dtype: str, asked: list[Prompt]) -> Run:
    os.environ.setdefault("VLLM_CPU_KVCACHE_SPACE", "2")
    # It would otherwise leave one core for its front end.
    os.environ.setdefault("VLLM_CPU_OMP_THREADS_BIND", f"0-{torch.get_num_threads() - 1}")
    options = {"dtype": dtype, "block_size": VLLM_BLOCK, "max_model_len": 1024}
    access = Access(engine_args=options | {"enforce_eager": True})
    return by_backend(VllmBackend(DEFAULT_MODEL, Setup(say, access)), asked)


def say(message: str) -> None:
    click.echo(message, err=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rules", "rule_count", default=20, show_default=True)
@click.option("--probes", "probe_count", default=2, show_default=True)
def main(data: Path, rule_count: int, probe_count: int) -> None:
    asked = verdicts(data, rule_count, probe_count)
    files, ours = find_model(DEFAULT_MODEL, Setup(say)), EmbeddedBackend(DEFAULT_MODEL, Setup(say))
    encoder = ChatEncoder(load_tokenizer(files.folder))
    # Emulated bfloat16 is slower than float32, so the others get it only where it is native.
    dtypes = ["float32"] if ours.identity.precision == "float32" else ["float32", "bfloat16"]
    runs = {
        "constlint": by_backend(ours, asked),
        "constlint, float32": by_backend(
            EmbeddedBackend(DEFAULT_MODEL, Setup(say, Access(precision="float32"))), asked
        ),
        "vLLM": by_vllm(dtypes[-1], asked),
        "llama.cpp": by_llama_cpp(files.folder, encoder, asked),
    }
    runs = {name: (seconds, margins[::EVERY]) for name, (seconds, margins) in runs.items()}
    for dtype in dtypes:
        runs[f"transformers, {dtype}"] = by_transformers(files.folder, dtype, encoder, asked)
    seconds = {name: each for name, (each, _) in runs.items()}
    exact = runs["transformers, float32"][1]
    errors = {name: float(np.abs(margins - exact).mean()) for name, (_, margins) in runs.items()}
    rows = [(name, seconds[name], errors[name]) for name in runs]
    click.echo(tabulate(rows, ("way", "seconds", "margin error"), "github", ("", ".1f", ".3f")))
    full = min(seconds[f"transformers, {dtype}"] for dtype in dtypes)
    result = {
        "verdicts": len(asked),
        "precision": ours.identity.precision,
        "vs_full_prompts": round(full / seconds["constlint"], 2),
        "vs_best_peer": round(min(seconds["vLLM"], seconds["llama.cpp"]) / seconds["constlint"], 2),
        "margin_error": round(errors["constlint"], 3),
    }
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
