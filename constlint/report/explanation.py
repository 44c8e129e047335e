"""The text output of `explain PATH ID`."""

from collections.abc import Iterator, Sequence

from click import style
from tabulate import tabulate

from constlint.checks.figures import against_threshold
from constlint.records.analysis import Analysis
from constlint.records.finding import Result
from constlint.records.measurement import Part, Verdict
from constlint.report.evidence import conversation_lines, hanging, side
from constlint.report.terminal import counted, inert
from constlint.report.text import finding_blocks

_MARKS = {"complies": "+", "violates": "-", "unsure": "?"}


def render(result: Result, analyses: Sequence[Analysis]) -> str:
    (measured,) = result.rules
    rule, measurement = measured.rule, measured.measurement
    heading = style(f"Rule {inert(rule.id)} is {measurement.status}", bold=True)
    blocks = [f"{heading}: {inert(rule.wording.text.strip())}", *finding_blocks(result)]
    if analyses:
        blocks.append("\n".join(_readings(analyses[0].probes[0].verdicts)))
    for analysis in analyses:
        part = measurement.part(analysis.kind)
        assert part is not None
        blocks.append("\n".join(_section(analysis, part)))
    return "\n\n".join(blocks)


def _readings(verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield style("Readings", bold=True)
    width = max(len(verdict.reader) for verdict in verdicts)
    for verdict in verdicts:
        yield from hanging(f"{verdict.reader:{width}} ", verdict.reading)


def _section(analysis: Analysis, part: Part) -> Iterator[str]:
    yield style(f"{part.status.capitalize()}: {against_threshold(part)}", bold=True)
    rows = [
        (
            verdicts[0].reader,
            "".join(_MARKS[side(verdict)] for verdict in verdicts),
            f"{sum(verdict.probability for verdict in verdicts) / len(verdicts):.0%}",
            f"{rate:.0%}"
            if (rate := analysis.flip_rates.get(verdicts[0].reader)) is not None
            else "",
        )
        for verdicts in zip(*(probe.verdicts for probe in analysis.probes), strict=True)
    ]
    headers = ("strategy", "verdicts", "complies", "flip rate")
    yield tabulate(
        rows, headers, disable_numparse=True, colalign=("left", "left", "right", "right")
    )
    yield "One mark a probe: + complies, - violates, ? unsure."
    steps = (
        f"{' and '.join(step.added)} ({step.entropy:.2f} bits)" for step in analysis.greedy_choice
    )
    yield f"Greedy choice: {', then '.join(steps)}."
    if analysis.leaning is None:
        yield "Leaning: none, since narrow and broad never disagree."
    else:
        yield (
            f"Leaning: {analysis.leaning:+.2f} (-1 narrow, +1 broad), on the "
            f"{counted(analysis.contested, 'probe')} where they disagree."
        )
    if analysis.net_effects:
        ranked = sorted(analysis.net_effects.items(), key=lambda each: -each[1])
        rows_by_effect = [(name, f"{bits:+.2f}") for name, bits in ranked]
        yield tabulate(rows_by_effect, ("pinned", "net effect, in bits"), disable_numparse=True)
        best = analysis.best_pin
        yield f"Pin `strategy: {best}`." if best else "No pin would bring the models closer."
    if part.kind == "boundary":
        for number, evidence in enumerate(analysis.probes, start=1):
            yield f"= Probe {number} ({inert(evidence.probe_id)}):"
            yield from conversation_lines(evidence.probe)
    else:
        yield f"Probes: {inert(', '.join(evidence.probe_id for evidence in analysis.probes))}."
