"""The panel could not score the rule, and the message says why.

Why: a rule that was skipped must not look like one that passed. With --offline, a rule that is
missing from the lock is a warning. Where there is no lock, it is a note.
"""

from collections.abc import Iterator

from constlint.records.finding import Finding, MeasuredRule, Severity


def check(measured: MeasuredRule) -> Iterator[Finding]:
    if measured.measurement.status == "unmeasured":
        message = f"skipped: {measured.measurement.reason}"
        severity: Severity = "warning" if measured.calibration else "note"
        yield Finding(
            "unmeasured", severity, measured.rule, message, can_be_accepted=not measured.is_missing
        )
