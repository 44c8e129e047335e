"""Workflow commands, which GitHub Actions shows as annotations."""

from collections import Counter

from constlint.records.finding import Finding, Result
from constlint.report.evidence import evidence_lines
from constlint.report.limits import clipped, with_id, worst_first
from constlint.report.revisions import suggestion_lines
from constlint.report.terminal import inert
from constlint.report.text import advice, summary

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_SHOWN_PER_LEVEL = 10
_MESSAGE_LIMIT = 4096
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(result: Result) -> str:
    findings = worst_first(result)
    lines = list(map(_annotation, findings))
    levels = Counter(finding.severity for finding in findings)
    if any(count > _SHOWN_PER_LEVEL for count in levels.values()):
        lines.append(f"GitHub annotates {_SHOWN_PER_LEVEL} findings a level; this log has all.")
    return "\n".join([*lines, *advice(result), summary(result)])


def _annotation(finding: Finding) -> str:
    rule = finding.rule
    start, end = finding.span.start, finding.span.end
    place = f"file={inert(rule.path.translate(_IN_PROPERTY))},line={start.line},endLine={end.line}"
    if start.line == end.line:
        place += f",col={start.column},endColumn={end.column}"
    # The log shows the message alone, so it repeats the place and the code.
    lead = f"{rule.path}:{start.line}:{start.column}: {finding.code}"
    lines = [inert(f"{lead}: {with_id(rule, finding.message)}"), *suggestion_lines(finding)]
    if finding.evidence:
        lines += evidence_lines(finding)
    message = clipped("\n".join(lines), _MESSAGE_LIMIT).translate(_IN_MESSAGE)
    return f"::{_LEVELS[finding.severity]} {place},title=constlint {finding.code}::{message}"
