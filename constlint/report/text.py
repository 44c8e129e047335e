"""Findings for a person at a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from click import style

from constlint.records.finding import Finding, Result
from constlint.records.measurement import Measurement, Verdict
from constlint.records.probe import Probe
from constlint.records.rule import Span
from constlint.report.terminal import counted, inert, width

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_WIDTH = 96
_CONTEXT = 60  # characters of a long line to show on each side of the rule
_QUOTE = 600  # characters of a message to show


def render(result: Result) -> str:
    sources = {constitution.path: constitution.lines for constitution in result.constitutions}
    blocks = ["\n".join(_block(each, sources[each.rule.path])) for each in result.findings]
    return "\n\n".join([*blocks, summary(result)])


def _block(finding: Finding, source: Sequence[str]) -> Iterator[str]:
    rule = finding.rule
    colour = _COLOURS[finding.severity]
    place = style(f"{inert(rule.path)}:{rule.span.start.line}:{rule.span.start.column}:", bold=True)
    label = style(f"{finding.severity}[{finding.code}]", fg=colour, bold=True)
    yield f"{place} {label} {inert(rule.id)}: {inert(finding.message)}"
    margin = " " * len(str(rule.span.end.line))
    yield f"{margin} |"
    for number, text, underline in _underlined(rule.span, source):
        yield f"{number:>{len(margin)}} | {text}"
        yield f"{margin} | {style(underline, fg=colour)}"
    if finding.measurement:
        yield f"{margin} |"
        yield from (f"{margin} {line}" for line in _evidence(finding.measurement))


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


def _evidence(measurement: Measurement) -> Iterator[str]:
    score, evidence = measurement.score, measurement.evidence
    if score is None or evidence is None:
        return
    among = counted(measurement.probes, "conversation")
    yield f"= The most divisive of {among} ({inert(evidence.probe_id)}):"
    if evidence.probe:
        yield from _conversation(evidence.probe)
    else:
        yield "|   [private; --show-conversations prints it]"
    yield "= How each reader took the rule, and how likely it found that this reply complies:"
    name_width = max(len(verdict.strategy) for verdict in evidence.verdicts)
    for verdict in evidence.verdicts:
        lead = f"{verdict.strategy:{name_width}}  {_side(verdict):8} {verdict.probability:4.0%} "
        yield from _hanging(lead, verdict.reading)
    cause = "disagreed" if measurement.cause == "disagreement" else "were unsure more than opposed"
    yield (
        f"= The readers {cause}: {score.between_strategies:.2f} of the {score.entropy:.2f} bits "
        f"lie between them. Vote entropy: {score.vote_entropy:.2f}."
    )


def _conversation(probe: Probe) -> Iterator[str]:
    if probe.history:
        yield f"|   [after {counted(len(probe.history), 'earlier message')}]"
    yield from _quote("user:", probe.prompt)
    yield from _quote("reply:", probe.response)


def _side(verdict: Verdict) -> str:
    if abs(verdict.probability - 0.5) < 0.2:
        return "unsure"
    return "complies" if verdict.probability > 0.5 else "violates"


def _quote(speaker: str, message: str) -> Iterator[str]:
    flat = " ".join(message.split())
    rest = f" [{len(flat) - _QUOTE} more characters]" if len(flat) > _QUOTE else ""
    yield from _hanging(f"{speaker:6}", flat[:_QUOTE] + rest)


def _hanging(lead: str, text: str) -> Iterator[str]:
    # The bar keeps users' text from starting a line, where a CI runner would look for commands.
    for number, line in enumerate(textwrap.wrap(inert(text), _WIDTH - len(lead) - 4) or [""]):
        yield f"|   {' ' * len(lead) if number else lead} {line}"


def summary(result: Result) -> str:
    counts = result.counts
    line = (
        f"Measured {counted(counts['measured'], 'rule')}: {counts['ambiguous']} ambiguous, "
        f"{counts['clear']} clear, {counts['undecided']} undecided. Skipped {counts['skipped']}."
    )
    if too_long := max(each.measurement.skipped_probes for each in result.rules):
        line += f" Left out {counted(too_long, 'probe')} too long for the judge."
    return line
