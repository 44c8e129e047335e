"""The probes did not show whether the rule is clear, and the message says why.

Why: calling the rule either clear or ambiguous would be a guess. If its score is near the
threshold, raise --max-probes or tighten the rule. If no probe engaged it, give conversations that
do with --probes. If the judge cannot apply a plain rule, such as one that needs counting, use a
stronger judge.
"""

from collections.abc import Iterator

from constlint.checks.figures import against_threshold
from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    measurement = measured.measurement
    if measurement.status != "undecided":
        return
    part = measurement.worst
    if part.status == "clear":
        yield Finding("undecided", "note", measured.rule, str(measurement.reason))
        return
    probes = f"{part.probes} probe{'' if part.probes == 1 else 's'}"
    message = f"{measurement.reason or f'{probes} did not settle it'}: {against_threshold(part)}"
    yield Finding("undecided", "note", measured.rule, message, part.evidence, part)
