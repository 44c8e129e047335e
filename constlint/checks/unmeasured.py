"""The panel could not score the rule, and the message says why.

Why: a rule that was skipped must not look like one that passed.
"""

from collections.abc import Iterator

from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    if measured.measurement.status == "unmeasured":
        yield Finding(
            "unmeasured", "warning", measured.rule, f"skipped: {measured.measurement.reason}"
        )
