"""Words that a rewrite leaves out and puts nothing in place of. A small judge overlooks them."""

import re
from difflib import SequenceMatcher

from constlint.records.frozen import frozen
from constlint.records.rule import one_line

_TOKEN = re.compile(r"[\w']+|[,;]")
_STEM = 5  # letters
_JOINS = {",", ";", "and", "or", "but", "nor"}
_DECISIVE = {"not", "no", "unless", "except", "only", "without", "if", "when"}
_IDLE = re.compile(
    r"[,;]|and|or|but|nor|an?|any|the|of|to|in|on|for|with|is|are|be|do|does|must|should"
    r"|that|its?|they|their|your?|response|reply"
)


@frozen
class Omission:
    words: str
    is_certain: bool  # a listed item, a negation or an exception, cut with nothing new anywhere


def omissions(old: str, new: str) -> list[Omission]:
    before, after = _tokens(old), _tokens(new)
    only_cuts = _stems(after, None) <= _stems(before, None)
    length = None if only_cuts else _STEM
    added = _stems(after, length) - _stems(before, length)
    lost = _stems(before, length) - _stems(after, length)
    # "Not X or Y" says "not X and not Y" with one negation fewer.
    if only_cuts and after.count("or") + after.count("nor") <= before.count("or"):
        lost |= _stems([word for word in _DECISIVE if after.count(word) < before.count(word)], None)
    found = []
    for tag, start, end, *other in SequenceMatcher(None, before, after, False).get_opcodes():
        cut = before[start:end]
        gone = [index for index, word in enumerate(cut) if _stems([word], length) & lost]
        if tag != "equal" and gone and not _stems(after[slice(*other)], length) & added:
            words = " ".join(cut[gone[0] : gone[-1] + 1]).replace(" ,", ",")
            is_decisive = any(cut[index] in _DECISIVE for index in gone)
            found.append(Omission(words, only_cuts and (is_decisive or not _JOINS.isdisjoint(cut))))
    return found


def _tokens(text: str) -> list[str]:
    plain = re.sub(r"\bcan(?:not|'t)\b", "can not", one_line(text).lower())
    return _TOKEN.findall(re.sub(r"n't\b|\bnever\b|\bavoid\b", " not", plain))


def _stems(words: list[str], length: int | None) -> set[str]:
    return {word.removesuffix("s")[:length] for word in words if not _IDLE.fullmatch(word)}
