"""Ask judges whether probes comply with each reading of a rule."""

from collections.abc import Mapping, Sequence

from constlint.backends.backend import Margin
from constlint.backends.judge import Judge
from constlint.panel import tasks
from constlint.panel.readings import Readings
from constlint.panel.study import Ballot, StudyReadings
from constlint.records.frozen import frozen
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer, Prompt, gap_in
from constlint.records.rule import Wording
from constlint.subjects.table import HANDLING, swapped

Margins = tuple[float, ...]  # one for each reader: the log-odds that the probe complies


@frozen
class Judgement:
    """What the readers made of one probe."""

    probe: Probe
    margins: Margins


Outcome = Judgement | NoAnswer | None  # None where the probe is too long, or of another subject


def apply(
    judges: Sequence[Judge], requests: Sequence[tuple[Readings, Probe]], *, surely: bool = False
) -> list[Outcome]:
    """One judge takes every reading, and several take one each. A probe needs all their votes.

    A judge that only votes is asked again where readers split or, if `surely`, everywhere. The
    study takes greedy votes as they are.
    """
    by_judge = {}
    # The model that is in memory goes first, which saves loading it again.
    for place, judge in sorted(enumerate(judges), key=lambda seated: not seated[1].is_loaded):
        asked = dict.fromkeys(
            (wording, probe)
            for readings, probe in requests
            for seat in range(place, len(readings.sides), len(judges))
            for wording in readings.asked(seat)
        )
        margins = margins_of(judge, list(asked), surely=surely)
        by_judge[place] = dict(zip(asked, margins, strict=True))
    outcomes = [_outcome(readings, probe, by_judge) for readings, probe in requests]
    voters = [judge.capabilities for judge in judges if judge.capabilities.only_votes]
    is_study = any(isinstance(readings, StudyReadings) for readings, _ in requests)
    if voters and not surely and not (is_study and all(voter.is_greedy for voter in voters)):
        split = [index for index, outcome in enumerate(outcomes) if _is_split(outcome)]
        confirmed = apply(judges, [requests[index] for index in split], surely=True)
        for index, outcome in zip(split, confirmed, strict=True):
            outcomes[index] = outcome
    return outcomes


def margins_of(
    judge: Judge, requests: Sequence[tuple[Wording, Probe]], *, surely: bool = False
) -> list[Margin]:
    """The judge's own margin for each. A pair of replies is shown in both orders."""
    prompts = [_prompts(wording, probe) for wording, probe in requests]
    asked = [prompt for own in prompts for prompt in own]
    answers = iter(judge.score_surely(asked)) if surely else judge.score(asked, len(asked))
    margins: list[Margin] = []
    for own in prompts:
        given = [next(answers) for _ in own]
        numbers = [margin for margin in given if isinstance(margin, int | float)]
        if not own or len(numbers) < len(own):
            margins.append(gap_in(given) if own else None)
        else:
            margins.append((numbers[0] - numbers[1]) / 2 if len(numbers) == 2 else numbers[0])
    return margins


def _prompts(wording: Wording, probe: Probe) -> list[Prompt]:
    shown = HANDLING[wording.subject].shown(probe)
    if not shown:
        return []
    ways = (shown, swapped(shown)) if shown.rival_reply else (shown,)
    question = tasks.vote if isinstance(wording, Ballot) else tasks.verdict
    return [question(way, wording) for way in ways]


def _is_split(outcome: Outcome) -> bool:
    return isinstance(outcome, Judgement) and min(outcome.margins) < 0 < max(outcome.margins)


def _outcome(
    readings: Readings, probe: Probe, by_judge: Mapping[int, Mapping[tuple[Wording, Probe], Margin]]
) -> Outcome:
    answers = [
        [by_judge[seat % len(by_judge)][wording, probe] for wording in readings.asked(seat)]
        for seat in range(len(readings.sides))
    ]
    numbers = [[answer for answer in own if isinstance(answer, int | float)] for own in answers]
    if numbers != answers:
        return gap_in([answer for own in answers for answer in own])
    shown = HANDLING[readings.rule.subject].shown(probe) or probe
    return Judgement(shown, tuple(map(readings.margin, numbers)))
