"""Keep users' text from acting on a terminal or a CI log."""

import re
import unicodedata

# Control characters, line separators, bidirectional overrides and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """The text on one line, with anything that a terminal would obey spelled out."""
    spelled = _ACTIVE.sub(lambda hit: ascii(hit[0])[1:-1], text.replace("\t", " "))
    # GitHub's runner obeys "##[" anywhere in a line.
    return spelled.replace("##[", "##\\[")


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (each for each in text if not unicodedata.combining(each))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
