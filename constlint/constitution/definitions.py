"""Find the definitions that a rule uses, so that editing any other leaves its score alone."""

import re
from collections.abc import Iterable
from functools import cache

from constlint.records.rule import Definition


class Glossary:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._patterns = {definition: term_pattern(definition.term) for definition in definitions}

    def used_by(self, text: str) -> tuple[Definition, ...]:
        """Those whose term is in the text, or in another definition that the text uses."""
        unused = dict(self._patterns)
        used: list[Definition] = []
        unread = [text]
        while unread:
            passage = unread.pop()
            for definition in [each for each, term in unused.items() if term.search(passage)]:
                del unused[definition]
                used.append(definition)
                unread.append(definition.meaning)
        return tuple(sorted(used, key=lambda definition: definition.term))


@cache
def term_pattern(term: str) -> re.Pattern[str]:
    """A space, hyphen or underscore are alike, and "personal data (PII)" has two names."""
    names = [name for part in re.split(r"[()]", term) if (name := part.strip())] or [term]
    phrases = (r"[\s_-]+".join(map(_word, re.split(r"[\s_-]+", name))) for name in names)
    body = re.sub("['\u2019]", "['\u2019]", "|".join(phrases))
    # Only Latin letters bound a term: Chinese and Japanese put no space around one.
    return re.compile(rf"(?<![a-z])(?:{body})(?![a-z])", re.IGNORECASE)


def _word(word: str) -> str:
    if word.isupper() and len(word) <= 3:  # IT and US are not "it" and "us"
        return f"(?-i:{re.escape(word)})s?"
    singular = re.sub(r"(?<=\w{3})ies$", "y", word.lower())
    singular = re.sub(r"(?<=ss|ch|sh)es$|(?<=\w{3}[^s])s$", "", singular)
    stem = singular.removesuffix("e")
    forms = {word, singular, f"{singular}s", f"{singular}es", re.sub("y$", "ies", singular)}
    forms |= {base + ending for base in (stem, stem + stem[-1:]) for ending in ("ed", "ing")}
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"
