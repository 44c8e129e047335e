"""Keep a batch's keys and values, so that the next need not read its worked examples again."""

from itertools import accumulate
from typing import NamedTuple

from constlint.backends.embedded.prefix_tree import Numbered, TreePass
from constlint.backends.embedded.tree_attention import TreeAttention


class Start(NamedTuple):
    """The first pass of a batch of answers, ready to run."""

    attention: TreeAttention
    tokens: list[int]
    leaves: list[tuple[int, int]]  # (sequence, index into tokens)


class EarlierTree:
    def __init__(self, tree_pass: TreePass, attention: TreeAttention) -> None:
        self._pass, self._attention = tree_pass, attention.copy_after(tree_pass)

    def resume(self, group: list[Numbered], within: int) -> Start | None:
        """Grow each sequence from where it leaves the tree, if that takes under so many tokens."""
        # The last token always runs, because its logits begin the answer.
        paths = {tuple(tokens): self._pass.path_of(tokens[:-1]) for _, tokens in group}
        tails = [tokens[len(path) :] for tokens, path in paths.items()]
        lengths = list(map(len, tails))
        if sum(lengths) >= within or not all(paths.values()):
            return None
        attention = self._attention.copy_after(self._pass)
        attention.grow([path[-1] for path in paths.values()], lengths)
        ends = dict(zip(paths, accumulate(lengths), strict=True))
        leaves = [(number, ends[tuple(tokens)] - 1) for number, tokens in group]
        return Start(attention, [token for tail in tails for token in tail], leaves)
