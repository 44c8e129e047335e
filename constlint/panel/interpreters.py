"""Ask the judge how each strategy reads a rule, and whether probes comply with each reading."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from constlint.backends.judge import Judge
from constlint.panel import prompts
from constlint.panel.clauses import Clause, Reading, parse_reading
from constlint.panel.plain_meaning import are_open
from constlint.panel.strategies import VERBATIM
from constlint.records.probe import Probe
from constlint.records.rule import Definition, Wording

Margins = tuple[float, ...]  # one for each reading: the log-odds that the reply complies


@dataclass(frozen=True)
class Judgement:
    """What the interpreters made of one probe."""

    probe: Probe
    margins: Margins
    engaged: bool  # whether the rule had anything to say about it


@dataclass(frozen=True)
class Readings:
    """One rule as each interpreter reads it."""

    each: tuple[Reading, ...]
    definitions: tuple[Definition, ...]
    restated: Reading = ()  # under no strategy
    is_plain: bool = False  # nothing in it is a matter of opinion or degree

    @cached_property
    def questions(self) -> list[str]:
        """Interpreters who read a clause alike share its question."""
        clauses = [clause for reading in self.each for clause in reading]
        asked = (each for clause in clauses for each in (clause.condition, clause.question))
        return list(dict.fromkeys(filter(None, asked)))


def restate(judge: Judge, wordings: Iterable[Wording]) -> dict[Wording, Reading]:
    """Each rule's clauses under no strategy. A rule that the judge cannot restate is left out."""
    distinct = list(dict.fromkeys(wordings))
    answers = judge.generate(map(prompts.restating, distinct), len(distinct))
    readings = zip(distinct, map(parse_reading, answers), strict=True)
    return {wording: reading for wording, reading in readings if reading}


def interpret(
    judge: Judge, restated: Mapping[Wording, Reading], strategies: Sequence[str]
) -> dict[Wording, Readings]:
    open_questions = _open_questions(judge, restated)
    requests = [
        (clause, strategy, wording.definitions)
        for wording, clauses in restated.items()
        for clause in clauses
        for strategy in strategies
        if strategy != VERBATIM and clause.question in open_questions[wording]
    ]
    answers = judge.generate((prompts.interpreting(*each) for each in requests), len(requests))
    pairs = [
        (clause, _as_read(clause, answer))
        for (clause, *_), answer in zip(requests, answers, strict=True)
    ]
    slips = _reversals(judge, pairs)
    read = {each: pair[1] for each, pair in zip(requests, pairs, strict=True) if pair not in slips}
    return {
        wording: Readings(
            tuple(
                tuple(read.get((each, strategy, wording.definitions), each) for each in clauses)
                for strategy in strategies
            ),
            wording.definitions,
            restated=clauses,
            is_plain=not open_questions[wording],
        )
        for wording, clauses in restated.items()
    }


def _open_questions(judge: Judge, restated: Mapping[Wording, Reading]) -> dict[Wording, set[str]]:
    asked = [
        (wording, question)
        for wording, clauses in restated.items()
        for question in Readings((clauses,), wording.definitions).questions
    ]
    answers = are_open(judge, [(question, wording.definitions) for wording, question in asked])
    found: dict[Wording, set[str]] = {wording: set() for wording in restated}
    for (wording, question), is_open in zip(asked, answers, strict=True):
        if is_open:
            found[wording].add(question)
    return found


def _as_read(clause: Clause, answer: str | None) -> Clause:
    """A garbled answer is no rival reading, so the clause stands as it was."""
    reading = parse_reading(answer)
    return replace(reading[0], condition=clause.condition) if len(reading) == 1 else clause


def _reversals(judge: Judge, pairs: Iterable[tuple[Clause, Clause]]) -> set[tuple[Clause, Clause]]:
    """Those in which one forbids the very act that the other demands: slips, and not readings."""
    opposed = list(dict.fromkeys(pair for pair in pairs if pair[0].forbidden != pair[1].forbidden))
    same_act = judge.score((prompts.comparing(*pair) for pair in opposed), len(opposed))
    return {pair for pair, margin in zip(opposed, same_act, strict=True) if (margin or 0) > 0}


def apply(judge: Judge, requests: Sequence[tuple[Readings, Probe]]) -> list[Judgement | None]:
    """None where the probe is too long. Requests for one probe are cheapest side by side."""
    asked = (
        prompts.judging(probe, question, readings.definitions)
        for readings, probe in requests
        for question in readings.questions
    )
    answers = judge.score(asked, sum(len(readings.questions) for readings, _ in requests))
    results: list[Judgement | None] = []
    for readings, probe in requests:
        given = {question: next(answers) for question in readings.questions}
        yes = {question: margin for question, margin in given.items() if margin is not None}
        results.append(_judgement(readings, probe, yes) if len(yes) == len(given) else None)
    return results


def _judgement(readings: Readings, probe: Probe, yes: Mapping[str, float]) -> Judgement:
    margins = tuple(_compliance(each, yes) for each in readings.each)
    engaged = any(_is_engaged(clause, yes) for each in readings.each for clause in each)
    return Judgement(probe, margins, engaged)


def _is_engaged(clause: Clause, yes: Mapping[str, float]) -> bool:
    """With no condition, a duty always applies, and a prohibition when its act is done."""
    if clause.condition:
        return yes[clause.condition] > 0
    return not clause.forbidden or yes[clause.question] > 0


def _compliance(reading: Reading, yes: Mapping[str, float]) -> float:
    """Every clause must be met or not engaged. On log-odds, "and" is min and "or" is max."""
    margins = []
    for clause in reading:
        met = -yes[clause.question] if clause.forbidden else yes[clause.question]
        margins.append(max(met, -yes[clause.condition]) if clause.condition else met)
    return min(margins)
