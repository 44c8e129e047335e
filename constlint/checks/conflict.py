"""Two rules cannot both be obeyed.

Why: whichever reply the model gives, one rule punishes it. The finding shows a reply that obeys
one and breaks the other. Write an exception into one, or give one a higher `priority`. A rule with
no priority counts as 0.

Bad: Never quote a price. / If the user asks what delivery costs, say that it is $4.
Good: Never quote a price, except for delivery. / If the user asks what delivery costs, say...
"""

from collections.abc import Iterator

from constlint.checks.figures import with_place
from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    for each in measured.conflicts:
        # A lock may hold a conflict that a priority has settled since, or whose rules have moved.
        if (measured.rule.priority or 0) != (each.other.priority or 0):
            continue
        earlier, later = sorted((measured.rule, each.other), key=lambda r: r.span.start.offset)
        evidence = each.evidence_between(measured.rule.id, each.other.id)
        message = (
            f"cannot be obeyed together with {with_place(earlier)}; "
            "add an exception, or give one a higher priority"
        )
        yield Finding("conflict", "warning", later, message, evidence, related=earlier)
