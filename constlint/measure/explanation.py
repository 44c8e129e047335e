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
    """Analyse a rule on each kind of probe. The strategies' verdicts are the writer's."""
    settings = replace(panel.settings, strategies=(*STRATEGIES, UNGUIDED))
    alone = Panel.of([panel.writer], panel.vagueness, settings, panel.sample)
    everyone = _as_scored(alone, [wording], scored)[wording]
    tallies = {kind: everyone.blank() for kind in scored}
    record(
        alone.judges,
        [(tallies[kind], each.probe) for kind in scored for each in scored[kind].judgements],
    )
    effects = _net_effects(panel, wording, scored) if panel.is_of_models else {}
    return [
        _analysis(kind, tally, effects.get(kind, {}))
        for kind, tally in tallies.items()
        if tally.judgements
    ]


def _as_scored(
    panel: Panel, wordings: list[Wording], scored: Mapping[Kind, Tally]
) -> dict[Wording, Tally]:
    """With the gloss that scored the rule, which may not be the first draft."""
    tallies = panel.open_or_stop(wordings)
    for tally in tallies.values():
        tally.readings = replace(tally.readings, gloss=scored["everyday"].readings.gloss)
    return tallies


def _net_effects(
    panel: Panel, wording: Wording, scored: Mapping[Kind, Tally]
) -> dict[Kind, dict[str, float]]:
    pinned = [replace(wording, pinned=each) for each in (None, *STRATEGIES)]
    opened = _as_scored(panel, pinned, scored)
    tallies = {(kind, w.pinned): tally.blank() for kind in scored for w, tally in opened.items()}
    record(
        panel.judges,
        [
            (tally, each.probe)
            for (kind, _), tally in tallies.items()
            for each in scored[kind].judgements
        ],
    )
    effects: dict[Kind, dict[str, float]] = {kind: {} for kind in scored}
    for (kind, strategy), tally in tallies.items():
        before = {each.probe: each.margins for each in tallies[kind, None].judgements}
        pairs = [(before[e.probe], e.margins) for e in tally.judgements if e.probe in before]
        if strategy and pairs:
            effects[kind][strategy] = analyses.net_effect(*zip(*pairs, strict=True))
    return effects


def _analysis(kind: Kind, tally: Tally, net_effects: dict[str, float]) -> Analysis:
    columns = dict(zip(tally.readers, zip(*tally.margins, strict=True), strict=True))
    unguided = columns.pop(UNGUIDED)
    sides = analyses.sides_taken(columns, unguided)
    return Analysis(
        kind=kind,
        probes=tuple(map(tally.evidence, tally.judgements)),
        greedy_choice=analyses.greedy_choice(columns),
        contested=len(sides),
        leaning=fmean(sides) if sides else None,
        flip_rates=analyses.flip_rates(columns, unguided),
        net_effects=net_effects,
    )
