"""Replace RMS norms that transformers writes as seven kernels with torch's single one."""

from torch import nn

# These all compute weight * x / sqrt(mean(x^2) + epsilon). Gemma's does not.
_PLAIN_NORMS = {f"{family}RMSNorm" for family in ("Llama", "Mistral", "Qwen2", "Qwen3", "SmolLM3")}


def fuse_norms(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module).__name__ in _PLAIN_NORMS:
            weight = module.get_parameter("weight")
            fused = nn.RMSNorm(len(weight), vars(module)["variance_epsilon"], device="meta")
            fused.weight = weight
            model.set_submodule(name, fused)
