"""How a finding's message states a score, and names another rule."""

from constlint.records.measurement import Part
from constlint.records.rule import Rule

SPREADS = {"everyday": "95% interval", "boundary": "standard error range"}


def against_threshold(part: Part) -> str:
    score = part.score
    return (
        f"{score.entropy:.2f} bits on {part.kind} probes ({SPREADS[part.kind]} "
        f"{score.low:.2f} to {score.high:.2f}, threshold {part.threshold:.2f})"
    )


def with_place(rule: Rule) -> str:
    return f"{rule.id} ({rule.path}:{rule.span.start.line}:{rule.span.start.column})"
