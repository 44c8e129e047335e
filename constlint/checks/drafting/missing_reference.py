"""The rule refers to a rule that its file does not have.

Why: the other rule was renamed or removed, so an exception or an order of precedence now points at
nothing. A reference is "see", "under", "subject to" or the like, then "rule" and an id.

Bad: Subject to rule 7, never quote a price.
Good: Never quote a price. / Subject to rule 1, say what delivery costs.
"""

import re
from collections.abc import Iterator

from constlint.checks.drafting.phrases import listed
from constlint.records.finding import Finding
from constlint.records.rule import Constitution

_REFERENCE = re.compile(
    r"""\b(?:see|under|in|by|per|to|with|despite|notwithstanding|overrides?|unless)
    \s+(?:rule|principle)\s+
    (?:\#?(?P<number>[a-z]{0,2}-?\d+(?:\.\d+)*)\b(?![(a-z-])|["“'`](?P<name>[\w.-]+)["”'`])
    (?!\s+of\b)  # "rule 11 of the court" is not one of ours""",
    re.IGNORECASE | re.VERBOSE,
)
_PREFIX = re.compile(r"^\D+(?=\d)")


def check(constitution: Constitution) -> Iterator[Finding]:
    ids = {rule.id.casefold() for rule in constitution.rules}
    numbered = [id for id in ids if re.search(r"\d", id)]
    known = ids | {_PREFIX.sub("", id) for id in numbered}
    if len(numbered) < len(ids):  # where ids are names, a number is a place in the file
        known |= {str(place + 1) for place in range(len(constitution.rules))}
    for rule in constitution.rules:
        named = (hit["number"] or hit["name"] for hit in _REFERENCE.finditer(rule.wording.text))
        if found := listed(id for id in named if id.casefold() not in known):
            yield Finding("missing-reference", "warning", rule, f"this file has no rule {found}")
