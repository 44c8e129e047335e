"""Wrap a new text as the old one was wrapped."""

import re

LINE_BREAK = r"(?:\r\n|\r|\n)"
_NARROWEST = 20  # characters to a line
# No line may begin with what YAML, Markdown or a numbered list would take for a marker.
_GAP = (
    r"(?<=[^\s\\]) (?![-+#>|=~<%:.•◦▪\s]|[*_]+(?!\S)|```|\(?\w{1,3}\)|[a-z]\.|[IVX]+[.:]"
    r"|(?:Rule |Principle |Article )?[A-Z]{0,2}-?\d+[.:]|(?:Rule|Principle|Article) [IVX])"
)
_UNBROKEN = re.compile(rf"(?:`[^`]{{1,60}}`|(?!{_GAP}).)+", re.DOTALL)


def wrap_like(old: str, column: int, new: str, margin: str = r"[ \t]*") -> str:
    """Both begin `column` characters into a line. `margin` is what may begin the next ones."""
    turn = re.search(rf"({LINE_BREAK})({margin})(?=\S)", old)
    if not turn:
        return new
    width = max(map(len, re.split(LINE_BREAK, " " * column + old)))
    width = max(width, len(turn[2]) + _NARROWEST)
    lines = {line.strip(" \t>") for line in re.split(LINE_BREAK, old)[:-1]}
    first, *words = _UNBROKEN.findall(new)
    done, line, room = [], first, width - column
    for word in words:
        # A line that has not changed ends where it did, and stays out of the diff.
        if len(line) + 1 + len(word) > room or line in lines:
            done.append(line)
            line, room = word, width - len(turn[2])
        else:
            line += f" {word}"
    return turn[0].join([*done, line])
