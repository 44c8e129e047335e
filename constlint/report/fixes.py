"""What `fix` found and did: each rule's outcome, a diff, and a summary."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import Any

from click import style

from constlint.constitution.editing import edited_text
from constlint.records.finding import Finding
from constlint.records.revision import Edit, Fix, settled
from constlint.records.rule import Constitution, one_line
from constlint.report.evidence import conversation_lines, hanging, outcome
from constlint.report.json_output import dump
from constlint.report.revisions import options_json, scores
from constlint.report.terminal import counted, inert

_NEAREST = 3  # rejected rewrites to show
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NO_NEWLINE = "\\ No newline at end of file"
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def with_diff(constitution: Constitution, fixes: Sequence[Fix]) -> str:
    """Describe one file's fixes, and then give their edits as one diff."""
    blocks = list(map(block, fixes))
    if edits := [fix.edit for fix in fixes if isinstance(fix.edit, Edit)]:
        mark = "\ufeff" if constitution.content.startswith(codecs.BOM_UTF8) else ""
        old, new = edited_text(constitution, ()), edited_text(constitution, edits)
        path = Path(os.path.relpath(constitution.path)).as_posix()
        blocks.append(_diff(path, mark + old, mark + new))
    return "\n\n".join(blocks)


def block(fix: Fix) -> str:
    rule = fix.rule
    place = f"{inert(rule.path)}:{rule.span.start.line}:{rule.span.start.column}:"
    headline, *lines = _outcome(fix)
    return "\n  ".join([f"{style(place, bold=True)} {inert(rule.id)}: {headline}", *lines])


def _outcome(fix: Fix) -> Iterator[str]:
    if not fix.options:
        yield f"no verified rewrite: {inert(fix.reason)}"
        for miss in fix.rejected[:_NEAREST]:
            yield from hanging("tried:", miss.text)
            yield from hanging("  but:", "; ".join(miss.faults))
        return
    picked = settled(fix.options)
    why = "; which do you mean?" if fix.options[1:] else "; is it what you mean?"
    if picked:
        why = f"; its intent or examples pick option {fix.options.index(picked) + 1}" * bool(
            picked.reading
        )
    elif fix.rule.intent or fix.rule.examples:
        why = f", which its {'intent does' if fix.rule.intent else 'examples do'} not pick{why}"
    yield counted(len(fix.options), "verified option") + why
    yield from hanging("now:", one_line(fix.rule.wording.text))
    dividing = next((option.changes[0].before for option in fix.options if option.changes), None)
    if dividing:
        yield f"= Take this conversation ({inert(dividing.probe_id)}):"
        yield from conversation_lines(dividing.probe)
    for number, option in enumerate(fix.options, start=1):
        chances = [
            change.after.compliance
            for change in option.changes
            if dividing and change.before.probe_id == dividing.probe_id
        ]
        decided = f", under which {outcome(fix.rule.subject, chances[0] > 0.5)}" if chances else ""
        yield f"= Option {number}{decided} ({scores(option)}):"
        yield from hanging("", option.text)
        if isinstance(option.edit, str):
            yield f"= Apply it by hand: {inert(option.edit)}."


def _diff(path: str, old: str, new: str) -> str:
    return "\n".join(
        style(_shown(line), fg=_COLOURS[line[0]]) if line[0] in _COLOURS else _shown(line)
        for line in _diff_lines(path, old, new)
    )


def _diff_lines(path: str, old: str, new: str) -> Iterator[str]:
    for line in unified_diff(_LINE.findall(old), _LINE.findall(new), f"a/{path}", f"b/{path}"):
        yield from [line[:-1]] if line.endswith("\n") else [line, _NO_NEWLINE]


def _shown(line: str) -> str:
    """Tabs and a final CR stay, so that `git apply` takes it."""
    body = line.removesuffix("\r")
    return "\t".join(map(inert, body.split("\t"))) + line[len(body) :]


def summary(fixes: Sequence[Fix], *, was_writing: bool) -> str:
    if not fixes:
        return "Found no ambiguous rule, so there is nothing to rewrite."
    found = [fix for fix in fixes if fix.options]
    sentences = [f"Verified options for {len(found)} of {counted(len(fixes), 'flagged rule')}."]
    if was_writing:
        sentences.append(f"Applied {sum(fix.is_applied for fix in fixes)}.")
    elif ready := sum(isinstance(fix.edit, Edit) for fix in found):
        sentences.append(f"Run again with --write to apply {ready}.")
    if left := [fix for fix in found if not fix.chosen]:
        intent = ", or give the rule an `intent`" * any(not fix.rule.intent for fix in left)
        sentences.append(
            f"To choose for {counted(len(left), 'rule')}, run again with --interactive, or with "
            f"--write --reading N{intent}."
        )
    return " ".join(sentences)


def render_json(fixes: Iterable[Fix], findings: Sequence[Finding]) -> str:
    return dump(findings, fixes=list(map(_fix_json, fixes)))


def _fix_json(fix: Fix) -> dict[str, Any]:
    rule = fix.rule
    return {
        "path": rule.path,
        "rule": rule.id,
        "text": rule.wording.text,
        **options_json(fix.options, fix.chosen),
        "applied": fix.is_applied,
        "reason": fix.reason or (fix.edit if isinstance(fix.edit, str) else None),
        "rejected": [{"text": miss.text, "reasons": list(miss.faults)} for miss in fix.rejected],
    }
