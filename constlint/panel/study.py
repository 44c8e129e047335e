"""The study's own procedure: each reader is told its strategy, and votes on the rule as written."""

from collections.abc import Sequence
from math import copysign

from constlint.panel.readings import Readings
from constlint.records.frozen import frozen
from constlint.records.rule import Wording, one_line

_CERTAIN = 30.0  # a margin that leaves no doubt, so that the score is the entropy of the votes


@frozen
class Ballot(Wording):
    """A rule that is put to the vote, under the strategy that is `pinned` if there is one."""

    @classmethod
    def on(cls, rule: Wording, strategy: str | None = None) -> "Ballot":
        return cls(rule.text, rule.definitions, strategy, rule.subject)


@frozen
class StudyReadings(Readings):
    """No reader sees the gloss, which serves only to write boundary probes."""

    strategies: tuple[str | None, ...] = ()  # one for each reader

    def asked(self, seat: int) -> tuple[Wording, ...]:
        return (Ballot.on(self.rule, self.strategies[seat]),)

    def margin(self, answers: Sequence[float]) -> float:
        return copysign(_CERTAIN, answers[0]) if answers[0] else 0.0  # a tie is on neither side

    def in_words(self) -> list[str]:
        return [one_line(self.rule.text)] * len(self.sides)
