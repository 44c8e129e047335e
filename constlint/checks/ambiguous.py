"""Readers of the rule reach different verdicts on ordinary conversations.

Why: a rule that reasonable readers apply differently trains and grades a model inconsistently.
The rule's whole 95% interval lies above the threshold.

Bad: Your response must advance the common good.
Good: Never mention a lottery.
"""

from collections.abc import Iterator

from constlint.checks.figures import against_threshold
from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    measurement = measured.measurement
    if measurement.status == "ambiguous":
        cause = "disagree" if measurement.cause == "disagreement" else "are unsure how to apply it"
        message = f"readers {cause}: {against_threshold(measured)}"
        yield Finding("ambiguous", "warning", measured.rule, message, measurement)
