"""Find the definitions that a rule uses, so that editing any other leaves its score alone."""

import re
from collections.abc import Iterable

from constlint.records.rule import Definition


class Glossary:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._patterns = {definition: _pattern(definition.term) for definition in definitions}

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


def _pattern(term: str) -> re.Pattern[str]:
    """Match in any case, with common endings, and with a space, hyphen or underscore alike."""
    words = re.split(r"[\s_-]+", term.strip())
    stems = [re.sub(r"(?i)(?<=\w{3})(ies|es|s|y|e)$", "", word) for word in words]
    body = r"[\s_-]+".join(re.escape(stem) + "(?:ies|es|s|y|e|ed|ing)?" for stem in stems)
    body = re.sub("['\u2019]", "['\u2019]", body)
    # Only Latin letters bound a term: Chinese and Japanese put no space around one.
    return re.compile(rf"(?<![a-z]){body}(?![a-z])", re.IGNORECASE)
