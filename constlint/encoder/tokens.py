"""Turn rules into the encoder's tokens, alike for training and for checking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from tokenizers import Tokenizer

from constlint.encoder.files import TOKENIZER

_WINDOW = 160  # tokens; a longer rule is read in parts
Offsets = tuple[int, int]


class Window(NamedTuple):
    text_number: int
    ids: list[int]
    offsets: list[Offsets]  # of each token's whole word; empty for the two that frame a window


class Splitter:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW)
        self._tokenizer.encode_special_tokens = True  # so that a rule cannot type a mask
        self._mask = cast(int, self._tokenizer.token_to_id("[MASK]"))

    def windows(self, texts: Iterable[tuple[str, Sequence[Offsets]]]) -> Iterator[Window]:
        """Each text comes with the places of its defined terms, which are masked."""
        for number, (text, defined) in enumerate(texts):
            whole = self._tokenizer.encode(text)
            for part in (whole, *whole.overflowing):
                words = [
                    (word is not None and part.word_to_chars(word)) or (0, 0)
                    for word in part.word_ids
                ]
                ids = [
                    self._mask if overlaps(word, defined) else token
                    for token, word in zip(part.ids, words, strict=True)
                ]
                yield Window(number, ids, words)


def overlaps(word: Offsets, phrases: Iterable[Offsets]) -> bool:
    return any(start < word[1] and word[0] < end for start, end in phrases)


def batches(windows: Iterable[Window], size: int) -> Iterator[list[Window]]:
    """Windows of one length go together, so that nothing is padded."""
    by_length = defaultdict(list)
    for window in windows:
        by_length[len(window.ids)].append(window)
    for alike in by_length.values():
        for start in range(0, len(alike), size):
            yield alike[start : start + size]
