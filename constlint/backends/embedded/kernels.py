"""oneDNN's fastest product of bytes for this processor.

With AVX2 alone its matrix product lays the weights out anew on each call, which makes a step of
writing eight times slower. There, a convolution of width one does the same sums.
"""

from typing import cast

import torch
from torch import Tensor

ZERO = 128  # inputs are unsigned: oneDNN has no fast kernel for signed ones
_POINTWISE = [1, 1], [0, 0], [1, 1], 1  # stride, padding, dilation and groups
_TYPICAL_ROWS = 64


def packed(levels: Tensor, precision: str) -> Tensor:
    """Lay signed bytes out as the kernel reads them."""
    if precision == "int7" and torch.backends.cpu.get_cpu_capability() == "AVX2":
        steps, inputs = torch.ones(len(levels)), [1, levels.shape[1], 1, _TYPICAL_ROWS]
        weights = torch.ops.onednn.qconv_prepack(
            levels[..., None, None], steps, 1.0, ZERO, *_POINTWISE, inputs
        )
    else:
        weights = torch.ops.onednn.qlinear_prepack(levels, None)
    return cast(Tensor, weights)


def product(rows: Tensor, weights: tuple[Tensor, Tensor, Tensor], dtype: torch.dtype) -> Tensor:
    """`weights` are packed levels, with each output's step and zero."""
    plainly: tuple[object, ...] = 1.0, 0, dtype, "none", [], ""
    if weights[0].ndim > 2:
        image = rows[None, None].permute(0, 3, 1, 2)
        outputs = torch.ops.onednn.qconv_pointwise(
            image, 1.0, ZERO, *weights, None, *_POINTWISE, *plainly
        )[0, :, 0].T
    else:
        outputs = torch.ops.onednn.qlinear_pointwise(rows, 1.0, ZERO, *weights, None, *plainly)
    return cast(Tensor, outputs)
