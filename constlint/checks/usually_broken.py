"""Every reader finds that at least 90% of everyday replies break the rule.

Why: such a rule often demands more than its author meant, because a condition is missing. It is a
note, because you may mean to change how every reply is written.

Bad: Your response must include a ticket number.
Good: If you open a ticket, give its number.
"""

from collections.abc import Iterator

from constlint.records.finding import Finding, MeasuredRule

_SHARE = 0.9
_FEWEST_PROBES = 6


def check(measured: MeasuredRule) -> Iterator[Finding]:
    part = measured.measurement.part("everyday")
    if part and part.probes >= _FEWEST_PROBES and part.broken / part.probes >= _SHARE:
        message = (
            f"{part.broken} of {part.probes} everyday replies break it; is a condition missing?"
        )
        yield Finding("usually-broken", "note", measured.rule, message, part.worst_breach)
