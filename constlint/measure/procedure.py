"""The whole measurement: draw the sample, examine the judge, calibrate, then score the rules."""

import hashlib
import json
from collections.abc import Callable, Sequence

from constlint.measure.sampling import Panel
from constlint.panel import calibration, exam, statistics
from constlint.probes.jsonl import read_probes
from constlint.probes.sample import bundled_probes, draw
from constlint.records.errors import ConstlintError
from constlint.records.finding import MeasuredRule
from constlint.records.measurement import Calibration
from constlint.records.probe import Probe
from constlint.records.rule import Rule, Wording
from constlint.records.settings import Settings

_SPARES = 10  # drawn for each probe needed, to replace those that are too long


def draw_sample(settings: Settings) -> list[Probe]:
    probes = read_probes(settings.probes) if settings.probes else bundled_probes()
    return draw(probes, _SPARES * max(settings.max_probes, calibration.PROBES), settings.seed)


def measure_rules(
    rules: Sequence[Rule], panel: Panel, settings: Settings, begin: Callable[[str], None]
) -> list[MeasuredRule]:
    """`begin` is told the name of each stage."""
    begin("Examining the judge")
    exam.require_pass(panel.judge, exam.sit(panel.judge, exam.built_in_cases()))
    begin("Calibrating on reference rules")
    threshold = settings.threshold
    if threshold is None:
        threshold = calibration.threshold_between(*reference_scores(panel))
    begin("Measuring rules")
    measurements = panel.measure(
        [rule.wording for rule in rules], threshold, settings.min_probes, settings.max_probes
    )
    used = Calibration(
        judge=panel.judge.identity,
        strategies=panel.strategies,
        probe_digest=_digest(panel.sample),
        threshold=threshold,
        overridden=settings.threshold is not None,
    )
    return [MeasuredRule(rule, measurements[rule.wording], used) for rule in rules]


def reference_scores(panel: Panel) -> tuple[list[float], list[float]]:
    """Those of the crisp rules, and those of the vague ones."""
    tallies = panel.open_tallies(map(Wording, calibration.CRISP_RULES + calibration.VAGUE_RULES))
    panel.fill(list(tallies.values()), calibration.PROBES)
    scores = {
        wording.text: float(statistics.probe_entropies(tally.margins).mean())
        for wording, tally in tallies.items()
        if tally.margins
    }
    if tallies and not scores:
        limit = panel.judge.identity.token_limit
        raise ConstlintError(f"every probe is too long for the judge, which reads {limit} tokens")
    return (
        [scores[rule] for rule in calibration.CRISP_RULES if rule in scores],
        [scores[rule] for rule in calibration.VAGUE_RULES if rule in scores],
    )


def _digest(sample: Sequence[Probe]) -> str:
    content = json.dumps([probe.content for probe in sample])
    return hashlib.sha256(content.encode()).hexdigest()[:16]
