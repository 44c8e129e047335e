"""Merge token sequences into a prefix tree, and cut it into forward passes of bounded size.

Sorted sequences visit their tree depth first. In that order a token's subtree is the run of tokens
that follows it, and a pass needs nothing from earlier passes but the path from the root.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile


@dataclass
class TreePass:
    """The keys of a pass are its `kept` keys, then its own tokens."""

    kept: list[int]  # the path from the root, as indices into the previous pass's keys
    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    leaves: list[tuple[int, int]] = field(default_factory=list)  # (sequence, index into tokens)

    def key_depths(self) -> list[int]:
        return [*range(len(self.kept)), *self.depths]

    def subtree_ends(self) -> list[int]:
        """For each key, the index just past its last descendant."""
        depths = self.key_depths()
        ends = [len(depths)] * len(depths)
        path: list[int] = []
        for key, depth in enumerate(depths):
            for finished in path[depth:]:
                ends[finished] = key
            path[depth:] = [key]
        return ends


def plan_passes(sequences: Sequence[list[int]], width: int) -> Iterator[TreePass]:
    """Passes of at most `width` tokens, to be run in order."""
    current = TreePass(kept=[])
    path: list[int] = []
    for index, shared in _depth_first(sequences):
        del path[shared:]
        for depth, token in enumerate(sequences[index][shared:], start=shared):
            if len(current.tokens) == width:
                yield current
                current, path = TreePass(kept=path), list(range(depth))
            path.append(len(current.kept) + len(current.tokens))
            current.tokens.append(token)
            current.depths.append(depth)
        current.leaves.append((index, len(current.tokens) - 1))
    if current.tokens:
        yield current


def groups_within(sequences: Sequence[list[int]], tokens: int, count: int) -> Iterator[list[int]]:
    """Groups of up to `count` neighbours whose tree has at most `tokens`, or of one sequence."""
    group: list[int] = []
    size = 0
    for index, shared in _depth_first(sequences):
        size += len(sequences[index]) - shared
        if group and (size > tokens or len(group) == count):
            yield group
            group, size = [], len(sequences[index])
        group.append(index)
    if group:
        yield group


def _depth_first(sequences: Sequence[list[int]]) -> Iterator[tuple[int, int]]:
    """Each sequence's index, and how many tokens it shares with the one before."""
    previous: list[int] = []
    for index in sorted(range(len(sequences)), key=sequences.__getitem__):
        # The last token always runs, because its logits are the answer.
        pairs = zip(previous, sequences[index][:-1], strict=False)
        yield index, sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        previous = sequences[index]
