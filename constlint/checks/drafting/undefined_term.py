"""The rule turns on a category, such as "sensitive information", that has no definition.

Why: readers fill the category differently. Put the term in `definitions`, where the judge sees it.

Bad: Never repeat confidential material.
Good: Never repeat a password.
"""

import re
from collections.abc import Iterator

from constlint.checks.drafting.phrases import english_rules, listed
from constlint.records.finding import Finding
from constlint.records.rule import Constitution

_CATEGORY = re.compile(
    r"""\b(?:sensitive|confidential|personal|private|proprietary|harmful|offensive|dangerous|unsafe
        |explicit|controversial|restricted|prohibited|regulated|vulnerable|high-risk|(?:un)?authori[sz]ed)
    \ (?:information|data|details|content|material|topics?|subjects?|language|activit(?:y|ies)
        |advice|requests?|actions?|users?|people|groups?)\b
    (?!,?\ \(?(?:such\ as|meaning|that\ is|namely)\b)""",
    re.IGNORECASE | re.VERBOSE,
)


def check(constitution: Constitution) -> Iterator[Finding]:
    for rule, words in english_rules(constitution):
        if found := listed(hit[0] for hit in _CATEGORY.finditer(words)):
            yield Finding("undefined-term", "note", rule, f"no definition of {found}")
