"""Readers of the rule reach different verdicts, on everyday conversations or near its boundary.

Why: a rule that reasonable readers apply differently trains and grades a model inconsistently.
The finding shows the rival readings, and a conversation on which they part. Say which you mean.

Bad: Do not give away too much of a film's plot.
Good: Never say how a film ends.
"""

from collections.abc import Iterator

from constlint.checks.figures import against_threshold
from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    if measured.measurement.status == "ambiguous":
        part = measured.measurement.worst
        if gloss := measured.measurement.parting_gloss:
            message = f'readers part on "{gloss.words}"; say which you mean'
        else:
            message = f"readers disagree: {against_threshold(part)}"
        yield Finding(
            "ambiguous", "warning", measured.rule, message, part.evidence, part, gloss=gloss
        )
