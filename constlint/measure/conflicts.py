"""Find pairs of rules that cannot both be obeyed.

The judge's opinion of two rules only makes a suspect. It then writes conversations that obey one,
and a conflict needs one that breaks the other.
"""

from collections.abc import Sequence, Set

from constlint.backends.judge import Judge
from constlint.measure.pairs import (
    Pair,
    Trial,
    ask_of_pairs,
    by_pair,
    nearby_pairs,
    try_written,
)
from constlint.panel import tasks
from constlint.panel.probe_writing import samples
from constlint.records.measurement import NEIGHBOURS, Evidence
from constlint.records.prompt import Answered
from constlint.records.rule import Rule

# These are margins.
_WORTH_ASKING_AGAIN = -1.0
_SUSPICIOUS = 1.0
_UNSURE = 0.5  # a reply this far on the wrong side of one rule shows nothing
_TRIES = 2  # with each rule as the one obeyed


def find_conflicts(
    judge: Judge, rules: Sequence[Rule], fresh: Set[Rule]
) -> Answered[Pair, Evidence]:
    """Each pair once, with the rule that the conversation obeys first."""
    suspects = _suspects(judge, rules, fresh)
    conflicts: dict[Pair, Evidence] = {}
    unanswered = dict(suspects.unanswered)
    for number in range(_TRIES):
        waiting = [pair for pair in suspects if conflicts.keys().isdisjoint((pair, pair[::-1]))]
        requests = [
            ((obeyed, other), prompt)
            for pair in waiting
            for obeyed, other in (pair, pair[::-1])
            for prompt in samples(tasks.conflict_probe(obeyed.as_read, other.as_read), [number])
        ]
        trials = by_pair(requests, try_written(judge, requests))
        unanswered |= trials.unanswered
        # The writer may have obeyed the other rule, which shows as much.
        ways = [way for own in trials.values() for trial in own for way in (trial, trial.reversed)]
        for trial in sorted(ways, key=_clash, reverse=True):
            is_shown = trial.margins[0] > -_UNSURE and trial.margins[1] < min(trial.margins[0], 0)
            if is_shown and trial.pair[::-1] not in conflicts:
                conflicts.setdefault(trial.pair, trial.evidence)
    settled = {way for pair in conflicts for way in (pair, pair[::-1])}
    return Answered(
        conflicts, {pair: gap for pair, gap in unanswered.items() if pair not in settled}
    )


def _suspects(judge: Judge, rules: Sequence[Rule], fresh: Set[Rule]) -> Answered[Pair, float]:
    """Pairs that the judge thinks conflict, whichever rule it is shown first."""

    def could_conflict(one: Rule, other: Rule) -> bool:
        # Differing priorities settle a conflict.
        return (one.priority or 0) == (other.priority or 0) and one.wording != other.wording

    first = ask_of_pairs(
        judge, nearby_pairs(rules, fresh, NEIGHBOURS, could_conflict), tasks.conflict
    )
    likely = [
        (other, one) for (one, other), margin in first.items() if margin > _WORTH_ASKING_AGAIN
    ]
    second = ask_of_pairs(judge, likely, tasks.conflict)
    means = {
        (one, other): (first[one, other] + margin) / 2 for (other, one), margin in second.items()
    }
    suspects = {pair: margin for pair, margin in means.items() if margin > _SUSPICIOUS}
    return Answered(suspects, first.unanswered | second.unanswered)


def _clash(trial: Trial) -> float:
    """Above zero if the conversation obeys the first rule and breaks the second."""
    return min(trial.margins[0], -trial.margins[1])
