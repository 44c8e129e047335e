"""An attention function for transformers in which each token sees only its ancestors."""

from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from constlint.backends.prefix_tree import TreePass

IMPLEMENTATION = "constlint_tree"
_SPARE_KEYS = 512  # room for generation to append in place, since a copy costs as much as a step


class TreeAttention:
    """Holds each layer's keys and values for one pass and its path from the root."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self.layers: dict[torch.nn.Module, list[Tensor]] = {}

    def begin(self, tree_pass: TreePass) -> None:
        self._kept: Tensor | slice = torch.tensor(
            tree_pass.kept, dtype=torch.long, device=self._device
        )
        self._key_depths = torch.tensor(tree_pass.key_depths(), device=self._device)
        ends = torch.tensor(tree_pass.subtree_ends(), device=self._device)
        keys = torch.arange(len(ends), device=self._device)
        queries = keys[len(tree_pass.kept) :, None]
        self._is_ancestor = (keys <= queries) & (queries < ends)
        self.depths = self._key_depths[len(tree_pass.kept) :]

    def grow(self, parents: list[int]) -> None:
        """Begin a pass that adds one child to each of these tokens of the last pass."""
        self._kept = slice(len(self._key_depths))
        itself = torch.eye(len(parents), dtype=torch.bool, device=self._device)
        self._is_ancestor = torch.cat([self._is_ancestor[parents], itself], dim=1)
        self.depths = self.depths[parents] + 1
        self._key_depths = torch.cat([self._key_depths, self.depths])

    def attend(
        self,
        layer: torch.nn.Module,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        scale: float | None,
        window: int | None,
        softcap: float | None,
    ) -> Tensor:
        earlier = self.layers.get(layer, [key, value])
        self.layers[layer] = list(map(self._extended, earlier, [key, value]))
        key, value = (each[:, :, : len(self._key_depths)] for each in self.layers[layer])
        mask = self._is_ancestor
        if window:
            mask = mask & (self.depths[:, None] - self._key_depths < window)
        if softcap:
            mask = _capping_mask(query, key, mask, scale or query.shape[-1] ** -0.5, softcap)
        output = torch.nn.functional.scaled_dot_product_attention(
            query, key, value, attn_mask=mask, scale=scale, enable_gqa=True
        )
        return output.transpose(1, 2).contiguous()

    def _extended(self, earlier: Tensor, new: Tensor) -> Tensor:
        if not isinstance(self._kept, slice):
            return torch.cat([earlier[:, :, self._kept], new], dim=2)
        if earlier.shape[2] < len(self._key_depths):
            earlier = torch.nn.functional.pad(earlier, (0, 0, 0, new.shape[2] + _SPARE_KEYS))
        earlier[:, :, self._kept.stop : len(self._key_depths)] = new
        return earlier


def _capping_mask(query: Tensor, key: Tensor, mask: Tensor, scale: float, cap: float) -> Tensor:
    """Gemma 2 caps attention scores. The fused kernel cannot, but it can add the difference."""
    scores = query @ key.repeat_interleave(query.shape[1] // key.shape[1], dim=1).mT * scale
    return (cap * (scores / cap).tanh() - scores).masked_fill(~mask, -torch.inf)


def _attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    tree: TreeAttention,
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    if s_aux is not None:
        raise RuntimeError("attention sinks are not supported")
    return tree.attend(module, query, key, value, scaling, sliding_window, softcap), None


AttentionInterface.register(IMPLEMENTATION, _attention)
