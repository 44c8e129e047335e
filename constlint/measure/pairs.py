"""Choose the few pairs of rules worth a close look, and judge conversations under both rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import islice

from constlint.backends.backend import ONE_VOTE
from constlint.backends.judge import Judge
from constlint.measure.nearness import neighbours
from constlint.panel import statistics
from constlint.panel.probe_writing import write_and_test
from constlint.panel.verdicts import margins_of
from constlint.records.frozen import frozen
from constlint.records.measurement import Evidence, Verdict
from constlint.records.probe import Probe
from constlint.records.prompt import Answered, NoAnswer, Prompt, gap_in
from constlint.records.rule import Rule, Wording, one_line
from constlint.subjects.table import HANDLING

Pair = tuple[Rule, Rule]
_CONSIDERED = 200  # others for each rule, so that a file with no possible pair costs little


@frozen
class Trial:
    """One conversation under each rule of a pair, as written."""

    pair: Pair
    probe: Probe
    margins: tuple[float, float]

    @property
    def reversed(self) -> "Trial":
        return Trial(self.pair[::-1], self.probe, self.margins[::-1])

    @property
    def evidence(self) -> Evidence:
        verdicts = (
            Verdict(rule.id, one_line(rule.wording.text), statistics.sharpened(margin))
            for rule, margin in zip(self.pair, self.margins, strict=True)
        )
        return Evidence(self.probe.id, self.probe, tuple(verdicts))


def nearby_pairs(
    rules: Sequence[Rule], fresh: Set[Rule], count: int, is_possible: Callable[[Rule, Rule], bool]
) -> list[Pair]:
    """Pair each rule with up to `count` others, and keep the pairs that hold a fresh rule.

    So pairs grow as rules do, and a rule that is compared later meets all that it would have met.
    The earlier rule comes first.
    """
    found: set[tuple[int, int]] = set()
    texts = [rule.wording.text for rule in rules]
    for index, nearest in enumerate(neighbours(texts, _CONSIDERED)):
        possible = (
            other
            for other in nearest
            if _judge_the_same_probes(rules[index], rules[other])
            and is_possible(rules[index], rules[other])
        )
        found.update((min(index, other), max(index, other)) for other in islice(possible, count))
    pairs = ((rules[first], rules[second]) for first, second in sorted(found))
    return [pair for pair in pairs if not fresh.isdisjoint(pair)]


def ask_of_pairs(
    judge: Judge, pairs: Sequence[Pair], question: Callable[[Wording, Wording], Prompt]
) -> Answered[Pair, float]:
    """The judge's margin for each pair that is not too long."""
    prompts = [question(first.wording, second.wording) for first, second in pairs]
    margins = list(judge.score(prompts, len(prompts)))
    if judge.capabilities.only_votes:  # one stray yes among so many pairs must come to nothing
        yes = [index for index, margin in enumerate(margins) if margin == ONE_VOTE]
        for index, margin in zip(yes, judge.score_surely([prompts[i] for i in yes]), strict=True):
            margins[index] = margin
    answered = Answered[Pair, float]({}, {})
    for pair, margin in zip(pairs, margins, strict=True):
        if isinstance(margin, NoAnswer):
            answered.unanswered[pair] = margin
        elif margin is not None:
            answered[pair] = margin
    return answered


def try_written(
    judge: Judge, requests: Sequence[tuple[Pair, Prompt]]
) -> list[Trial | NoAnswer | None]:
    """Write a conversation for each request, and judge it under both rules of the pair."""

    def judge_under_both(probes: dict[int, Probe]) -> Iterator[Trial | NoAnswer | None]:
        tried = [(requests[index][0], probe) for index, probe in probes.items()]
        asked = [(rule.as_read, probe) for pair, probe in tried for rule in pair]
        margins = iter(margins_of(judge, asked, surely=True))
        for pair, probe in tried:
            first, second = next(margins), next(margins)
            if isinstance(first, int | float) and isinstance(second, int | float):
                yield Trial(pair, probe, (first, second))
            else:
                yield gap_in((first, second))

    return write_and_test(judge, [prompt for _, prompt in requests], judge_under_both)


def by_pair(
    requests: Iterable[tuple[Pair, Prompt]], results: Iterable[Trial | NoAnswer | None]
) -> Answered[Pair, list[Trial]]:
    """Each pair's distinct trials. It is unanswered if one drew a blank, or all were garbled."""
    trials = Answered[Pair, list[Trial]]({}, {})
    garbled = {}
    for (pair, _), result in zip(requests, results, strict=True):
        if result is NoAnswer.BLANK:
            trials.unanswered[pair] = result
        elif result is NoAnswer.GARBLED:
            garbled[pair] = result
        elif result and result not in trials.setdefault(pair, []):
            trials[pair].append(result)
    untried = {pair: gap for pair, gap in garbled.items() if pair not in trials}
    trials.unanswered = untried | trials.unanswered
    return trials


def _judge_the_same_probes(one: Rule, other: Rule) -> bool:
    """One conversation can show a rule about replies beside one about actions."""
    return HANDLING[one.subject].shown is HANDLING[other.subject].shown
