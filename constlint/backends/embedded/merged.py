"""The judging adapter and its heads as an ordinary model, for engines that cannot stop early."""

from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from filelock import FileLock
from safetensors.torch import load_file

from constlint.backends.chat import ChatEncoder, load_tokenizer
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.embedded.tuning import Tuning


def verdict_tokens(encoder: ChatEncoder) -> list[int]:
    """A head's margin is its token's logit, less the last token's, plus its bias.

    They are control tokens, which no bare prompt holds, so their embeddings are free to use.
    """
    return encoder.control_tokens[:3]


def verdict_biases(tuning: Tuning) -> list[float]:
    return load_file(tuning.head)["bias"].tolist()


def keep_verdict_model(base: Path, tuning: Tuning, folder: Path) -> None:
    """Save it unless it is there. It takes the place of the others beside it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name("lock")):
        if folder.is_dir():
            return
        for stale in folder.parent.glob("*/"):
            rmtree(stale)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            save_verdict_model(base, tuning, Path(scratch, "draft"))
            Path(scratch, "draft").rename(folder)


def merged_model(base: Path, adapter: Adapter) -> tuple[Any, Any]:
    """With its tokenizer."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    load: Any = transformers.AutoModelForCausalLM.from_pretrained
    model = load(base, dtype="auto", use_safetensors=True, trust_remote_code=False)
    adapter.merge(model)
    return model, load_tokenizer(base)


@torch.no_grad()
def save_verdict_model(base: Path, tuning: Tuning, folder: Path) -> None:
    (model, tokenizer), depth = merged_model(base, tuning.adapters["judging"]), tuning.verdict_layer
    layers = model.config.num_hidden_layers
    for name, value in model.config.to_dict().items():
        if isinstance(value, list) and len(value) == layers:
            setattr(model.config, name, value[:depth])
    model.config.num_hidden_layers, model.model.layers = depth, model.model.layers[:depth]
    model.model.norm.weight.fill_(1)
    rows, (*heads, zero) = model.lm_head.weight, verdict_tokens(ChatEncoder(tokenizer))
    rows[heads], rows[zero] = load_file(tuning.head)["weight"].to(rows.dtype), 0
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
