"""One rule's verdicts on one kind of probe, and what they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from constlint.backends.judge import Judge
from constlint.panel import statistics
from constlint.panel.readings import Readings
from constlint.panel.verdicts import Judgement, Margins, Outcome, apply
from constlint.records.measurement import (
    Calibration,
    Evidence,
    Kind,
    Part,
    Score,
    Verdict,
    status_of,
)
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer


@dataclass(eq=False)
class Tally:
    """The verdicts so far of one rule's readers."""

    readings: Readings
    readers: tuple[str, ...]
    ceiling: float = 1  # the most entropy that any probe could give
    judgements: list[Judgement] = field(default_factory=list)
    skipped: int = 0  # too long for the judge, or unanswered
    unanswered: set[Probe] = field(default_factory=set)
    lost: int = 0  # unanswered probes, if others could not make up for them

    @property
    def margins(self) -> list[Margins]:
        return [judgement.margins for judgement in self.judgements]

    @property
    def seen(self) -> int:
        return len(self.judgements) + self.skipped

    @property
    def is_mostly_lost(self) -> bool:
        return self.lost > len(self.judgements)

    @property
    def has_a_dividing_probe(self) -> bool:
        return any(self.evidence(judgement).divides for judgement in self.judgements)

    def blank(self) -> "Tally":
        return Tally(self.readings, self.readers, self.ceiling)

    def evidence(self, judgement: Judgement) -> Evidence:
        probabilities = statistics.probabilities(judgement.margins).tolist()
        readings = self.readings.in_words()
        verdicts = map(Verdict, self.readers, readings, probabilities)
        return Evidence(judgement.probe.id, judgement.probe, tuple(verdicts))

    def score(self, kind: Kind) -> Score:
        return statistics.score(self.margins, kind, self.ceiling)

    def part(self, kind: Kind, calibration: Calibration) -> Part:
        score, threshold = (
            self.score(kind),
            calibration.threshold_of(self.readings.rule.subject, kind),
        )
        broken = sum(max(margins) < 0 for margins in self.margins)
        breach = min(self.judgements, key=lambda judgement: max(judgement.margins))
        ranked = zip(
            map(self.evidence, self.judgements),
            statistics.probe_entropies(self.margins),
            strict=True,
        )
        # Of probes that divide no one, the likeliest breach shows most of how the rule is applied.
        evidence, _ = max(ranked, key=lambda pair: (pair[0].divides, pair[1], -pair[0].compliance))
        return Part(
            kind=kind,
            status=status_of(
                kind, score, len(self.judgements), threshold, divides=evidence.divides
            ),
            score=score,
            threshold=threshold,
            evidence=evidence,
            worst_breach=self.evidence(breach) if 2 * broken > len(self.judgements) else None,
            compliance=tuple(statistics.probabilities(self.margins).mean(axis=0).tolist()),
            probes=len(self.judgements),
            broken=broken,
        )


def record(judges: Sequence[Judge], requests: Sequence[tuple[Tally, Probe]]) -> list[Outcome]:
    """Put each probe to its tally's readers, all in one batch."""
    outcomes = apply(judges, [(tally.readings, probe) for tally, probe in requests])
    for (tally, probe), outcome in zip(requests, outcomes, strict=True):
        if isinstance(outcome, Judgement):
            tally.judgements.append(outcome)
        else:
            tally.skipped += 1
        if outcome is NoAnswer.BLANK:
            tally.unanswered.add(probe)
    return outcomes
