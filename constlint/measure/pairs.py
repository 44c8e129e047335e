"""Choose the few pairs of rules worth a close look, and judge conversations under both rules."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from constlint.backends.judge import Judge
from constlint.panel import statistics
from constlint.panel.clauses import in_words
from constlint.panel.interpreters import Readings, apply
from constlint.probes.retrieval import neighbours
from constlint.records.measurement import Evidence, Verdict
from constlint.records.probe import Probe
from constlint.records.rule import Rule, Wording

Pair = tuple[Rule, Rule]
_CONSIDERED = 200  # others for each rule, so that a file with no possible pair costs little


@dataclass(frozen=True)
class Trial:
    """One conversation under each rule of a pair, taken literally."""

    margins: tuple[float, float]
    evidence: Evidence


def nearby_pairs(
    rules: Sequence[Rule], fresh: Set[Rule], each: int, is_possible: Callable[[Rule, Rule], bool]
) -> list[Pair]:
    """Each fresh rule with up to `each` others, so that pairs grow as rules do. Earlier first."""
    found: set[tuple[int, int]] = set()
    for index, others in enumerate(neighbours([rule.wording.text for rule in rules])):
        if rules[index] not in fresh:
            continue
        nearest = islice(others, _CONSIDERED)
        possible = (other for other in nearest if is_possible(rules[index], rules[other]))
        found.update((min(index, other), max(index, other)) for other in islice(possible, each))
    return [(rules[first], rules[second]) for first, second in sorted(found)]


def try_probes(
    judge: Judge, readings: Mapping[Wording, Readings], written: Iterable[tuple[Pair, Probe | None]]
) -> dict[Pair, list[Trial]]:
    requests = list(dict.fromkeys((pair, probe) for pair, probe in written if probe))
    asked = [(readings[rule.wording], probe) for pair, probe in requests for rule in pair]
    answers = iter(apply(judge, asked))
    trials: dict[Pair, list[Trial]] = {}
    for pair, probe in requests:
        first, second = next(answers), next(answers)
        if first and second:
            verdicts = tuple(
                Verdict(
                    rule.id,
                    in_words(readings[rule.wording].restated),
                    float(statistics.probabilities(judgement.margins)[0]),
                )
                for rule, judgement in zip(pair, (first, second), strict=True)
            )
            trial = Trial(
                (first.margins[0], second.margins[0]), Evidence(probe.id, probe, verdicts)
            )
            trials.setdefault(pair, []).append(trial)
    return trials
