"""Detect a prompt that a server cut in silence, as Ollama does: padding adds no tokens to it."""

from collections.abc import Callable
from math import inf

from constlint.backends.chat import Messages
from constlint.backends.remote.client import TooLongError

_SMALLEST_CONTEXT = 2000  # tokens, of a server that cuts
_PAD, _FEW_PADS = " x", 64


class CutDetector:
    """A cut prompt fills at least half of the context, so a shorter count needs no test."""

    def __init__(self, count: Callable[[Messages], int]) -> None:
        """`count` sends a chat, and returns the tokens that the server read of it."""
        self._count = count
        self._least_context: float = _SMALLEST_CONTEXT
        self._cuts = False

    def was_cut(self, chat: Messages, read: int) -> bool:
        if read < sum(len(turn["content"].split()) for turn in chat):
            return True
        if 2 * read < self._least_context:
            return False
        # A long padding that fits clears every prompt of this length and somewhat more.
        for pads in (_FEW_PADS,) if self._cuts else (2 * read, _FEW_PADS):
            padded = [*chat[:-1], chat[-1] | {"content": chat[-1]["content"] + _PAD * pads}]
            try:
                count = self._count(padded)
            except TooLongError:  # so this server refuses, and does not cut
                self._least_context = inf
                return False
            if not count:
                return False  # with no count, it cannot be checked this time
            self._cuts |= count < read + pads // 4
            if count >= read + _FEW_PADS // 4:
                self._least_context = max(self._least_context, count)
                return False
        return True
