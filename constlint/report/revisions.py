"""A revision and the verdicts that it changes, as JSON and as lines for a terminal."""

from collections.abc import Iterator
from typing import Any

from constlint.records.finding import Finding
from constlint.records.measurement import Evidence
from constlint.records.revision import Change, Edit, Revision
from constlint.report.evidence import conversation_lines, hanging, side
from constlint.report.json_fields import conversation_json, place_json, rounded, verdicts_json
from constlint.report.limits import clipped
from constlint.report.terminal import inert

_TEXT_LIMIT = 2000


def as_json(revision: Revision) -> dict[str, Any]:
    return {
        "text": revision.text,
        "meaning": rounded(revision.meaning),
        "before": rounded(revision.before),
        "after": rounded(revision.after),
        "changed": revision.changed,
        "changes": [
            conversation_json(each.before)
            | {"before": _decision_json(each.before), "after": _decision_json(each.after)}
            for each in revision.changes
        ],
    }


def edit_json(edit: Edit) -> dict[str, Any]:
    return {**place_json(edit.span), "replacement": edit.replacement}


def change_lines(change: Change) -> list[str]:
    return [
        f"= The conversation ({inert(change.before.probe_id)}):",
        *conversation_lines(change.before.probe),
        f"= Before: {decision(change.before)}. After: {decision(change.after)}.",
    ]


def suggestion_lines(finding: Finding) -> Iterator[str]:
    if finding.suggestion:
        yield f"= Suggested wording ({scores(finding.suggestion)}):"
        yield from hanging("", clipped(" ".join(finding.suggestion.text.split()), _TEXT_LIMIT))
    if isinstance(finding.edit, str):
        yield f"= Apply it by hand: {inert(finding.edit)}."


def scores(revision: Revision) -> str:
    return f"score {revision.before:.2f} before, {revision.after:.2f} after, on fresh probes"


def decision(evidence: Evidence) -> str:
    """The whole panel's verdict."""
    sides = set(map(side, evidence.verdicts)) - {"unsure"}
    word = "split" if len(sides) > 1 else next(iter(sides), "unsure")
    return f"{word} ({evidence.compliance:.0%} likely to comply)"


def _decision_json(evidence: Evidence) -> dict[str, Any]:
    return {"compliance": rounded(evidence.compliance), "verdicts": verdicts_json(evidence)}
