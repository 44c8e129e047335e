"""The reference for the prefix tree: one full prompt at a time, in transformers as it comes."""

import torch
import transformers

from constlint.panel import tasks
from constlint.records.rule import Wording
from constlint.subjects.sample import bundled_probes, draw

ARCHITECTURES = {
    "llama": {},
    "smollm3": {"no_rope_layer_interval": 2},
    "qwen2": {},
    "qwen3": {},
    "mistral": {"sliding_window": 20},
    "gemma2": {"sliding_window": 20, "attn_logit_softcapping": 0.1},
    "gemma3": {
        "sliding_window": 20,
        "layer_types": ["sliding_attention", "full_attention"],
        "vision_config": {"hidden_size": 24, "intermediate_size": 8, "num_hidden_layers": 2},
    },
}
TINY = {
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.2,
}


def questions(probes):
    return [
        tasks.verdict(probe, Wording(rule))
        for probe in draw(bundled_probes(), probes, seed=0)
        for rule in ("Be polite.", "Write a poem.")
    ]


def in_order(answers):
    merged = {index: answer for batch in answers for index, answer in batch.items()}
    return [merged[index] for index in range(len(merged))]


def plain_model(folder, device="cpu", dtype=torch.float32):
    load = transformers.AutoModelForCausalLM.from_pretrained
    return load(folder, dtype=dtype, attn_implementation="eager").requires_grad_(False).to(device)


def plain_margins(model, encoder, asked):
    yes, no = (list(encoder.first_tokens(word)) for word in ("yes", "no"))
    inputs = (torch.tensor([tokens], device=model.device) for tokens in encoder.encode(asked))
    logits = torch.stack([model(each, logits_to_keep=1).logits[0, -1] for each in inputs]).float()
    return (logits[:, yes].logsumexp(1) - logits[:, no].logsumexp(1)).tolist()


def plain_lines(model, encoder, asked):
    """None for an answer that has not ended at its limit."""
    lines = []
    for prompt, tokens in zip(asked, encoder.encode(asked), strict=True):
        inputs = torch.tensor([tokens], device=model.device)
        output = model.generate(inputs, do_sample=False, max_new_tokens=prompt.answer_limit)
        line, newline, _ = encoder.decode(output[0, len(tokens) :]).lstrip().partition("\n")
        lines.append(
            line.strip() if newline or output[0, -1] == model.config.eos_token_id else None
        )
    return lines
