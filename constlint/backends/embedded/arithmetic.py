"""Rebuild a model's layers for the precision in which it is to run.

In float32 an answer does not depend on its batch, as it does in bfloat16. The weights then stay in
their stored 16-bit form, and are widened a slice at a time, which takes half the memory.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from constlint.backends.embedded.int8 import Int8Linear

_CPU_SLICE = 1 << 20  # elements: a slice stays in the processor's cache
_GPU_SLICE = 1 << 26
# These all compute weight * x / sqrt(mean(x^2) + epsilon). Gemma's does not.
_PLAIN_NORMS = {f"{family}RMSNorm" for family in ("Llama", "Mistral", "Qwen2", "Qwen3", "SmolLM3")}


class WideningLinear(nn.Module):
    def __init__(self, linear: nn.Linear, scratch: Tensor) -> None:
        super().__init__()
        self.weight = linear.weight
        self._bias = None if linear.bias is None else linear.bias.detach().float()
        self._scratch = scratch
        # On AMD processors oneDNN is about twice as fast as torch's default, MKL.
        self._use_onednn = scratch.is_cpu and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]

    def forward(self, inputs: Tensor) -> Tensor:
        if self._use_onednn and inputs.numel():
            inputs = inputs.to_mkldnn()
        products = []
        for rows in torch.split(self.weight, len(self._scratch) // self.weight.shape[1]):
            wide = self._scratch[: rows.numel()].view(rows.shape).copy_(rows)
            products.append(nn.functional.linear(inputs, wide).to_dense())
        outputs = products[0] if len(products) == 1 else torch.cat(products, dim=-1)
        return outputs if self._bias is None else outputs + self._bias


class SparingRows:
    """Has a model's last step compute only the `wanted` tokens, since nothing reads the others."""

    def __init__(self, step: nn.Module) -> None:
        self.wanted: Tensor | None = None
        self._whole = step.forward
        step.forward = self._forward

    def _forward(self, states: Tensor) -> Tensor:
        if self.wanted is None:
            outputs: Tensor = self._whole(states)
            return outputs
        outputs = torch.zeros_like(states)
        outputs[:, self.wanted] = self._whole(states[:, self.wanted])
        return outputs


def slice_wide_steps(model: nn.Module, tokens: int) -> None:
    """A layer's widest states take 0.3 MB a token, so compute them for a few tokens at a time."""
    for step in model.modules():
        if isinstance(getattr(step, "down_proj", None), Int8Linear):
            step.forward = partial(_in_slices, step.forward, tokens)


def _in_slices(step: Callable[[Tensor], Tensor], tokens: int, states: Tensor) -> Tensor:
    if states.shape[-2] <= tokens:
        return step(states)
    return torch.cat([step(part) for part in states.split(tokens, dim=-2)], dim=-2)  # type: ignore[no-untyped-call]


def compute_in_float32(model: nn.Module, device: torch.device) -> None:
    size = _CPU_SLICE if device.type == "cpu" else _GPU_SLICE
    scratch = torch.empty(size, dtype=torch.float32, device=device)
    for module in list(model.modules()):
        for name, child in list(module.named_children()):
            if isinstance(child, nn.Linear):
                setattr(module, name, WideningLinear(child, scratch))
        if isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda _module, _inputs, output: output.float())
        elif not isinstance(module, nn.Linear | Int8Linear):
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()


def fuse_norms(model: nn.Module) -> None:
    """Replace RMS norms that transformers writes as seven kernels with torch's single one."""
    for name, module in list(model.named_modules()):
        if type(module).__name__ in _PLAIN_NORMS:
            weight = module.get_parameter("weight")
            fused = nn.RMSNorm(len(weight), vars(module)["variance_epsilon"], device="meta")
            fused.weight = weight
            model.set_submodule(name, fused)
