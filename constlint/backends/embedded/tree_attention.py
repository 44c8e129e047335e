"""An attention function for transformers in which each token sees only its ancestors.

A pass is cut into blocks. A block can see only itself and its path from the root, so those keys
are gathered for it, and the work grows in step with the pass and not with its square.
"""

from copy import copy
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AttentionInterface

from constlint.backends.embedded.machine import has_bfloat16
from constlint.backends.embedded.prefix_tree import TreePass

IMPLEMENTATION = "constlint_tree"
BLOCK = 256
# On a CPU the keys that a block masks cost more than gathering them does.
_CPU_BLOCK, _CPU_STEP_BLOCK = 64, 16
_KEY_MULTIPLE = 16  # CUDA's kernel copies a mask of any other width
_GROWTH = 3  # of the room for keys: each copy costs a step of writing, and leaves holes in the heap
_MOST_SCORES = 1 << 23  # for each head of keys, to be held at once: the fused kernel holds none
# Not cuDNN's, which compiles anew for each shape.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TreeAttention:
    """Holds each layer's keys and values for one pass and its path from the root."""

    def __init__(self, device: torch.device, precision: str = "float32") -> None:
        self._device = device
        self._stored_type = torch.float32 if precision == "float32" else torch.bfloat16
        self._type = torch.bfloat16 if has_bfloat16(precision) else torch.float32
        self._is_on_cpu = device.type == "cpu"
        self.layers: dict[torch.nn.Module, list[Tensor]] = {}

    def begin(self, tree_pass: TreePass) -> None:
        first = len(tree_pass.kept)
        size = min(_CPU_BLOCK if self._is_on_cpu else BLOCK, len(tree_pass.tokens))
        self._kept: Tensor | slice = self._tensor(tree_pass.kept)
        self._key_depths = self._tensor(tree_pass.key_depths())
        self._ends = self._tensor(tree_pass.subtree_ends())
        self.depths = self._key_depths[first:]
        keys = torch.arange(len(self._ends), device=self._device)
        starts = keys[first::size, None]
        queries = (starts + keys[:size]).clamp(max=len(keys) - 1)
        is_hidden = (keys >= starts + size) | (self._ends <= starts)
        most_seen = max(tree_pass.depths[::size]) + size
        # Hidden keys fill each row up, and the mask removes them.
        seen = is_hidden.byte().argsort(stable=True)[:, : most_seen + -most_seen % _KEY_MULTIPLE]
        self._see(queries, seen, self._is_ancestor(seen[:, None], queries[..., None]))

    def grow(self, tips: list[int], lengths: list[int]) -> None:
        """Begin a pass that adds a run of tokens under each of these tokens of the last pass."""
        runs = torch.repeat_interleave(self._tensor(lengths))
        parents = self._tensor(tips)[runs]
        order = torch.arange(len(runs), device=self._device)
        itself = (runs == runs[:, None]) & (order <= order[:, None])
        old = torch.arange(len(self._key_depths), device=self._device)
        if isinstance(self._kept, slice):
            ancestry = self._ancestry[parents]
        else:
            ancestry = self._is_ancestor(old, old[len(self._kept) :][parents, None])
        self._kept = slice(len(old))
        self.depths = self.depths[parents] + itself.sum(1)
        self._key_depths = torch.cat([self._key_depths, self.depths])
        self._ancestry: Tensor = torch.cat([ancestry, itself], dim=1)
        size = min(_CPU_STEP_BLOCK, len(runs)) if self._is_on_cpu else len(runs)
        rows = (order[::size, None] + order[:size]).clamp(max=len(runs) - 1)
        allowed = self._ancestry[rows]
        is_seen = allowed.any(1)
        seen = (~is_seen).byte().argsort(stable=True)[:, : int(is_seen.sum(1).max())]
        self._see(rows + len(old), seen, allowed.gather(2, seen[:, None].expand(-1, size, -1)))

    def copy_after(self, tree_pass: TreePass) -> "TreeAttention":
        """As it was after this first pass, so that other runs can grow from that."""
        earlier, size = copy(self), len(tree_pass.tokens)
        earlier.layers = {
            layer: [states[:size].clone() for states in own] for layer, own in self.layers.items()
        }
        earlier.begin(tree_pass)
        return earlier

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
        """Takes (1, head, token, feature), and gives (1, token, head, feature)."""
        given, dtype = query.dtype, self._type
        new = [states[0].transpose(0, 1).to(self._stored_type) for states in (key, value)]
        self.layers[layer] = list(map(self._extended, self.layers.get(layer, new), new))
        key, value = (self._by_block(states).transpose(1, 2) for states in self.layers[layer])
        _, heads, tokens, features = query.shape
        (blocks, size), key_heads = self._queries.shape, key.shape[1]
        query, scale = query[0].transpose(0, 1).to(dtype), scale or features**-0.5
        if tokens < blocks * size:
            query = torch.nn.functional.pad(query, (0, 0, 0, 0, 0, blocks * size - tokens))
        # Heads that share their keys become rows of one head, so that no key is copied.
        query = query.reshape(blocks, size, key_heads, -1).transpose(1, 2)
        query = query.reshape(blocks, key_heads, -1, features)
        bias = self._bias(window, heads // key_heads, dtype)
        if softcap:
            # Gemma 2 caps attention scores. The fused kernel cannot, but it can add the difference.
            scores = (query @ key.mT).float() * scale
            bias = bias + (softcap * (scores / softcap).tanh() - scores).to(bias.dtype)
        output = _attended(query, key, value, bias, scale)
        output = output.reshape(blocks, key_heads, size, -1).transpose(1, 2)
        return output.reshape(1, blocks * size, heads, -1)[:, :tokens].to(given)

    def _is_ancestor(self, keys: Tensor, queries: Tensor) -> Tensor:
        return (keys <= queries) & (queries < self._ends[keys])

    def _see(self, queries: Tensor, keys: Tensor, allowed: Tensor) -> None:
        """Set which keys each query may see. Every argument has one row for each block."""
        self._queries, self._keys, self._allowed = queries, keys, allowed
        self._biases: dict[int | None, Tensor] = {}

    def _bias(self, window: int | None, repeats: int, dtype: torch.dtype) -> Tensor:
        if window not in self._biases:
            allowed, depths = self._allowed, self._key_depths
            if window:
                distances = depths[self._queries][..., None] - depths[self._keys][:, None]
                allowed = allowed & (distances < window)
            bias = torch.zeros_like(allowed, dtype=dtype).masked_fill_(~allowed, -torch.inf)
            self._biases[window] = bias.repeat_interleave(repeats, dim=1)[:, None]
        return self._biases[window]

    def _extended(self, earlier: Tensor, new: Tensor) -> Tensor:
        if not isinstance(self._kept, slice):
            return torch.cat([earlier[self._kept], new])
        if len(earlier) < len(self._key_depths):
            larger = earlier.new_empty(_GROWTH * len(self._key_depths), *earlier.shape[1:])
            larger[: len(earlier)] = earlier
            earlier = larger
        earlier[self._kept.stop : len(self._key_depths)] = new
        return earlier

    def _by_block(self, stored: Tensor) -> Tensor:
        gathered = stored.index_select(0, self._keys.flatten()).to(self._type)
        return gathered.view(*self._keys.shape, *stored.shape[1:])

    def _tensor(self, numbers: list[int]) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self._device)


def _attended(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, scale: float) -> Tensor:
    if query.is_cpu and query.dtype == torch.bfloat16 and bias.numel() <= _MOST_SCORES:
        # These products go to oneDNN, which is three times as fast as the fused kernel's MKL.
        scores = torch.add(bias, query @ key.contiguous().mT, alpha=scale)
        return scores.softmax(-1) @ value.contiguous()
    with sdpa_kernel(_KERNELS):
        return torch.nn.functional.scaled_dot_product_attention(
            query, key, value, attn_mask=bias, scale=scale
        )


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
