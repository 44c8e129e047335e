"""The probes ran out before the rule's interval was clear of the threshold.

Why: calling the rule either clear or ambiguous would be a guess. Raise --max-probes, give more
probes, or tighten the rule.
"""

from collections.abc import Iterator

from constlint.checks.figures import against_threshold
from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    measurement = measured.measurement
    if measurement.status == "undecided":
        probes = f"{measurement.probes} probe{'' if measurement.probes == 1 else 's'}"
        message = f"{probes} did not settle it: {against_threshold(measured)}"
        yield Finding("undecided", "note", measured.rule, message, measurement)
