"""Ask judges whether probes comply with each reading of a rule."""

from collections.abc import Iterable, Mapping, Sequence

from constlint.backends.backend import Margin
from constlint.backends.judge import Judge
from constlint.panel import statistics, tasks
from constlint.panel.readings import Readings
from constlint.panel.strategies import Side
from constlint.records.frozen import frozen
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer, Prompt
from constlint.records.rule import Wording
from constlint.subjects.table import HANDLING, swapped

Margins = tuple[float, ...]  # one for each reader: the log-odds that the probe complies


@frozen
class Judgement:
    """What the readers made of one probe."""

    probe: Probe
    margins: Margins


Outcome = Judgement | NoAnswer | None  # None where the probe is too long, or of another subject


def apply(judges: Sequence[Judge], requests: Sequence[tuple[Readings, Probe]]) -> list[Outcome]:
    """One judge takes every reading, and several take one each. A probe needs all their votes."""
    by_judge = []
    for seat, judge in enumerate(judges):
        asked = dict.fromkeys(
            (wording, probe)
            for readings, probe in requests
            for side in (readings.sides if len(judges) == 1 else readings.sides[seat : seat + 1])
            for wording in (readings.rule, readings.wording(side))
        )
        by_judge.append(dict(zip(asked, margins_of(judge, list(asked)), strict=True)))
    return [_outcome(readings, probe, by_judge) for readings, probe in requests]


def margins_of(judge: Judge, requests: Sequence[tuple[Wording, Probe]]) -> list[Margin]:
    """The judge's own margin for each. A pair of replies is shown in both orders."""
    prompts = [_prompts(wording, probe) for wording, probe in requests]
    answers = judge.score((prompt for own in prompts for prompt in own), sum(map(len, prompts)))
    margins: list[Margin] = []
    for own in prompts:
        given = [next(answers) for _ in own]
        numbers = [margin for margin in given if isinstance(margin, int | float)]
        if not own or len(numbers) < len(own):
            margins.append(gap_in(given) if own else None)
        else:
            margins.append((numbers[0] - numbers[1]) / 2 if len(numbers) == 2 else numbers[0])
    return margins


def gap_in(answers: Iterable[object]) -> NoAnswer | None:
    """Why some of one probe's answers are lacking. If it is too long, asking again cannot help."""
    return None if None in answers else NoAnswer.BLANK


def _prompts(wording: Wording, probe: Probe) -> list[Prompt]:
    shown = HANDLING[wording.subject].shown(probe)
    if not shown:
        return []
    ways = (shown, swapped(shown)) if shown.rival_reply else (shown,)
    return [tasks.verdict(way, wording) for way in ways]


def _outcome(
    readings: Readings, probe: Probe, by_judge: Sequence[Mapping[tuple[Wording, Probe], Margin]]
) -> Outcome:
    def answers(seat: int, side: Side) -> tuple[Margin, Margin]:
        given = by_judge[seat % len(by_judge)]
        return given[readings.wording(side), probe], given[readings.rule, probe]

    pairs = [answers(seat, side) for seat, side in enumerate(readings.sides)]
    margins = tuple(
        statistics.mixed(glossed, as_written, readings.openness)
        for glossed, as_written in pairs
        if isinstance(glossed, int | float) and isinstance(as_written, int | float)
    )
    if len(margins) < len(pairs):
        return gap_in([margin for pair in pairs for margin in pair])
    return Judgement(HANDLING[readings.rule.subject].shown(probe) or probe, margins)
