"""A panel of models: each restates, reads and judges for itself, unguided or under a pin."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from constlint.backends.judge import Judge
from constlint.panel.clauses import Reading
from constlint.panel.interpreters import Judgement, Readings, apply, interpret, restate
from constlint.panel.strategies import UNGUIDED
from constlint.records.probe import Probe
from constlint.records.rule import Wording


def read_by_each(judges: Sequence[Judge], wordings: Iterable[Wording]) -> dict[Wording, Readings]:
    """A rule that one of them cannot restate is left out."""
    distinct = list(dict.fromkeys(wordings))
    by_judge = [_read(judge, distinct) for judge in judges]
    merged = {}
    for wording in distinct:
        own = [readings[wording] for readings in by_judge if wording in readings]
        if len(own) == len(judges):
            each, is_plain = tuple(one.each[0] for one in own), all(one.is_plain for one in own)
            merged[wording] = replace(own[0], each=each, is_plain=is_plain)
    return merged


def apply_by_each(
    judges: Sequence[Judge], requests: Sequence[tuple[Readings, Probe]]
) -> list[Judgement | None]:
    """One judge takes every reading, and several take one each. A probe needs all their votes."""
    if len(judges) == 1:
        return apply(judges[0], requests)
    by_judge = [
        apply(judge, [(replace(own, each=(own.each[seat],)), probe) for own, probe in requests])
        for seat, judge in enumerate(judges)
    ]
    votes = ([each for each in row if each] for row in zip(*by_judge, strict=True))
    return [
        Judgement(row[0].probe, tuple(e.margins[0] for e in row), any(e.engaged for e in row))
        if len(row) == len(judges)
        else None
        for row in votes
    ]


def _read(judge: Judge, wordings: list[Wording]) -> dict[Wording, Readings]:
    by_strategy: defaultdict[str, dict[Wording, Reading]] = defaultdict(dict)
    for wording, clauses in restate(judge, wordings).items():
        by_strategy[wording.pinned or UNGUIDED][wording] = clauses
    return {
        wording: readings
        for strategy, restated in by_strategy.items()
        for wording, readings in interpret(judge, restated, [strategy]).items()
    }
