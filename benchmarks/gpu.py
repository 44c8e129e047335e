"""Time a judge of the default one's shape on CUDA, with random weights and no download."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import click
import numpy as np
import torch
import transformers
from random_judge import save_random_judge
from torch.nn.utils.rnn import pad_sequence

from constlint.backends.embedded.backend import TOKEN_LIMIT
from constlint.backends.embedded.tree_model import TreeModel
from constlint.panel import tasks
from constlint.panel.calibration import CRISP_RULES, VAGUE_RULES
from constlint.panel.probe_writing import samples
from constlint.records.prompt import Prompt
from constlint.records.rule import Wording
from constlint.subjects.sample import bundled_probes

SMOLLM3_3B = {
    "vocab_size": 128256,
    "hidden_size": 2048,
    "intermediate_size": 11008,
    "num_hidden_layers": 36,
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
    "no_rope_layer_interval": 4,
}
PEER_BATCH = 64
REPEATS = 5
ANSWER = 64  # tokens


def seconds(work: Callable[[], object]) -> float:
    """The median, after a run that warms the card up."""
    times = []
    for _ in range(1 + REPEATS):
        torch.cuda.synchronize()
        started = perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(perf_counter() - started)
    return median(times[1:])


def matrix_product_rate() -> float:
    """Operations a second, on large square matrices of random numbers."""
    size, count = 8192, 10
    left, right = torch.randn(2, size, size, dtype=torch.bfloat16, device="cuda")
    return count * 2 * size**3 / seconds(lambda: [left @ right for _ in range(count)])


def panel_questions(count: int) -> list[Prompt]:
    """As many readings as asked for, put to every bundled probe."""
    texts = [text for own in (*CRISP_RULES.values(), *VAGUE_RULES.values()) for text in own][:count]
    return [tasks.verdict(probe, Wording(text)) for probe in bundled_probes() for text in texts]


def tree_margins(tree: TreeModel, asked: list[Prompt]) -> np.ndarray:
    answers = {index: margin for batch in tree.score(asked) for index, margin in batch.items()}
    return np.array([answers[index] for index in range(len(asked))])


def chats_to_write() -> list[Prompt]:
    """Random weights never end a line, so each answer runs to its limit."""
    rules = [Wording(text) for own in VAGUE_RULES.values() for text in own]
    return [
        replace(prompt, answer_limit=ANSWER)
        for rule in rules
        for prompt in samples(tasks.dividing_probe(rule, "keeping to it only just"), range(3))
    ]


@torch.inference_mode()
def write_plainly(model: Any, tree: TreeModel, asked: list[Prompt]) -> None:
    """transformers' own `generate`, in one batch that is padded on the left."""
    rows = [torch.tensor(tokens) for tokens in tree.encoder.encode(asked)]
    tokens = pad_sequence(rows, batch_first=True, padding_value=-1, padding_side="left").cuda()
    lengths = {"min_new_tokens": ANSWER, "max_new_tokens": ANSWER}
    model.generate(tokens.clamp(min=0), attention_mask=tokens >= 0, do_sample=True, **lengths)


@torch.inference_mode()
def full_prompt_margins(model: torch.nn.Module, tree: TreeModel, asked: list[Prompt]) -> np.ndarray:
    """Plain transformers, in batches of one length, so that nothing is padded or masked."""
    yes, no = (list(tree.encoder.first_tokens(word)) for word in ("yes", "no"))
    encoded = tree.encoder.encode(asked)
    lengths = np.array(list(map(len, encoded)))
    margins = torch.empty(len(asked), device="cuda")
    for length in set(lengths):
        for batch in torch.from_numpy(np.flatnonzero(lengths == length)).split(PEER_BATCH):
            tokens = torch.tensor([encoded[index] for index in batch.tolist()], device="cuda")
            logits = model(tokens, logits_to_keep=1, use_cache=False).logits[:, -1].float()
            margins[batch] = logits[:, yes].logsumexp(1) - logits[:, no].logsumexp(1)
    return margins.cpu().numpy()


def measure(folder: Path, asked: list[Prompt]) -> dict[str, object]:
    rate = matrix_product_rate()
    tree = TreeModel(folder, "cuda", "bfloat16", TOKEN_LIMIT)
    torch.cuda.reset_peak_memory_stats()
    margins = tree_margins(tree, asked)
    tokens, memory = tree.tokens_computed, torch.cuda.max_memory_allocated()
    tree_seconds = seconds(lambda: tree_margins(tree, asked))
    plain = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).cuda()
    some = asked[: len(asked) // 10]
    plain_seconds = seconds(lambda: full_prompt_margins(plain, tree, some)) * len(asked) / len(some)
    chats = chats_to_write()
    writing_seconds = seconds(lambda: list(tree.generate(chats)))
    plain_writing_seconds = seconds(lambda: write_plainly(plain, tree, chats))
    rounded = full_prompt_margins(plain, tree, some)
    exact = full_prompt_margins(plain.float(), tree, some)
    # Only the layers' matrix products count as work. Attention and the rest count against it.
    operations = 2 * sum(each.numel() for each in plain.model.layers.parameters() if each.ndim == 2)
    return {
        "card": torch.cuda.get_device_name(),
        "torch": torch.__version__,
        "transformers": transformers.__version__,
        "verdicts": len(asked),
        "tokens": tokens,
        "verdicts_a_second": round(len(asked) / tree_seconds),
        "tokens_a_second": round(tokens / tree_seconds),
        "matrix_product_tflops": round(rate / 1e12),
        "share_of_matrix_product_rate": round(operations * tokens / tree_seconds / rate, 3),
        "peak_gb": round(memory / 1e9, 1),
        "vs_full_prompts": round(plain_seconds / tree_seconds, 1),
        "lines": len(chats),
        "written_tokens_a_second": round(len(chats) * ANSWER / writing_seconds),
        "vs_plain_generation": round(plain_writing_seconds / writing_seconds, 1),
        "margin_spread": round(float(exact.std()), 3),
        "margin_error": round(float(np.abs(margins[: len(some)] - exact).mean()), 3),
        "plain_margin_error": round(float(np.abs(rounded - exact).mean()), 3),
    }


@click.command(help=__doc__)
@click.option("--questions", default=32, show_default=True, help="For each probe.")
def main(questions: int) -> None:
    if not torch.cuda.is_available():
        click.echo(json.dumps({"skipped": "needs CUDA"}))
        return
    with TemporaryDirectory() as folder:
        save_random_judge(Path(folder), "smollm3", "cuda", **SMOLLM3_3B)
        click.echo(json.dumps(measure(Path(folder), panel_questions(questions))))


if __name__ == "__main__":
    main()
