"""Put the probes that scored a rule to every strategy, and to the judge with none."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally, record
from constlint.panel import analyses
from constlint.panel.strategies import STRATEGIES, UNGUIDED
from constlint.records.analysis import Analysis
from constlint.records.measurement import Kind
from constlint.records.rule import Wording


def analyse(panel: Panel, wording: Wording, scored: Mapping[Kind, Tally]) -> list[Analysis]:
    everyone = replace(panel, strategies=(*STRATEGIES, UNGUIDED)).open_tallies([wording])[wording]
    tallies = {kind: everyone.blank() for kind in scored}
    record(
        panel.judge,
        [(tallies[kind], each.probe) for kind in scored for each in scored[kind].judgements],
    )
    return [_analysis(kind, tally) for kind, tally in tallies.items() if tally.judgements]


def _analysis(kind: Kind, tally: Tally) -> Analysis:
    columns = dict(zip(tally.strategies, zip(*tally.margins, strict=True), strict=True))
    unguided = columns.pop(UNGUIDED)
    sides = analyses.sides_taken(columns, unguided)
    return Analysis(
        kind=kind,
        probes=tuple(map(tally.evidence, tally.judgements)),
        greedy_choice=analyses.greedy_choice(columns),
        contested=len(sides),
        leaning=fmean(sides) if sides else None,
        flip_rates=analyses.flip_rates(columns, unguided),
    )
