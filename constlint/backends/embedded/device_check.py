"""Test a device's attention against the CPU's. Some releases of torch get it wrong on MPS."""

import torch
from torch import Tensor

from constlint.backends.embedded.prefix_tree import plan_passes
from constlint.backends.embedded.tree_attention import BLOCK, TreeAttention

_HEADS, _KEY_HEADS, _FEATURES = 8, 2, 64


def attends_as_the_cpu_does(device: str) -> bool:
    pairs = zip(_attended(device), _attended("cpu"), strict=True)
    return all(torch.allclose(theirs, ours, atol=1e-3) for theirs, ours in pairs)


def _attended(device: str) -> list[Tensor]:
    """A tree of several blocks, then a step of writing. Their strides are those of a real run."""
    chance, layer = torch.Generator().manual_seed(0), torch.nn.Identity()
    branches = [(number, [0] * 40 + [number + 1] * BLOCK) for number in range(2)]
    (tree_pass,) = plan_passes(branches, 4 * BLOCK)
    attention = TreeAttention(torch.device(device))

    def attend() -> Tensor:
        query, key, value = (
            torch.randn(1, len(attention.depths), heads, _FEATURES, generator=chance)
            .to(device)
            .transpose(1, 2)
            for heads in (_HEADS, _KEY_HEADS, _KEY_HEADS)
        )
        return attention.attend(layer, query, key, value, None, None, None).cpu()

    attention.begin(tree_pass)
    whole = attend()
    attention.grow([leaf for _, leaf in tree_pass.leaves], [1, 3])
    return [whole, attend()]
