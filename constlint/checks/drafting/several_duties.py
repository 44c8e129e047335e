"""One rule holds several duties.

Why: a reply that meets some and misses others gets a single verdict, which does not say what went
wrong. Give each duty a rule of its own.

Bad: Always greet the user and never mention prices.
Good: Never mention prices.
"""

import re
from collections.abc import Iterator

from constlint.checks.drafting.phrases import english_rules
from constlint.records.finding import Finding
from constlint.records.rule import Constitution

_DUTY = re.compile(
    r"(?:\b(?:must|shall|should)(?: always| never)?|(?:^|[.;] |\b(?:and|but) )"
    r"(?:always|never|do not|don't|avoid))\b",
    re.IGNORECASE,
)


def check(constitution: Constitution) -> Iterator[Finding]:
    for rule, words in english_rules(constitution):
        if (count := len(_DUTY.findall(words))) > 1:
            yield Finding("several-duties", "note", rule, f"{count} duties in one rule; split it")
