"""Merge token sequences into a prefix tree, and cut it into forward passes of bounded size.

Sorted sequences visit their tree depth first. In that order a token's subtree is the run of tokens
that follows it, and a pass needs nothing from earlier passes but the path from the root.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress, count
from operator import itemgetter, ne

Numbered = tuple[int, list[int]]  # a sequence, after the number that its answer is filed under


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

    def path_of(self, tokens: list[int]) -> list[int]:
        """The indices of as many of these tokens as a whole tree holds, from its root."""
        path: list[int] = []
        for index, depth in enumerate(self.depths):
            if depth < len(path) or len(path) == len(tokens):
                break
            if depth == len(path) and self.tokens[index] == tokens[depth]:
                path.append(index)
        return path


def depth_first(sequences: Iterable[Numbered]) -> list[Numbered]:
    """Sort the sequences, so that each shared token is computed once."""
    return sorted(sequences, key=itemgetter(1))


def plan_passes(sequences: Iterable[Numbered], width: int) -> Iterator[TreePass]:
    """Yield passes of at most `width` tokens, to be run in order."""
    current = TreePass(kept=[])
    path: list[int] = []
    for number, tokens, shared in _with_shared(sequences):
        del path[shared:]
        for depth, token in enumerate(tokens[shared:], start=shared):
            if len(current.tokens) == width:
                yield current
                current, path = TreePass(kept=path), list(range(depth))
            path.append(len(current.kept) + len(current.tokens))
            current.tokens.append(token)
            current.depths.append(depth)
        current.leaves.append((number, len(current.tokens) - 1))
    if current.tokens:
        yield current


def groups_within(sequences: Iterable[Numbered], size: int, most: int) -> Iterator[list[Numbered]]:
    """Group up to `most` neighbours whose tree has at most `size` tokens, or else one sequence."""
    group: list[Numbered] = []
    used = 0
    for number, tokens, shared in _with_shared(sequences):
        used += len(tokens) - shared
        if group and (used > size or len(group) == most):
            yield group
            group, used = [], len(tokens)
        group.append((number, tokens))
    if group:
        yield group


def _with_shared(sequences: Iterable[Numbered]) -> Iterator[tuple[int, list[int], int]]:
    """Yield each sequence, and how many tokens it shares with the one before."""
    previous: list[int] = []
    for number, tokens in sequences:
        differences = compress(count(), map(ne, previous, tokens))
        # The last token always runs, because its logits are the answer.
        yield number, tokens, min(next(differences, len(previous)), len(tokens) - 1)
        previous = tokens
