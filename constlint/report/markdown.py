"""Findings for a step summary or a comment.

Users' text appears only as code: backslashes would not stop GitHub's autolinks and mentions.
"""

from collections.abc import Iterator

from constlint.records.finding import Finding, Result
from constlint.records.rule import Rule
from constlint.report.evidence import evidence_lines, hanging
from constlint.report.limits import clipped, with_id, worst_first
from constlint.report.revisions import suggestion_lines
from constlint.report.terminal import counted, inert
from constlint.report.text import advice, summary

_BYTES_FOR_FINDINGS = 1_000_000  # GitHub drops the whole of a summary that is over 1 MiB
_TEXT_LIMIT = 2000


def render(result: Result) -> str:
    findings = worst_first(result)
    blocks = ["## constlint", summary(result), *advice(result)]
    room = _BYTES_FOR_FINDINGS
    for shown, finding in enumerate(findings):
        block = "\n".join(_block(finding))
        room -= len(f"{block}\n\n".encode())
        if room < 0:
            rest = findings[shown:]
            failing = sum(each.severity != "note" for each in rest)
            blocks.insert(
                2,
                f"**Left out {counted(len(rest), 'finding')} ({failing} failing) to fit GitHub's "
                "limit of 1 MiB.** `constlint check` prints them all.",
            )
            break
        blocks.append(block)
    return "\n\n".join(blocks)


def _block(finding: Finding) -> Iterator[str]:
    rule = finding.rule
    yield f"### {finding.severity.capitalize()}: {finding.code} at {place_as_code(finding)}"
    yield ""
    # Every line in the fence starts with "|" or "=", so no text can close it.
    yield "```text"
    if rule.wording.text:
        yield from rule_lines(rule)
    if finding.related:
        yield from rule_lines(finding.related)
    yield from message_lines(finding)
    if finding.evidence:
        yield from evidence_lines(finding)
    yield from suggestion_lines(finding)
    yield "```"


def place_as_code(finding: Finding) -> str:
    # A longer delimiter would not do, since GitHub's parser gives up on very long ones.
    path = inert(finding.rule.path).replace("`", "\\x60")
    return f"`{path}:{finding.span.start.line}:{finding.span.start.column}`"


def message_lines(finding: Finding) -> Iterator[str]:
    return hanging("found:", clipped(finding.message, _TEXT_LIMIT))


def rule_lines(rule: Rule) -> Iterator[str]:
    text = clipped(" ".join(rule.wording.text.split()), _TEXT_LIMIT)
    return hanging("rule: " if rule.id else "text: ", with_id(rule, text))
