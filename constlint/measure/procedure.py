"""Examine the judge, calibrate, and score each rule."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set

from constlint.backends.judge import Judge
from constlint.measure.boundary import seek_boundaries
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
from constlint.records.prompt import NoAnswer
from constlint.records.rule import Example, Rule, Subject, Wording
from constlint.records.settings import Settings

Begin = Callable[[str], None]  # is told the name of each stage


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
) -> Measured:
    """Each rule by itself, against a lock's `recorded` thresholds if there are any."""
    examine(panel, {rule.subject for rule in rules}, begin)
    begin("Calibrating on reference rules")
    return score_rules(rules, panel, settings, begin, recorded or calibrate(panel, settings))


def score_rules(
    rules: Sequence[Rule], panel: Panel, settings: Settings, begin: Begin, used: Calibration
) -> Measured:
    begin("Reading rules")
    wordings = {rule: panel.wording_of(rule) for rule in rules}
    tallies = panel.open_tallies(wordings.values())
    boundaries = {}
    if settings.boundary:
        begin("Seeking boundary probes")
        found = seek_boundaries(panel, list(tallies.values()))
        boundaries = dict(zip(tallies, found, strict=True))
    begin("Measuring on everyday probes")
    measurements = settle(panel, tallies, boundaries, used, settings)
    for wording in tallies.unanswered:
        measurements[wording] = Measurement("unmeasured", reason=Reason.NO_READING)
    unanswered = (Reason.NO_READING, Reason.NO_VERDICTS)
    missing = {wording for wording, found in measurements.items() if found.reason in unanswered}
    begin("Deciding examples")
    precedents = _decide_examples(
        panel.judges,
        {rule: tallies[w] for rule, w in wordings.items() if w in tallies and w not in missing},
    )
    results = [
        MeasuredRule(
            rule,
            measurements.get(wordings[rule]) or Measurement("unmeasured", reason=Reason.UNREADABLE),
            used,
            tuple(precedents[rule]),
            is_missing=wordings[rule] in missing,
        )
        for rule in rules
    ]
    return Measured(results, used, tallies, boundaries)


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
