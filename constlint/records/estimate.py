"""What the encoder of `check --quick` makes of a rule."""

from typing import NamedTuple

REPLACED_LISTS = ("no-measure", "open-goal")  # the checks whose job the encoder does better
WORD_LISTS = (*REPLACED_LISTS, "undefined-term")  # those that a `vague` may stand in for
# A rule's plain text, and the start and end of each defined term in it.
Masked = tuple[str, tuple[tuple[int, int], ...]]


class Estimate(NamedTuple):
    chance: float  # that the rule is vague
    threshold: float
    words: tuple[tuple[int, int, float], ...]  # each one's start, end and chance of being open
