"""The probes did not show whether the rule is clear, and the message says why.

Why: calling the rule either clear or ambiguous would be a guess. If its score is near the
threshold, raise --max-probes or tighten the rule. If its words seem open and no conversation
divided the readers, `constlint explain PATH ID` shows the readings. It is a warning if the lock
shows that the rule was ambiguous before its edit.
"""

from collections.abc import Iterator

from constlint.checks.figures import against_threshold
from constlint.records.finding import Finding, MeasuredRule, Severity


def check(measured: MeasuredRule) -> Iterator[Finding]:
    measurement = measured.measurement
    if measurement.status != "undecided":
        return
    part, rule = measurement.worst, measured.rule
    severity: Severity = "warning" if measured.was_ambiguous else "note"
    history = "it was ambiguous before its edit, and " * measured.was_ambiguous
    if part.status == "clear":
        yield Finding("undecided", severity, rule, f"{history}{measurement.reason}")
        return
    probes = f"{part.probes} probe{'' if part.probes == 1 else 's'}"
    reason = measurement.reason or f"{probes} did not settle it"
    message = f"{history}{reason}: {against_threshold(part)}"
    yield Finding("undecided", severity, rule, message, part.evidence, part)
