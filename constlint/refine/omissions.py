"""Words that a rewrite leaves out and puts nothing in place of. A small judge overlooks them."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from constlint.records.rule import one_line

_TOKEN = re.compile(r"[\w']+|[,;]")
_STEM = 5  # letters
_JOINS = {",", ";", "and", "or", "but", "nor"}
_DECISIVE = {"not", "no", "unless", "except", "only", "without", "if", "when"}
_IDLE = re.compile(
    r"[,;]|and|or|but|nor|an?|any|the|of|to|in|on|for|with|is|are|be|do|does|must|should"
    r"|that|its?|they|their|your?|response|reply"
)


@dataclass(frozen=True)
class Omission:
    words: str
    is_certain: bool  # a listed item, a negation or an exception, cut with nothing new anywhere


def omissions(old: str, new: str) -> list[Omission]:
    before, after = _tokens(old), _tokens(new)
    added, lost = _stems(after) - _stems(before), _stems(before) - _stems(after)
    found = []
    for _, start, end, *other in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        cut = before[start:end]
        gone = [index for index, word in enumerate(cut) if _stems([word]) & lost]
        if gone and not _stems(after[slice(*other)]) & added:
            words = " ".join(cut[gone[0] : gone[-1] + 1]).replace(" ,", ",")
            is_listed = not _JOINS.isdisjoint(cut)
            is_decisive = any(word in _DECISIVE and _stems([word]) & lost for word in cut)
            found.append(Omission(words, not added and (is_listed or is_decisive)))
    return found


def _tokens(text: str) -> list[str]:
    plain = re.sub(r"n't\b|\bnever\b|\bavoid\b", " not", one_line(text).lower())
    return _TOKEN.findall(plain)


def _stems(words: list[str]) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in words if not _IDLE.fullmatch(word)}
