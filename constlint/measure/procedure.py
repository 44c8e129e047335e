"""Examine the judge, calibrate, and score each rule."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set

from constlint.backends.judge import Judge
from constlint.measure.boundary import seek_boundaries
from constlint.measure.forecast import forecast, forecast_calibrating
from constlint.measure.sampling import Panel
from constlint.measure.settling import settle
from constlint.measure.tally import Tally
from constlint.measure.thresholds import calibrate
from constlint.panel import exam
from constlint.panel.verdicts import apply
from constlint.records.finding import MeasuredRule
from constlint.records.frozen import frozen
from constlint.records.measurement import (
    Calibration,
    Evidence,
    Measurement,
    Reason,
)
from constlint.records.probe import Probe
from constlint.records.progress import Stage
from constlint.records.prompt import NoAnswer
from constlint.records.rule import Example, Rule, Subject, Wording
from constlint.records.settings import Settings

Begin = Callable[[str], None]  # is told the name of each stage
OnScored = Callable[[Sequence[MeasuredRule]], None]  # is given rules as soon as they are settled
_FEWEST_AT_ONCE, _TOKENS_A_SECOND_FOR_EACH = 16, 20
_UNREADABLE = Measurement("unmeasured", reason=Reason.UNREADABLE)
_UNANSWERED = (Reason.NO_READING, Reason.NO_VERDICTS)


@frozen
class Measured:
    """The results, and the verdicts behind them for each rule that the judge could read."""

    rules: list[MeasuredRule]
    calibration: Calibration
    everyday: dict[Wording, Tally]
    boundaries: dict[Wording, Tally]


def examine(panel: Panel, subjects: Set[Subject], begin: Begin) -> None:
    """Require each judge to pass on replies, and on these other subjects."""
    begin("Examining the judge")
    cases = exam.built_in_cases({"reply", *subjects})
    # The first judge has the next task, so it is the one to leave in memory.
    for judge in reversed(panel.judges):
        exam.require_pass(judge, exam.sit(judge, cases, procedure=panel.procedure))


def measure_rules(
    rules: Sequence[Rule],
    panel: Panel,
    settings: Settings,
    begin: Begin,
    recorded: Calibration | None = None,
    on_scored: OnScored | None = None,
) -> Measured:
    """Each rule by itself, against a lock's `recorded` thresholds if there are any."""
    panel.writer.progress.expect(forecast(len(rules), settings))
    if not recorded and settings.threshold is None:
        panel.writer.progress.expect(forecast_calibrating(settings))
    examine(panel, {rule.subject for rule in rules}, begin)
    begin(Stage.CALIBRATING)
    used = recorded or calibrate(panel, settings)
    return score_rules(rules, panel, settings, begin, used, on_scored)


def score_rules(
    rules: Sequence[Rule],
    panel: Panel,
    settings: Settings,
    begin: Begin,
    used: Calibration,
    on_scored: OnScored | None = None,
) -> Measured:
    begin(Stage.READING)
    tallies = panel.open_tallies(map(panel.wording_of, rules))
    glossed = sum(bool(tally.readings.gloss) for tally in tallies.values())
    panel.writer.progress.expect(forecast(len(tallies), settings, glossed))
    boundaries = {}
    if settings.boundary:
        begin(Stage.BOUNDARY)
        found = seek_boundaries(panel, list(tallies.values()))
        boundaries = dict(zip(tallies, found, strict=True))
    begin(Stage.EVERYDAY)
    measurements = dict.fromkeys(
        tallies.unanswered, Measurement("unmeasured", reason=Reason.NO_READING)
    )
    results = {}
    for batch in _batches(rules, panel, boundaries):
        wordings = {rule: panel.wording_of(rule) for rule in batch}
        new = {
            own: tallies[own]
            for own in wordings.values()
            if own in tallies and own not in measurements
        }
        measurements |= settle(panel, new, boundaries, used, settings)
        own = {rule: measurements.get(wordings[rule], _UNREADABLE) for rule in batch}
        missing = {rule for rule in batch if own[rule].reason in _UNANSWERED}
        read = {
            rule: tallies[w] for rule, w in wordings.items() if w in tallies and rule not in missing
        }
        precedents = _decide_examples(panel.judges, read)
        for rule in batch:
            decided = tuple(precedents[rule])
            results[rule] = MeasuredRule(rule, own[rule], used, decided, is_missing=rule in missing)
        if on_scored:
            on_scored([results[rule] for rule in batch])
    return Measured([results[rule] for rule in rules], used, tallies, boundaries)


def _batches(
    rules: Sequence[Rule], panel: Panel, boundaries: Mapping[Wording, Tally]
) -> Iterator[Sequence[Rule]]:
    """Few enough for results to come every minute or two, with the likely findings first."""
    if panel.is_of_models:  # each batch would load them all again
        yield rules
        return
    divided = {wording for wording, tally in boundaries.items() if tally.has_a_dividing_probe}
    # Rules of one subject share their probes' tokens.
    ranked = sorted(rules, key=lambda rule: (panel.wording_of(rule) not in divided, rule.subject))
    rate = panel.writer.capabilities.tokens_per_second
    size = max(_FEWEST_AT_ONCE, int(rate / _TOKENS_A_SECOND_FOR_EACH))
    for start in range(0, len(ranked), size):
        yield ranked[start : start + size]


def examples_of(rule: Rule) -> list[tuple[Example, Probe]]:
    return [
        (each, Probe(f"example {number}", each.prompt, each.response))
        for number, each in enumerate(rule.examples, start=1)
    ]


def _decide_examples(
    judges: Sequence[Judge], tallies: Mapping[Rule, Tally]
) -> defaultdict[Rule, list[tuple[Example, Evidence | None]]]:
    """An example that is too long has no evidence, and one that went unanswered has no entry."""
    requests = [(rule, *each) for rule in tallies for each in examples_of(rule)]
    asked = [(tallies[rule].readings, probe) for rule, _, probe in requests]
    judgements = apply(judges, asked, surely=True)
    decided: defaultdict[Rule, list[tuple[Example, Evidence | None]]] = defaultdict(list)
    for (rule, example, _), judgement in zip(requests, judgements, strict=True):
        if not isinstance(judgement, NoAnswer):
            evidence = tallies[rule].evidence(judgement) if judgement else None
            decided[rule].append((example, evidence))
    return decided
