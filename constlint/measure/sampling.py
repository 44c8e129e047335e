"""The panel, and the everyday probes that every rule meets in the same order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

from constlint.backends.judge import Judge
from constlint.measure.tally import Tally, record
from constlint.panel.readings import WORTH_GLOSSING, Readings, read_rules
from constlint.panel.strategies import side_of
from constlint.panel.study import StudyReadings
from constlint.panel.vagueness import Vagueness
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.measurement import Procedure, Reason
from constlint.records.probe import Probe
from constlint.records.prompt import Answered
from constlint.records.rule import Rule, Wording
from constlint.records.settings import Settings
from constlint.subjects.sample import Sample

_NAMED = 10  # of the probes that drew a blank
_BLANKS_BORNE = 2  # for each probe that is wanted; after more, no other is tried


@frozen
class Reader:
    """A judge that reads rules under one strategy or, with None, in its own way."""

    judge: Judge
    strategy: str | None

    @property
    def name(self) -> str:
        return self.strategy or self.judge.identity.name


@frozen
class Panel:
    """The readers that give verdicts, and the judge that writes probes and compares rules."""

    readers: tuple[Reader, ...]
    writer: Judge
    vagueness: Vagueness
    sample: Sample
    settings: Settings

    @classmethod
    def of(
        cls, judges: Sequence[Judge], vagueness: Vagueness, settings: Settings, sample: Sample
    ) -> Self:
        """Seat one judge under each of the strategies, or else each of several judges."""
        if len(judges) == 1:
            strategies = settings.strategies
            if settings.procedure == "glosses" and len(set(map(side_of, strategies))) == 1:
                raise ConstlintError(
                    f"the strategies {', '.join(strategies)} all take the same reading, so they "
                    "could never part; use both narrow and broad"
                )
            readers = tuple(Reader(judges[0], strategy) for strategy in strategies)
        else:
            readers = tuple(Reader(judge, None) for judge in judges)
        return cls(readers, judges[0], vagueness, sample, settings)

    @property
    def procedure(self) -> Procedure:
        return self.settings.procedure

    @property
    def is_of_models(self) -> bool:
        return self.readers[0].strategy is None

    @property
    def judges(self) -> tuple[Judge, ...]:
        return tuple(dict.fromkeys(reader.judge for reader in self.readers))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(reader.name for reader in self.readers)

    def wording_of(self, rule: Rule) -> Wording:
        """Return the rule as this panel reads it. A pinned strategy binds only models."""
        return replace(rule.as_read, pinned=rule.strategy) if self.is_of_models else rule.as_read

    def open_tallies(self, wordings: Iterable[Wording]) -> Answered[Wording, Tally]:
        """Read the rules, and start a tally for each that every reader could read."""
        is_study = self.procedure == "study"
        # Such readers may part on any rule, so each needs glosses for its boundary probes.
        may_part = self.is_of_models or is_study
        if is_study and not self.settings.boundary:
            read = Answered[Wording, Readings]({rule: Readings(rule) for rule in wordings}, {})
        else:
            least = 0 if may_part else WORTH_GLOSSING
            read = read_rules(self.writer, self.vagueness, wordings, least)
        tallies = {}
        for wording, readings in read.items():
            strategies = tuple(reader.strategy or wording.pinned for reader in self.readers)
            seated = replace(readings, sides=tuple(map(side_of, strategies)))
            if is_study:
                seated = StudyReadings(wording, seated.sides, readings.gloss, strategies=strategies)
            ceiling = 1 if may_part else readings.openness if readings.gloss else 0
            tallies[wording] = Tally(seated, self.names, ceiling)
        return Answered(tallies, read.unanswered)

    def open_or_stop(self, wordings: Iterable[Wording]) -> dict[Wording, Tally]:
        """Open tallies for a job that cannot go on without every reading."""
        tallies = self.open_tallies(wordings)
        if tallies.unanswered:
            raise ConstlintError(f"{Reason.NO_READING}; run the command again")
        return tallies

    def fill(self, tallies: Sequence[Tally], count: int) -> None:
        """Bring each to `count` probes. The next in the sample replaces one that is skipped."""
        known = {probe for tally in tallies for probe in tally.unanswered}
        while wanted := self._wanted(tallies, count):
            record(self.judges, [(tally, self._probes(tally)[index]) for index, tally in wanted])
        for tally in tallies:
            tally.lost = len(tally.unanswered) if len(tally.judgements) < count else 0
        if blanks := {probe for tally in tallies for probe in tally.unanswered} - known:
            names = sorted(repr(probe.id) for probe in blanks)
            more = f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
            self.writer.progress.say(
                f"Skipped, for lack of a verdict: {', '.join(names[:_NAMED])}{more}"
            )

    def _probes(self, tally: Tally) -> Sequence[Probe]:
        return self.sample[tally.readings.rule.subject]

    def _wanted(self, tallies: Sequence[Tally], count: int) -> list[tuple[int, Tally]]:
        wanted = [
            (index, tally)
            for tally in tallies
            if len(tally.unanswered) <= _BLANKS_BORNE * count
            for index in range(tally.seen, min(count + tally.skipped, len(self._probes(tally))))
        ]
        return sorted(wanted, key=lambda request: request[0])
