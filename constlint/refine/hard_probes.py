"""The probes that split a rule's readers most: some to show a refiner, others to rank rewrites."""

from collections.abc import Sequence
from statistics import fmean

from constlint.measure.boundary import seek_boundaries
from constlint.panel.verdicts import Judgement
from constlint.records.frozen import frozen
from constlint.records.probe import Probe
from constlint.refine.candidates import Candidate, Original, entropy, judged
from constlint.refine.effort import Effort
from constlint.refine.verifier import Verifier

_SEED = 100


@frozen
class HardProbes:
    train: list[Probe]
    dev: list[Probe]


def hard_probes(
    verifier: Verifier, originals: Sequence[Original], effort: Effort
) -> list[HardProbes]:
    """Its boundary probes have other seeds than those that the verifier scores."""
    verifier.begin("Finding the hardest probes")
    requests = [(own.blank, verifier.searchable(own.rule)[: effort.looked_at]) for own in originals]
    judgements = [tally.judgements for tally in judged(verifier.panel, requests)]
    if verifier.settings.boundary:
        found = seek_boundaries(verifier.panel, [own.blank for own in originals], _SEED)
        judgements = [near.judgements + own for near, own in zip(found, judgements, strict=True)]
    return [_split(own, effort.hardest) for own in judgements]


def _split(judgements: list[Judgement], each: int) -> HardProbes:
    ranked = sorted(judgements, key=lambda judgement: -round(entropy(judgement), 1))
    probes = [judgement.probe for judgement in ranked[: 2 * each]]
    return HardProbes(train=probes[1::2], dev=probes[::2])


def mean_entropies(
    verifier: Verifier, requests: Sequence[tuple[Candidate | Original, Sequence[Probe]]]
) -> list[float]:
    """1 for a wording that could not be read, or judged."""
    tallies = iter(judged(verifier.panel, [(e.blank, probes) for e, probes in requests if e.blank]))
    judgements = (next(tallies).judgements if each.blank else [] for each, _ in requests)
    return [fmean(map(entropy, own)) if own else 1.0 for own in judgements]
