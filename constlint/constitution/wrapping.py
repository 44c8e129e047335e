"""Wrap a new text as the old one was wrapped."""

import re

LINE_BREAK = r"(?:\r\n|\r|\n)"
_NARROWEST = 20  # characters to a line
# No line may begin with what YAML, Markdown or a numbered list would take for a marker.
_GAP = re.compile(
    r"(?<=[^\s\\]) (?![-+#>|=~<%:.•◦▪\s]|[*_]+(?!\S)|```|\(?\w{1,3}\)|[a-z]\.|[IVX]+[.:]"
    r"|(?:Rule |Principle |Article )?[A-Z]{0,2}-?\d+[.:]|(?:Rule|Principle|Article) [IVX])"
)


def wrap_like(old: str, column: int, new: str, margin: str = r"[ \t]*") -> str:
    """Both begin `column` characters into a line. `margin` is what may begin the next ones."""
    turn = re.search(rf"({LINE_BREAK})({margin})(?=\S)", old)
    if not turn:
        return new
    width = max(map(len, re.split(LINE_BREAK, " " * column + old)))
    width = max(width, len(turn[2]) + _NARROWEST)
    first, *words = _GAP.split(new)
    pieces, end = [first], column + len(first)
    for word in words:
        fits = end + 1 + len(word) <= width
        pieces += (" " if fits else turn[0], word)
        end = (end + 1 if fits else len(turn[2])) + len(word)
    return "".join(pieces)
