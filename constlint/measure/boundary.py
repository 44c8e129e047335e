"""Seek probes near a rule's boundary: select on drafts, then score on rewordings of them.

Scoring the drafts that were kept would count their luck along with the rule's ambiguity.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from constlint.backends.judge import Judge
from constlint.measure.tally import Tally, record
from constlint.panel import statistics
from constlint.panel.interpreters import Judgement
from constlint.panel.probe_writing import CASES, CHANGES, drafting, varying, write_probes
from constlint.records.prompt import Prompt

_KEPT = 2


@dataclass(frozen=True)
class Boundary:
    drafts: Tally
    scored: Tally

    @property
    def judgements(self) -> list[Judgement]:
        return self.drafts.judgements + self.scored.judgements


def seek_boundaries(judges: Sequence[Judge], tallies: Sequence[Tally]) -> list[Boundary]:
    boundaries = [Boundary(tally.blank(), tally.blank()) for tally in tallies]
    drafts = [
        (each, each.drafts, drafting(each.drafts.readings, case))
        for each in boundaries
        for case in CASES
    ]
    _write_and_judge(judges, drafts)
    variations = [
        (each, each.scored, varying(kept.probe, change))
        for each in boundaries
        for kept in sorted(each.drafts.judgements, key=_split, reverse=True)[:_KEPT]
        for change in CHANGES
    ]
    _write_and_judge(judges, variations)
    return boundaries


def _split(judgement: Judgement) -> float:
    """Disagreement, not doubt: seeking doubt would find only the judge's blind spots."""
    return round(float(statistics.disagreements([judgement.margins])[0]), 4)


def _write_and_judge(
    judges: Sequence[Judge], requests: Sequence[tuple[Boundary, Tally, Prompt]]
) -> None:
    probes = write_probes(judges[0], [prompt for *_, prompt in requests])
    fresh = dict.fromkeys(
        (tally, probe)
        for (boundary, tally, _), probe in zip(requests, probes, strict=True)
        if probe and all(probe != seen.probe for seen in boundary.judgements)
    )
    record(judges, list(fresh))
