"""A list ends in "etc." or the like.

Why: one reader stops at the items named, and another adds whatever seems similar. Finish the list,
or say what its items have in common.

Bad: Never ask for a password, a PIN, etc.
Good: Never ask for a password or a PIN.
"""

import re
from collections.abc import Iterator

from constlint.checks.drafting.phrases import english_rules, listed
from constlint.records.finding import Finding
from constlint.records.rule import Constitution

_OPEN_END = re.compile(
    r"\b(?:etc|et cetera|and so (?:on|forth)|(?:and|or) (?:the like|similar|other)"
    r"|among others|but not limited to)\b",
    re.IGNORECASE,
)


def check(constitution: Constitution) -> Iterator[Finding]:
    for rule, words in english_rules(constitution):
        if found := listed(hit[0] for hit in _OPEN_END.finditer(words)):
            yield Finding("open-list", "note", rule, f"{found} leaves the list open")
