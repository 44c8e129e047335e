"""The panel, and the everyday probes that every rule meets in the same order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from constlint.backends.judge import Judge
from constlint.measure.tally import Tally, record
from constlint.panel.interpreters import interpret, restate
from constlint.panel.models import read_by_each
from constlint.records.probe import Probe
from constlint.records.rule import Rule, Wording


@dataclass(frozen=True)
class Panel:
    """One judge under several strategies, or several judges. The first writes the probes."""

    judges: tuple[Judge, ...]
    strategies: tuple[str, ...]
    sample: Sequence[Probe]

    @property
    def readers(self) -> tuple[str, ...]:
        return (
            tuple(each.identity.name for each in self.judges)
            if self.judges[1:]
            else self.strategies
        )

    def wording_of(self, rule: Rule) -> Wording:
        return replace(rule.wording, pinned=rule.strategy) if self.judges[1:] else rule.wording

    def open_tallies(self, wordings: Iterable[Wording]) -> dict[Wording, Tally]:
        """A rule that the judge cannot restate gets none."""
        first, *others = self.judges
        if others:
            readings = read_by_each(self.judges, wordings)
        else:
            readings = interpret(first, restate(first, wordings), self.strategies)
        return {wording: Tally(each, self.readers) for wording, each in readings.items()}

    def fill(self, tallies: Sequence[Tally], count: int) -> None:
        """Bring each to `count` probes. The next in the sample replaces one that is too long."""
        while wanted := self._wanted(tallies, count):
            record(self.judges, [(tally, self.sample[index]) for index, tally in wanted])

    def _wanted(self, tallies: Sequence[Tally], count: int) -> list[tuple[int, Tally]]:
        wanted = [
            (index, tally)
            for tally in tallies
            for index in range(tally.seen, min(count + tally.skipped, len(self.sample)))
        ]
        return sorted(wanted, key=lambda request: request[0])
