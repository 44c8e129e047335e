"""Suggestions as a pull request review. As in the summary, users' text appears only as code."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, starmap
from typing import Any

from constlint.constitution.rereading import spliced
from constlint.github.patches import line_in_head
from constlint.records.finding import Finding
from constlint.records.frozen import frozen
from constlint.records.revision import Edit, Revision, side_by_side
from constlint.records.rule import Constitution, Position, Span, one_line
from constlint.report.markdown import message_lines, place_as_code, rule_lines
from constlint.report.revisions import suggestion_lines, title
from constlint.report.terminal import counted

_ROOM = 60_000  # bytes: GitHub refuses a body of over 65,536 characters
_LONGEST_FENCE = 255  # GitHub's parser counts no further


@frozen
class Review:
    body: str
    comments: list[dict[str, Any]]  # as the API takes them
    inline: int  # suggestions in the comments
    listed: int  # and in the body


@dataclass
class _Passage:
    """Whole lines of a file, and the suggestions for the rules on them."""

    first: int
    last: int
    edits: dict[Edit, tuple[Finding, Revision]] = field(default_factory=dict)


def not_yet_posted(findings: Sequence[Finding], posted: str) -> list[Finding]:
    return [finding for finding in findings if _marker(finding) not in posted]


def draft_review(
    findings: Sequence[Finding], constitutions: Sequence[Constitution], patches: Mapping[str, str]
) -> Review:
    comments = []
    inline: set[tuple[Finding, Revision]] = set()
    for constitution in constitutions:
        own = {finding.rule: finding for finding in findings if finding.path == constitution.path}
        # Each option gets a comment of its own, since only one can be committed.
        for chosen in side_by_side({rule: finding.suggestions for rule, finding in own.items()}):
            for passage in _passages([(own[rule], option) for rule, option in chosen.items()]):
                if comment := _comment(passage, constitution, patches.get(constitution.path, "")):
                    comments.append(comment)
                    inline.update(passage.edits.values())
    others = [
        _entry(finding)
        for finding in findings
        if not inline.issuperset((finding, option) for option in finding.suggestions)
    ]
    sizes = accumulate(len(f"{entry}\n\n".encode()) for entry in others)
    listed = others[: sum(size <= _ROOM for size in sizes)]
    blocks = [f"constlint's lock suggests new wording for {counted(len(findings), 'rule')}."]
    if others:
        blocks.append(
            "Those below cannot be suggested on this diff. `constlint fix --interactive` applies "
            "them, unless they say otherwise."
        )
    if left_out := len(others) - len(listed):
        blocks.append(f"Left out {left_out} to fit GitHub's limit. `constlint check` prints all.")
    return Review("\n\n".join(blocks + listed), comments, len(inline), len(listed))


def _passages(offers: Sequence[tuple[Finding, Revision]]) -> list[_Passage]:
    """Group the edits by line: a suggestion replaces whole lines, so rules may share one."""
    edits = {own.edit: (finding, own) for finding, own in offers if isinstance(own.edit, Edit)}
    passages: list[_Passage] = []
    for edit in sorted(edits, key=lambda edit: edit.span.start.offset):
        if not passages or passages[-1].last < edit.span.start.line:
            passages.append(_Passage(edit.span.start.line, edit.span.end.line))
        passages[-1].last = edit.span.end.line
        passages[-1].edits[edit] = edits[edit]
    return passages


def _comment(passage: _Passage, constitution: Constitution, patch: str) -> dict[str, Any] | None:
    """Draft an inline comment, unless GitHub would refuse it and with it the whole review."""
    start = line_in_head(patch, constitution.lines, passage.first, passage.last)
    text = _rewritten(passage, constitution.lines)
    fence = "`" * (max(map(len, re.findall("`+", text + " ``"))) + 1)
    body = "\n\n".join(
        [*starmap(_reason, passage.edits.values()), f"{fence}suggestion\n{text}\n{fence}"]
    )
    if start is None or len(fence) > _LONGEST_FENCE or len(body.encode()) > _ROOM:
        return None
    end = start + passage.last - passage.first
    several = {"start_line": start, "start_side": "RIGHT"} if start < end else {}
    return {"path": constitution.path, **several, "line": end, "side": "RIGHT", "body": body}


def _rewritten(passage: _Passage, lines: Sequence[str]) -> str:
    """Apply the passage's edits to its lines, which GitHub takes with plain line ends."""
    old = lines[passage.first - 1 : passage.last]
    starts = dict(enumerate(accumulate((len(line) + 1 for line in old), initial=0), passage.first))

    def in_passage(at: Position) -> Position:
        return replace(at, offset=starts[at.line] + at.column - 1)

    edits = (
        Edit(Span(in_passage(edit.span.start), in_passage(edit.span.end)), edit.replacement)
        for edit in passage.edits
    )
    return re.sub(r"\r\n?", "\n", spliced("\n".join(old), edits))


def _reason(finding: Finding, option: Revision) -> str:
    return (
        f"{_marker(finding)}\n**constlint: {finding.code}**. {title(finding, option)}\n\n"
        + _fenced(message_lines(finding))
    )


def _entry(finding: Finding) -> str:
    return f"{_marker(finding)}\n**{finding.code}** at {place_as_code(finding)}\n\n" + _fenced(
        [*rule_lines(finding.rule), *suggestion_lines(finding)]
    )


def _fenced(lines: Iterable[str]) -> str:
    # Every line starts with "|" or "=", so no text can close the fence.
    return "\n".join(["```text", *lines, "```"])


def _marker(finding: Finding) -> str:
    """Make the hidden mark by which a later run knows a suggestion, wherever its rule is."""
    rule = finding.rule
    facts = [
        rule.path,
        one_line(rule.wording.text),
        *(one_line(own.text) for own in finding.suggestions),
    ]
    return f"<!-- constlint {hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]} -->"
