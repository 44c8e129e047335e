"""Whether a rewrite gives away something from a private conversation that its refiner was shown."""

import re
from collections.abc import Sequence
from functools import cache

from constlint.records.probe import Probe
from constlint.subjects.sample import bundled_probes

_RUN = 4  # words
_WORD = re.compile(r"\w+")


def quotes_private(text: str, shown: Sequence[Probe], public: str) -> bool:
    """It shares a run of words with one, or a word that is neither common nor in `public`."""
    private = " ".join(f"{each.prompt} {each.reply_summary}" for each in shown if each.private)
    if not private:
        return False
    # A refiner sees messages cut short, so the start of a word is enough.
    starts = {word[:end] for word in _words(private) for end in range(3, min(len(word), 100))}
    shared = (set(_words(text)) & {*starts, *_words(private)}) - set(_words(public))
    is_telling = any(word not in _common_words() or word.isdigit() for word in shared)
    return is_telling or bool((_runs(text) & _runs(private)) - _runs(public))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(*(words[start:] for start in range(_RUN)), strict=False))


@cache
def _common_words() -> set[str]:
    """Those that the bundled replies use in lower case, which leaves out their names."""
    return {word for each in bundled_probes() for word in _WORD.findall(each.response)}
