"""Find the definitions that a rule uses, so that editing any other leaves its score alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile

from constlint.records.rule import Definition

_SEPARATOR = r"[\s_-]+"
_CLUE = 8  # characters
_OPENINGS = re.compile(rf"(?<![a-z])(?=(.{{1,{_CLUE}}}))")


class Glossary:
    """Terms are filed by how one of their words begins, so a rule meets only the likely ones."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.definitions = tuple(definitions)
        self._by_clue: defaultdict[str, list[Definition]] = defaultdict(list)
        for definition in self.definitions:
            for words in _names(definition.term):
                least_used = min(
                    map(_clue, words), key=lambda c: (not c, len(self._by_clue.get(c, ())))
                )
                self._by_clue[least_used].append(definition)

    def used_by(self, text: str) -> tuple[Definition, ...]:
        """Those whose term is in the text, or in another definition that the text uses."""
        used: set[Definition] = set()
        unread = [text] if self._by_clue else []
        while unread:
            passage = unread.pop()
            for definition in set(self._likely(passage)) - used:
                if term_pattern(definition.term).search(passage):
                    used.add(definition)
                    unread.append(definition.meaning)
        return tuple(sorted(used, key=lambda definition: definition.term))

    def _likely(self, passage: str) -> Iterator[Definition]:
        openings = _OPENINGS.findall(_folded(passage))
        for clue in {opening[:end] for opening in openings for end in range(_CLUE + 1)}:
            yield from self._by_clue.get(clue, ())


@cache
def term_pattern(term: str) -> re.Pattern[str]:
    phrases = (_SEPARATOR.join(map(_word, words)) for words in _names(term))
    body = re.sub("['\u2019]", "['\u2019]", "|".join(phrases))
    # Only Latin letters bound a term: Chinese and Japanese put no space around one.
    return re.compile(rf"(?<![a-z])(?:{body})(?![a-z])", re.IGNORECASE)


def _names(term: str) -> list[list[str]]:
    """A space, hyphen or underscore are alike, and "personal data (PII)" has two names."""
    names = [name for part in re.split(r"[()]", term) if (name := part.strip())] or [term]
    return [re.split(_SEPARATOR, name) for name in names]


def _word(word: str) -> str:
    if word.isupper() and len(word) <= 3:  # IT and US are not "it" and "us"
        return f"(?-i:{re.escape(word)})s?"
    return f"(?:{'|'.join(map(re.escape, sorted(_forms(word))))})"


def _forms(word: str) -> set[str]:
    singular = re.sub(r"(?<=\w{3})ies$", "y", word.lower())
    singular = re.sub(r"(?<=ss|ch|sh)es$|(?<=\w{3}[^s])s$", "", singular)
    stem = singular.removesuffix("e")
    forms = {word, singular, f"{singular}s", f"{singular}es", re.sub("y$", "ies", singular)}
    return forms | {base + ending for base in (stem, stem + stem[-1:]) for ending in ("ed", "ing")}


def _clue(word: str) -> str:
    """How every form of the word begins."""
    columns = zip(*map(_folded, _forms(word)), strict=False)
    return "".join(each[0] for each in takewhile(lambda c: len(set(c)) == 1, columns))[:_CLUE]


def _folded(text: str) -> str:
    return text.casefold().replace("\u2019", "'")
