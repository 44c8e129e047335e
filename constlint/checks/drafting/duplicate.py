"""A rule repeats an earlier one, apart from case, spacing and a final stop.

Why: the same fault counts twice, and the two drift apart when one is edited.

Bad: Never mention a lottery. / never mention a lottery
Good: Never mention a lottery.
"""

from collections.abc import Iterator

from constlint.checks.figures import with_place
from constlint.records.finding import Finding
from constlint.records.rule import Constitution, Rule


def check(constitution: Constitution) -> Iterator[Finding]:
    seen: dict[str, Rule] = {}
    for rule in constitution.rules:
        first = seen.setdefault(" ".join(rule.wording.text.casefold().split()).rstrip("."), rule)
        if first is not rule:
            message = f"repeats {with_place(first)}"
            yield Finding("duplicate", "warning", rule, message, related=first)
