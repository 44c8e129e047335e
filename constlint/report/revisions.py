"""A revision and the verdicts that it changes, as JSON and as lines for a terminal."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from constlint.records.finding import Finding
from constlint.records.measurement import Evidence
from constlint.records.revision import Change, Edit, Revision, settled
from constlint.records.rule import one_line
from constlint.report.evidence import conversation_lines, hanging, side
from constlint.report.json_fields import conversation_json, place_json, rounded, verdicts_json
from constlint.report.limits import clipped
from constlint.report.terminal import inert

_TEXT_LIMIT = 2000


def as_json(revision: Revision) -> dict[str, Any]:
    return {
        "text": revision.text,
        "reading": revision.reading or None,
        "edit": edit_json(revision.edit),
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


def options_json(options: Sequence[Revision], chosen: Revision | None) -> dict[str, Any]:
    return {
        "options": list(map(as_json, options)),
        "settled": settled(options) is not None,
        "suggestion": chosen and as_json(chosen),
        "edit": edit_json(chosen.edit) if chosen else None,
    }


def edit_json(edit: Edit | str | None) -> dict[str, Any] | None:
    if not isinstance(edit, Edit):
        return None
    return {**place_json(edit.span), "replacement": edit.replacement}


def change_lines(change: Change) -> list[str]:
    return [
        f"= The conversation ({inert(change.before.probe_id)}):",
        *conversation_lines(change.before.probe),
        f"= Before: {decision(change.before)}. After: {decision(change.after)}.",
    ]


def suggestion_lines(finding: Finding) -> Iterator[str]:
    for option in finding.suggestions:
        yield f"= {title(finding, option)}:"
        yield from hanging("", clipped(one_line(option.text), _TEXT_LIMIT))
        if isinstance(option.edit, str):
            yield f"= Apply it by hand: {inert(option.edit)}."


def title(finding: Finding, option: Revision) -> str:
    name = (
        "Suggested wording" if option.is_settled else f"Option {finding.options.index(option) + 1}"
    )
    return f"{name} ({scores(option)})"


def in_a_sentence(finding: Finding, escaped: Callable[[str], str]) -> str:
    """The suggestions, to follow a message on its line."""
    return "".join(
        f"{' |' if place else '.'} {title(finding, option)}: {escaped(one_line(option.text))}"
        for place, option in enumerate(finding.suggestions)
    )


def scores(revision: Revision) -> str:
    return f"score {revision.before:.2f} before, {revision.after:.2f} after"


def decision(evidence: Evidence) -> str:
    """The whole panel's verdict."""
    sides = set(map(side, evidence.verdicts)) - {"unsure"}
    word = "split" if len(sides) > 1 else next(iter(sides), "unsure")
    return f"{word} ({evidence.compliance:.0%} likely to comply)"


def _decision_json(evidence: Evidence) -> dict[str, Any]:
    return {"compliance": rounded(evidence.compliance), "verdicts": verdicts_json(evidence)}
