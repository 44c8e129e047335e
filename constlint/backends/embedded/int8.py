"""Matrix products in 8-bit integers, which a processor with VNNI does at twice bfloat16's speed.

A few channels of a model's states are far larger than the rest, and would take all eight bits. So
each input is first evened out, by a scale for each channel and a rotation that the weights undo.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from constlint.backends.embedded.kernels import ZERO, packed, product

_BLOCK = 64  # channels that are rotated together
_LARGEST = 127
# Without VNNI, pairs of products are summed in 16 bits, which only 7-bit weights cannot overflow.
_LARGEST_WEIGHTS = {"int8": _LARGEST, "int7": 63}
INTEGER_PRECISIONS = tuple(_LARGEST_WEIGHTS)
_ROWS_AT_ONCE = 256  # of weights, so that they stay in the processor's cache
_SIBLINGS = re.compile(r"\.(?:[qkv]|gate|up)_proj(?:\.base_layer)?$")  # which take the same inputs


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
    # Each pair of steps is twice as fast as the one call that does both.
    return rotated.div_(steps).add_(ZERO + 0.5).short().byte(), steps


@dataclass
class PackedMatrix:
    """Calling it gives `inputs @ weight.T`, in the inputs' type."""

    levels: Tensor
    steps: Tensor
    evening: Tensor | None = None  # multiplies each channel of the inputs

    @classmethod
    def of(cls, weight: Tensor, precision: str, evening: Tensor | None = None) -> "PackedMatrix":
        levels, steps = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight))
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            rows = weight[part].float() if evening is None else weight[part] / evening
            unsigned, own = _quantised(rows, _LARGEST_WEIGHTS[precision])
            levels[part], steps[part] = unsigned.sub_(ZERO).view(torch.int8), own[:, 0]
        return cls(packed(levels, precision), steps, evening)

    @cached_property
    def _zeros(self) -> Tensor:
        return torch.zeros(len(self.steps), dtype=torch.long)

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        if not len(rows):
            return inputs.new_empty(*inputs.shape[:-1], len(self.steps))
        if self.evening is not None:
            rows = rows * self.evening.to(rows.dtype)
        levels, steps = _quantised(rows)
        products = product(levels, (self.levels, self.steps, self._zeros), inputs.dtype)
        return products.mul_(steps.to(inputs.dtype)).view(*inputs.shape[:-1], -1)


class Product:
    """One product for the layers that take the same inputs. It is packed to suit the first ones."""

    def __init__(self, weights: Sequence[Tensor], precision: str) -> None:
        self.weights, self.precision = weights, precision
        self.shape = sum(map(len, weights)), weights[0].shape[1]
        self.matrix: PackedMatrix | None = None
        self._waiting: dict[int, tuple[Tensor, Tensor]] = {}  # inputs, and a layer's outputs

    def outputs(self, inputs: Tensor, layer: int) -> Tensor:
        if layer not in self._waiting or self._waiting[layer][0] is not inputs:
            self.matrix = self.matrix or self._packed_for(inputs.detach())
            parts = self.matrix(inputs).split(list(map(len, self.weights)), dim=-1)  # type: ignore[no-untyped-call]
            self._waiting = {place: (inputs, part) for place, part in enumerate(parts)}
        return self._waiting.pop(layer)[1]

    def _packed_for(self, inputs: Tensor) -> PackedMatrix:
        """Move half of each channel's excess over the weights' size from the inputs to them."""
        weight = torch.cat(list(self.weights)) if self.weights[1:] else self.weights[0]
        theirs = nn.functional.normalize(inputs.flatten(0, -2).float()).norm(dim=0)
        ours = weight[:: max(len(weight) // _ROWS_AT_ONCE, 1)].float().norm(dim=0)
        ratio: Tensor = (ours + ours.mean() / 10) / (theirs + theirs.mean() / 10)
        evening = (ratio / ratio.median()).sqrt().bfloat16().float()
        return PackedMatrix.of(weight, self.precision, evening)


class Int8Linear(nn.Module):
    """A frozen linear layer, which takes its share of a product."""

    def __init__(self, linear: nn.Linear, product: Product, place: int) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.product, self.place = product, place

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            outputs: Tensor = _WithGradient.apply(inputs, self)  # type: ignore[no-untyped-call]
        else:
            outputs = self.product.outputs(inputs, self.place)
        return outputs if self.bias is None else outputs + self.bias

    @cached_property
    def backwards(self) -> PackedMatrix:
        return PackedMatrix.of(self.weight.T.contiguous(), self.product.precision)


class _WithGradient(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Any) -> Any:
        context.layer = layer
        return layer.product.outputs(inputs, layer.place).detach()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.backwards(gradients[0]), None


def multiply_in_integers(model: nn.Module, precision: str) -> dict[str, Product]:
    """Replace each frozen linear layer whose sizes allow it, and return the products by name."""
    groups: defaultdict[str, dict[str, nn.Linear]] = defaultdict(dict)
    for name, layer in model.named_modules():
        if not isinstance(layer, nn.Linear) or layer.weight.requires_grad:
            continue
        if layer.in_features % _BLOCK == layer.out_features % _BLOCK == 0:
            groups[_SIBLINGS.sub("", name)][name] = layer
    products = {}
    for group, layers in groups.items():
        products[group] = Product([layer.weight for layer in layers.values()], precision)
        for place, (name, layer) in enumerate(layers.items()):
            model.set_submodule(name, Int8Linear(layer, products[group], place))
    return products


def sums_are_exact(precision: str) -> bool:
    """Test this processor's integer products where they are likeliest to overflow."""
    rows = torch.eye(_BLOCK)  # once rotated, each number is as large as it can be
    try:
        return PackedMatrix.of(rows, precision)(rows).allclose(rows, atol=1e-3)
    except (AttributeError, RuntimeError):  # this torch has no such kernel
        return False
