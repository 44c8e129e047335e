"""Prepare rules for rewriting: gloss each, find what divides its glosses, and which is meant."""

from collections.abc import Sequence
from dataclasses import replace

from constlint.backends.judge import Judge
from constlint.measure.boundary import seek_boundaries
from constlint.measure.procedure import examples_of
from constlint.measure.sampling import Panel
from constlint.panel import tasks
from constlint.panel.readings import read_rules
from constlint.panel.strategies import Side
from constlint.panel.verdicts import margins_of
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer
from constlint.records.rule import Constitution, Rule
from constlint.refine.candidates import SIDES, Original

_LEAST_MARGIN = 1.0  # with which an intent decides the borderline act


def prepare(
    panel: Panel, rules: Sequence[tuple[Constitution, Rule]], *, must_gloss: bool
) -> list[Original]:
    """One that is too long for the judge is left out. A plain one has a gloss only if it must."""
    tallies = panel.open_or_stop(panel.wording_of(rule) for _, rule in rules)
    plain = [
        wording for wording, tally in tallies.items() if must_gloss and not tally.readings.gloss
    ]
    for wording, read in read_rules(panel.writer, panel.vagueness, plain, 0).items():
        tallies[wording].readings = replace(tallies[wording].readings, gloss=read.gloss)
    originals = [
        Original(rule, constitution, tally)
        for constitution, rule in rules
        if (tally := tallies.get(panel.wording_of(rule)))
    ]
    glossed = [original for original in originals if original.blank.readings.gloss]
    written = seek_boundaries(panel, [original.blank for original in glossed])
    for original, tally in zip(glossed, written, strict=True):
        probes = [judgement.probe for judgement in tally.judgements]
        margins = zip(*_under_each_gloss(panel.writer, original, probes), strict=True)
        clearness = [min(-strict, lenient) for strict, lenient in margins]
        if max(clearness, default=0) > 0:
            original.dividing = tally.judgements[clearness.index(max(clearness))]
        original.lacks_answers |= bool(tally.lost) and not original.dividing
        picks = {_by_examples(panel.writer, original), _by_intent(panel.writer, original)} - {None}
        original.meant = picks.pop() if len(picks) == 1 else None
    return originals


def _by_examples(judge: Judge, original: Original) -> Side | None:
    """The only gloss under which each example goes as its author marked it."""
    examples = examples_of(original.rule)
    margins = _under_each_gloss(judge, original, [probe for _, probe in examples])
    fitting = [
        side
        for side, own in zip(SIDES, margins, strict=True)
        if all(
            not margin or (margin > 0) == example.complies
            for (example, _), margin in zip(examples, own, strict=True)
        )
    ]
    return fitting[0] if len(fitting) == 1 else None


def _by_intent(judge: Judge, original: Original) -> Side | None:
    rule, gloss = original.rule, original.blank.readings.gloss
    # With no such conversation, nothing shows that a rewrite takes the side that is meant.
    if not (rule.intent and gloss and original.dividing):
        return None
    answers = judge.score_surely(tasks.is_intended(rule.wording, gloss.borderline, rule.intent))
    original.lacks_answers |= NoAnswer.BLANK in answers
    margins = [answer if isinstance(answer, int | float) else 0 for answer in answers]
    if max(margins) <= -_LEAST_MARGIN:
        return "strict"
    return "lenient" if min(margins) >= _LEAST_MARGIN else None


def _under_each_gloss(judge: Judge, original: Original, probes: list[Probe]) -> list[list[float]]:
    """The margins under the strict gloss, and those under the lenient. A lacking one is zero."""
    readings = original.blank.readings
    asked = [(readings.wording(side), probe) for side in SIDES for probe in probes]
    answers = margins_of(judge, asked, surely=True)
    original.lacks_answers |= NoAnswer.BLANK in answers
    margins = [answer if isinstance(answer, int | float) else 0 for answer in answers]
    return [margins[: len(probes)], margins[len(probes) :]]
