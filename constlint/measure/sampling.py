"""Give each rule probes, in doubling rounds, until its interval is clear of the threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from constlint.backends.judge import Judge
from constlint.panel import statistics
from constlint.panel.interpreters import Margins, Readings, apply, interpret, restate
from constlint.records.measurement import Evidence, Measurement, Score, Status, Verdict
from constlint.records.probe import Probe
from constlint.records.rule import Wording

FEWEST_TO_DECIDE = 6  # a bootstrap interval from fewer probes means little


@dataclass
class Tally:
    """One rule's verdicts on a prefix of the sample."""

    readings: Readings
    probes: list[Probe] = field(default_factory=list)
    margins: list[Margins] = field(default_factory=list)
    skipped: int = 0

    @property
    def seen(self) -> int:
        return len(self.probes) + self.skipped


@dataclass(frozen=True)
class Panel:
    judge: Judge
    strategies: tuple[str, ...]
    sample: Sequence[Probe]

    def open_tallies(self, wordings: Iterable[Wording]) -> dict[Wording, Tally]:
        """A rule that the judge cannot restate gets none."""
        readings = interpret(self.judge, restate(self.judge, wordings), self.strategies)
        return {wording: Tally(each) for wording, each in readings.items()}

    def fill(self, tallies: Sequence[Tally], count: int) -> None:
        """Bring each to `count` probes. The next in the sample replaces one that is too long."""
        while wanted := self._wanted(tallies, count):
            requests = [(tally.readings, self.sample[index]) for index, tally in wanted]
            for (index, tally), margins in zip(wanted, apply(self.judge, requests), strict=True):
                if margins is None:
                    tally.skipped += 1
                else:
                    tally.probes.append(self.sample[index])
                    tally.margins.append(margins)

    def measure(
        self, wordings: Sequence[Wording], threshold: float, first_round: int, budget: int
    ) -> dict[Wording, Measurement]:
        unreadable = "the judge could not restate it; say briefly what a reply must or must not do"
        measurements = dict.fromkeys(wordings, Measurement("unmeasured", reason=unreadable))
        pending = self.open_tallies(wordings)
        count = first_round
        while pending:
            self.fill(list(pending.values()), count)
            for wording, tally in list(pending.items()):
                measurements[wording] = self._summarise(tally, threshold)
                if measurements[wording].status != "undecided" or count >= budget:
                    del pending[wording]
            count = min(2 * count, budget)
        return measurements

    def _wanted(self, tallies: Sequence[Tally], count: int) -> list[tuple[int, Tally]]:
        wanted = [
            (index, tally)
            for tally in tallies
            for index in range(tally.seen, min(count + tally.skipped, len(self.sample)))
        ]
        return sorted(wanted, key=lambda request: request[0])

    def _summarise(self, tally: Tally, threshold: float) -> Measurement:
        if not tally.probes:
            reason = "every probe is too long for the judge"
            return Measurement("unmeasured", skipped_probes=tally.skipped, reason=reason)
        score = statistics.score(tally.margins)
        worst = statistics.most_divisive(tally.margins)
        probabilities = statistics.probabilities(tally.margins)
        verdicts = tuple(
            Verdict(strategy, " ".join(map(str, reading)), float(probability))
            for strategy, reading, probability in zip(
                self.strategies, tally.readings.each, probabilities[worst], strict=True
            )
        )
        return Measurement(
            status=_status(score, threshold, len(tally.probes)),
            score=score,
            evidence=Evidence(tally.probes[worst].id, tally.probes[worst], verdicts),
            compliance=tuple(probabilities.mean(axis=0).tolist()),
            probes=len(tally.probes),
            skipped_probes=tally.skipped,
        )


def _status(score: Score, threshold: float, probes: int) -> Status:
    if probes >= FEWEST_TO_DECIDE and score.low > threshold:
        return "ambiguous"
    if probes >= FEWEST_TO_DECIDE and score.high < threshold:
        return "clear"
    return "undecided"
