"""Matrix products in 8-bit integers, which a processor with VNNI does at twice bfloat16's speed.

A few channels of a model's states are far larger than the rest, and would take all eight bits. So
each input is first evened out, by a scale for each channel and a rotation that the weights undo.
"""

from typing import Any

import torch
from torch import Tensor, nn

_BLOCK = 64  # channels that are rotated together
_LARGEST = 127
# Without VNNI, pairs of products are summed in 16 bits, which only 7-bit weights cannot overflow.
_LARGEST_WEIGHTS = {"int8": _LARGEST, "int7": 63}
INTEGER_PRECISIONS = tuple(_LARGEST_WEIGHTS)
_ZERO = 128  # inputs are unsigned: oneDNN has no fast kernel for signed ones
_ROWS_AT_ONCE = 256  # of weights, so that they stay in the processor's cache


def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5, _hadamard(size // 2))


_ROTATIONS = {dtype: _hadamard(_BLOCK).to(dtype) for dtype in (torch.float32, torch.bfloat16)}


def _quantised(rows: Tensor, top: int = _LARGEST) -> tuple[Tensor, Tensor]:
    """Rotate each row and round it to unsigned bytes. Return those, and each row's step."""
    blocks, rotation = rows.reshape(-1, _BLOCK), _ROTATIONS[rows.dtype]
    rotated = torch.ops.mkldnn._linear_pointwise(blocks, rotation, None, "none", [], "")
    rotated = rotated.view(rows.shape).float()
    largest = torch.maximum(rotated.amax(1, keepdim=True), -rotated.amin(1, keepdim=True))
    steps = largest.clamp_(min=1e-30).div_(top)
    return rotated.div_(steps).add_(_ZERO + 0.5).to(torch.uint8), steps


class PackedMatrix:
    """Calling it gives `inputs @ weight.T`, in the inputs' type."""

    def __init__(self, weight: Tensor, precision: str, evening: Tensor | None = None) -> None:
        """Inputs are multiplied by `evening`, which has a number for each channel."""
        self._evening = evening
        levels = torch.empty(weight.shape, dtype=torch.int8)
        self._steps = torch.empty(len(weight))
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            rows = weight[part].float() if evening is None else weight[part] / evening
            unsigned, steps = _quantised(rows, _LARGEST_WEIGHTS[precision])
            levels[part], self._steps[part] = unsigned.sub_(_ZERO).view(torch.int8), steps[:, 0]
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        if not len(rows):
            return inputs.new_empty(*inputs.shape[:-1], len(self._steps))
        if self._evening is not None:
            rows = rows * self._evening.to(rows.dtype)
        levels, steps = _quantised(rows)
        weights = self._packed, self._steps, self._zeros
        products: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, *weights, None, 1.0, 0, inputs.dtype, "none", [], ""
        )
        return products.mul_(steps.to(inputs.dtype)).view(*inputs.shape[:-1], -1)


class Int8Linear(nn.Module):
    """A frozen linear layer. It packs its weights to suit the first inputs that it is given."""

    def __init__(self, linear: nn.Linear, precision: str) -> None:
        super().__init__()
        self.weight, self.bias, self.precision = linear.weight, linear.bias, precision
        self.forwards: PackedMatrix | None = None
        self.backwards: PackedMatrix | None = None  # only training needs it

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.forwards:
            self.forwards = PackedMatrix(
                self.weight, self.precision, self._evening(inputs.detach())
            )
        with_gradient: Any = _Product.apply
        outputs: Tensor = (
            with_gradient(inputs, self) if inputs.requires_grad else self.forwards(inputs)
        )
        return outputs if self.bias is None else outputs + self.bias

    def _evening(self, inputs: Tensor) -> Tensor:
        """Move half of each channel's excess over the weights' size from the inputs to them."""
        theirs = nn.functional.normalize(inputs.flatten(0, -2).float()).norm(dim=0)
        ours = self.weight[:: max(len(self.weight) // _ROWS_AT_ONCE, 1)].float().norm(dim=0)
        ratio: Tensor = (ours + ours.mean() / 10) / (theirs + theirs.mean() / 10)
        return (ratio / ratio.median()).sqrt().bfloat16().float()


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Any) -> Any:
        context.layer = layer
        return layer.forwards(inputs).detach()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        layer = context.layer
        layer.backwards = layer.backwards or PackedMatrix(
            layer.weight.T.contiguous(), layer.precision
        )
        return layer.backwards(gradients[0]), None


def multiply_in_integers(model: nn.Module, precision: str) -> None:
    """Replace each frozen linear layer whose sizes allow it."""
    _require_exact_sums(precision)
    for name, layer in list(model.named_modules()):
        if not isinstance(layer, nn.Linear) or layer.weight.requires_grad:
            continue
        if layer.in_features % _BLOCK == layer.out_features % _BLOCK == 0:
            model.set_submodule(name, Int8Linear(layer, precision))


def _require_exact_sums(precision: str) -> None:
    rows = torch.eye(_BLOCK)  # once rotated, each number is as large as it can be
    if not PackedMatrix(rows, precision)(rows).allclose(rows, atol=1e-3):
        raise RuntimeError(f"this processor's {precision} sums overflow; is its VNNI turned off?")
