"""The panel, and the everyday probes that every rule meets in the same order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from constlint.backends.judge import Judge
from constlint.measure.tally import Tally, record
from constlint.panel.interpreters import interpret, restate
from constlint.records.probe import Probe
from constlint.records.rule import Wording


@dataclass(frozen=True)
class Panel:
    judge: Judge
    strategies: tuple[str, ...]
    sample: Sequence[Probe]

    def open_tallies(self, wordings: Iterable[Wording]) -> dict[Wording, Tally]:
        """A rule that the judge cannot restate gets none."""
        readings = interpret(self.judge, restate(self.judge, wordings), self.strategies)
        return {wording: Tally(each, self.strategies) for wording, each in readings.items()}

    def fill(self, tallies: Sequence[Tally], count: int) -> None:
        """Bring each to `count` probes. The next in the sample replaces one that is too long."""
        while wanted := self._wanted(tallies, count):
            record(self.judge, [(tally, self.sample[index]) for index, tally in wanted])

    def _wanted(self, tallies: Sequence[Tally], count: int) -> list[tuple[int, Tally]]:
        wanted = [
            (index, tally)
            for tally in tallies
            for index in range(tally.seen, min(count + tally.skipped, len(self.sample)))
        ]
        return sorted(wanted, key=lambda request: request[0])
