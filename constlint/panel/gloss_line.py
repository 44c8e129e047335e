"""The one-line form in which a model glosses a rule.

It gives a narrow and a wide meaning, since a small model can widen a word but loses track of which
way is stricter. What the wide one then does to the act tells which that is.
"""

import re
from difflib import SequenceMatcher

from constlint.records.measurement import Gloss
from constlint.records.rule import one_line

FORM = '"words" | Narrowly: ... | Widely: ... | Only the wide one allows/forbids: doing ...'
_LINE = re.compile(
    r"(?P<words>[^|]+)\| *narrowly:(?P<narrow>[^|]+)\| *widely:(?P<wide>[^|]+)"
    r"\|[^|:]*(?P<effect>allows|forbids):(?P<act>[^|]+)\|?",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+|[^\w\s]")


def gloss_line(gloss: Gloss, *, wide_is_strict: bool) -> str:
    narrow, wide = (gloss.strict, gloss.lenient)[:: -1 if wide_is_strict else 1]
    effect = "forbids" if wide_is_strict else "allows"
    return (
        f'"{gloss.words}" | Narrowly: {narrow} | Widely: {wide} | '
        f"Only the wide one {effect}: {gloss.borderline}"
    )


def parse_gloss(line: str) -> Gloss | None:
    """Return None unless the line has all its parts, and two different meanings."""
    if not (found := _LINE.fullmatch(one_line(line))):
        return None
    words, narrow, wide, effect, act = (part.strip().rstrip(".") for part in found.groups())
    if not (narrow and wide and act) or narrow.lower() == wide.lower():
        return None
    strict, lenient = (wide, narrow) if effect.lower() == "forbids" else (narrow, wide)
    return Gloss(words.strip('"\u201c\u201d'), strict, lenient, act)


def as_typed(quotation: str, text: str) -> str:
    """The longest run of the rule's own words in a quotation of it, or else the whole rule."""
    typed = list(_WORD.finditer(text))
    ours, theirs = [word[0].lower() for word in typed], _WORD.findall(quotation.lower())
    start, _, length = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
    run = text[typed[start].start() : typed[start + length - 1].end()] if length else ""
    return run if any(map(str.isalnum, run)) else text.rstrip(".")
