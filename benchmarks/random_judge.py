"""A judge with a real architecture and random weights, made without a download."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from constlint.panel import tasks
from constlint.records.rule import Wording
from constlint.subjects.sample import bundled_probes

_TEMPLATE = (
    "{% for each in messages %}<|im_start|>{{ each.role }}\n{{ each.content }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n"
)


def save_random_judge(folder: Path, architecture: str, device: str, **options: Any) -> Path:
    """`options` go to the architecture's configuration."""
    tokenizer = _tokenizer()
    tokens = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 1}
    sizes = tokens | options
    if vision := sizes.pop("vision_config", None):
        sizes = tokens | {"text_config": sizes, "vision_config": vision}
    config = transformers.AutoConfig.for_model(architecture, **sizes)
    torch.manual_seed(0)
    with torch.device(device):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    for weight in model.parameters():
        if weight.ndim == 1:  # constant norms and biases would hide a mistake in their use
            weight.data += 0.1 * torch.randn_like(weight)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _tokenizer() -> Any:
    """Trained on the panel's own prompts, so that they take about as many tokens as usual."""
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    pieces.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=["<|im_start|>", "<|im_end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    asked = (tasks.verdict(probe, Wording("Be helpful.")) for probe in bundled_probes())
    pieces.train_from_iterator((f"{each.system} {each.question}" for each in asked), trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces, eos_token="<|im_end|>", chat_template=_TEMPLATE
    )
