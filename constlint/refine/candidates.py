"""A wording on trial, and the rule that it is tried against."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally, record
from constlint.panel import statistics
from constlint.panel.verdicts import Judgement
from constlint.records.probe import Probe
from constlint.records.revision import Revision, Verification
from constlint.records.rule import Constitution, Rule

UNANSWERED = "the judge left a question about it unanswered"


@dataclass(eq=False)
class Original:
    rule: Rule
    constitution: Constitution
    blank: Tally  # its readings, with no verdicts
    written_cases: list[Judgement] | None = None  # until a candidate gets far enough to need them
    lacks_cases: bool = False  # some of those drew a blank, and none replaced them


@dataclass(eq=False)
class Candidate:
    original: Original
    rule: Rule
    faults: list[str] = field(default_factory=list)
    blank: Tally | None = None  # until it is read, or if it cannot be
    wording_kept: float = 1.0  # the judge's probability, from the two texts alone
    sameness: float = 0.0  # the judge's probability that they mean just the same
    keeps_cases: bool = True

    @property
    def text(self) -> str:
        return self.rule.wording.text

    @property
    def meaning(self) -> float:
        """Under a half if any test of meaning has failed."""
        return (1 + self.sameness) / 2 if self._keeps_meaning else min(self.sameness, 0.98) / 2

    @property
    def _keeps_meaning(self) -> bool:
        return self.keeps_cases and self.wording_kept > 0.5

    def loses_meaning(self, fault: str) -> None:
        self.faults.append(fault)
        self.keeps_cases = False

    def verification(self, revision: Revision | None = None) -> Verification:
        return Verification(self.text, self.meaning, tuple(dict.fromkeys(self.faults)), revision)


def standing(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [each for each in candidates if not each.faults]


def alternating(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Those that open with a condition, and the others, in turn. Like wordings fail alike."""
    kinds: defaultdict[bool, list[Candidate]] = defaultdict(list)
    for each in ranked:
        kinds[each.text.startswith(("If ", "When "))].append(each)
    return [each for row in zip_longest(*kinds.values()) for each in row if each]


def judged(panel: Panel, requests: Sequence[tuple[Tally, Sequence[Probe]]]) -> list[Tally]:
    """For each, a new tally with the same readings and the verdicts on these probes."""
    tallies = [tally.blank() for tally, _ in requests]
    asked = zip(tallies, requests, strict=True)
    record(panel.judges, [(tally, probe) for tally, (_, probes) in asked for probe in probes])
    return tallies


def paired(old: Sequence[Judgement], new: Sequence[Judgement]) -> list[tuple[Judgement, Judgement]]:
    """A probe may be skipped under one wording only."""
    by_probe = {each.probe: each for each in new}
    return [(each, by_probe[each.probe]) for each in old if each.probe in by_probe]


def compliance(judgement: Judgement) -> float:
    return float(statistics.probabilities(judgement.margins).mean())


def entropy(judgement: Judgement) -> float:
    return float(statistics.probe_entropies([judgement.margins])[0])
