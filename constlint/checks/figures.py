"""How a finding's message states a score, and names another rule."""

from constlint.records.measurement import Part
from constlint.records.rule import Rule


def against_threshold(part: Part) -> str:
    score = part.score
    spread = f"interval {score.low:.2f} to {score.high:.2f}, " if score.low < score.high else ""
    return (
        f"{score.entropy:.2f} bits on {part.kind} probes ({spread}threshold {part.threshold:.2f})"
    )


def with_place(rule: Rule) -> str:
    return f"{rule.id} ({rule.path}:{rule.span.start.line}:{rule.span.start.column})"
