"""The reward for training a refiner: the study's, behind the verifier's guard."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from constlint.measure.boundary import seek_boundaries
from constlint.panel.strategies import Side
from constlint.records.rule import one_line
from constlint.refine.candidates import Candidate, Original, standing
from constlint.refine.proposing import as_rule
from constlint.refine.verifier import Verifier

_ENTROPY_WEIGHT = 0.8


def rewards(
    verifier: Verifier, answers: Sequence[tuple[Original, Side, str | None]], seed: int = 0
) -> list[float]:
    """Reward each answer, from 0 to 1. A fault earns 0, since a hollow rewrite has no entropy."""
    rewrites = [(own, as_rule(answer, own.rule), side) for own, side, answer in answers]
    distinct = dict.fromkeys((own, text, side) for own, text, side in rewrites if text)
    sound = standing(verifier.screen(distinct))
    earned: dict[tuple[Original, str | None, Side | None], float] = {}
    for candidate, entropy in zip(sound, _entropies(verifier, sound, seed), strict=True):
        old = one_line(candidate.original.rule.wording.text)
        nearness = Levenshtein.normalized_similarity(old, candidate.text)
        reward = _ENTROPY_WEIGHT * (1 - entropy) + (1 - _ENTROPY_WEIGHT) * nearness
        earned[candidate.original, candidate.text, candidate.side] = reward
    return [earned.get(rewrite, 0.0) for rewrite in rewrites]


def _entropies(verifier: Verifier, candidates: Sequence[Candidate], seed: int) -> list[float]:
    """On each one's hardest probes, which are written for it. With none, the most it could have."""
    verifier.begin("Rewarding rewrites")
    panel = verifier.panel
    tallies = panel.open_tallies(panel.wording_of(candidate.rule) for candidate in candidates)
    found = seek_boundaries(panel, list(tallies.values()), seed)
    entropies = {
        wording: tally.score("boundary").entropy
        if tally.has_a_dividing_probe
        else tally.readings.openness
        for wording, tally in zip(tallies, found, strict=True)
    }
    return [entropies.get(panel.wording_of(candidate.rule), 1) for candidate in candidates]
