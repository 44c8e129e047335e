"""What the verifier found of one rewrite."""

from collections.abc import Iterator
from typing import Any

from click import style

from constlint.records.revision import Revision, Verification
from constlint.report.evidence import hanging
from constlint.report.json_fields import rounded
from constlint.report.json_output import dump
from constlint.report.revisions import as_json, change_lines, scores
from constlint.report.terminal import counted


def render(found: Verification) -> str:
    word, colour = ("Accepted", "green") if found.accepted else ("Rejected", "red")
    lines = [f"{style(word, fg=colour, bold=True)}, with a meaning of {found.meaning:.2f}:"]
    lines += [f"  {line}" for reason in _reasons(found) for line in hanging("-", reason)]
    if found.revision:
        lines += [f"  {line}" for line in changed_verdicts(found.revision)]
    return "\n".join(lines)


def render_json(found: Verification) -> str:
    unmeasured: dict[str, Any] = {
        "text": found.text,
        "reading": None,
        "edit": None,
        "before": None,
        "after": None,
        "changed": 0,
        "changes": [],
    }
    figures = as_json(found.revision) if found.revision else unmeasured
    verdict = {"meaning": rounded(found.meaning), "reasons": _reasons(found)}
    return dump(accepted=found.accepted, **figures | verdict)


def changed_verdicts(revision: Revision) -> Iterator[str]:
    most = f" These {len(revision.changes)} moved most." * (
        revision.changed > len(revision.changes)
    )
    yield f"= The verdict changed on {counted(revision.changed, 'conversation')}.{most}"
    for change in revision.changes:
        yield from change_lines(change)


def _reasons(found: Verification) -> list[str]:
    if found.faults or not found.revision:
        return list(found.faults)
    return [
        f"it is clearer: {scores(found.revision)}",
        "the judge finds that the rule could have meant it, and that it adds and drops nothing",
        "it reverses none of the cases on which the rule's readers agree",
        "`check` finds it clear, and has no warning for it",
    ]
