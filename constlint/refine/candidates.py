"""A wording on trial, and the rule that it is tried against."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from constlint.measure.tally import Tally
from constlint.panel.strategies import Side
from constlint.panel.verdicts import Judgement
from constlint.records.revision import Revision, Verification
from constlint.records.rule import Constitution, Rule

UNANSWERED = "the judge left a question about it unanswered"
SIDES: tuple[Side, Side] = ("strict", "lenient")


@dataclass(eq=False)
class Original:
    rule: Rule
    constitution: Constitution
    blank: Tally  # its readings, with no verdicts
    dividing: Judgement | None = None  # of a conversation on which its two glosses part
    meant: Side | None = None  # the gloss that its intent or its examples pick
    written_cases: list[Judgement] | None = None  # until a candidate gets far enough to need them
    lacks_answers: bool = False  # a question about it drew a blank, and nothing made up for that


@dataclass(eq=False)
class Candidate:
    original: Original
    rule: Rule
    side: Side | None = None  # the gloss that it must follow, if any
    faults: list[str] = field(default_factory=list)
    fairness: float = 0  # the judge's probability, from the two texts alone
    keeps_cases: bool = True
    openness: float = 1
    revision: Revision | None = None  # once it has been measured

    @property
    def text(self) -> str:
        return self.rule.wording.text

    @property
    def meaning(self) -> float:
        """Under a half if any test of meaning has failed."""
        return self.fairness if self.keeps_cases else self.fairness * 0.49

    def loses_meaning(self, fault: str) -> None:
        self.faults.append(fault)
        self.keeps_cases = False

    @property
    def verification(self) -> Verification:
        faults = tuple(dict.fromkeys(self.faults))
        return Verification(self.text, self.meaning, faults, self.revision)


def standing(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if not candidate.faults]
