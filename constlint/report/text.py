"""Findings for a person at a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from click import style

from constlint.records.finding import Finding, Result
from constlint.records.measurement import NEIGHBOURS, Status
from constlint.records.patterns import lazy_pattern
from constlint.records.revision import Edit
from constlint.records.rule import Span
from constlint.report.evidence import evidence_lines
from constlint.report.limits import with_id
from constlint.report.revisions import suggestion_lines
from constlint.report.terminal import counted, inert, width

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_CONTEXT = 60  # characters of a long line to show on each side of the rule
_PLAIN_WORD = lazy_pattern(r"[A-Za-z0-9_./][A-Za-z0-9_./-]{0,99}")


def render(result: Result) -> str:
    return "\n\n".join([*finding_blocks(result), "\n".join([*advice(result), summary(result)])])


def finding_blocks(result: Result) -> list[str]:
    sources = {constitution.path: constitution.lines for constitution in result.constitutions}
    return ["\n".join(_block(each, sources.get(each.rule.path))) for each in result.shown]


def headline(finding: Finding) -> str:
    """Give a finding's place, severity, code and message on one line."""
    place = style(f"{inert(finding.path)}:{finding.line}:{finding.column}:", bold=True)
    label = style(f"{finding.severity}[{finding.code}]", fg=_COLOURS[finding.severity], bold=True)
    return f"{place} {label} {inert(with_id(finding.rule, finding.message))}"


def _block(finding: Finding, source: Sequence[str] | None) -> Iterator[str]:
    span, colour = finding.span, _COLOURS[finding.severity]
    yield headline(finding)
    if source is None or span.start == span.end:
        return
    margin = " " * len(str(span.end.line))
    yield f"{margin} |"
    for number, text, underline in _underlined(span, source):
        yield f"{number:>{len(margin)}} | {text}"
        yield f"{margin} | {style(underline, fg=colour)}"
    if finding.evidence:
        yield f"{margin} |"
        yield from (f"{margin} {line}" for line in evidence_lines(finding))
    if finding.options:
        yield f"{margin} |"
        yield from (f"{margin} {line}" for line in suggestion_lines(finding))


def _underlined(span: Span, source: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    for number in range(span.start.line, span.end.line + 1):
        line = source[number - 1]
        indent = len(line) - len(line.lstrip())
        start = span.start.column - 1 if number == span.start.line else indent
        end = span.end.column - 1 if number == span.end.line else len(line)
        if start >= end:
            continue
        before = "..." * (start > _CONTEXT) + inert(line[max(start - _CONTEXT, 0) : start])
        after = inert(line[end : end + _CONTEXT]) + "..." * (len(line) > end + _CONTEXT)
        marked = inert(line[start:end])
        yield number, before + marked + after, " " * width(before) + "^" * width(marked)


def advice(result: Result) -> Iterator[str]:
    """A line on what `fix` can do, if there is anything."""
    sentences = []
    searched = {each.rule for each in result.rules if each.was_searched_in_vain}
    lacking = sum(
        each.code == "ambiguous" and not each.options and each.rule not in searched
        for each in result.findings
    )
    command = f"constlint fix{' --offline' * bool(lacking)}"
    writable = [
        own.suggestions[0].is_settled
        for own in result.findings
        if any(isinstance(option.edit, Edit) for option in own.suggestions)
    ]
    if ready := writable.count(True):
        sentences.append(f"{counted(ready, 'suggestion')} can be applied with `{command} --write`.")
    if undecided := writable.count(False):
        sentences.append(
            f"Choose an option for {counted(undecided, 'rule')} with `{command} --interactive`."
        )
    if lacking:
        sentences.append(
            f"`constlint fix` looks for a rewrite of {counted(lacking, 'ambiguous rule')}."
        )
    if first := next((each for each in result.findings if each.code == "vague"), None):
        words = [first.path, first.rule.id]
        # This line goes into Markdown too, so it names only what is safe to paste anywhere.
        named = " ".join(words) if all(map(_PLAIN_WORD.fullmatch, words)) else "PATH ID"
        sentences.append(
            f"`vague` is an estimate. To see a rule's readings, run `constlint explain {named}`."
        )
    if sentences:
        yield " ".join(sentences)


def summary(result: Result) -> str:
    counts = result.counts
    measured = counted(counts["measured"], "rule")
    line = (
        f"{f'Read {measured} from the lock' if result.is_offline else f'Measured {measured}'}: "
        f"{counts['ambiguous']} ambiguous, "
        f"{counts['clear']} clear, {counts['undecided']} undecided. Skipped {counts['skipped']}."
    )
    if not result.panel_ran:
        line = (
            f"Checked the drafting of {counted(len(result.rules), 'rule')}. The panel did not run."
        )
    elif left := sum(each.calibration is None for each in result.rules):
        why = " with no lock" * result.is_offline
        line += f" The panel did not run on {counted(left, 'rule')}{why}."
    if left_out := max((rule.measurement.skipped_probes for rule in result.rules), default=0):
        line += f" Left out {counted(left_out, 'probe')} too long for the judge, or unanswered."
    if result.panel_ran and any(len(own.rules) > NEIGHBOURS + 1 for own in result.constitutions):
        line += f" Sought conflicts between each rule and its {NEIGHBOURS} nearest."
    if unread := sum(each.doubtful_parts for each in result.constitutions):
        line += f" Passed over {counted(unread, 'part')}, which `constlint rules` lists."
    if result.excluded:
        line += f" Excluded {counted(result.excluded, 'file')}."
    if result.unreadable:
        line += f" Could not check {counted(result.unreadable, 'file')}."
    if result.baselined:
        line += f" The baseline accepts {counted(result.baselined, 'finding')}."
    codes = Counter(finding.code for finding in result.findings)
    others = [f"{count} {code}" for code, count in codes.items() if code not in get_args(Status)]
    return f"{line} Found {', '.join(others)}." if others else line
