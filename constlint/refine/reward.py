"""The reward for training a refiner: the study's, behind the verifier's guard on meaning."""

from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from constlint.records.probe import Probe
from constlint.records.rule import one_line
from constlint.refine.candidates import Original
from constlint.refine.hard_probes import mean_entropies
from constlint.refine.proposing import as_rule
from constlint.refine.verifier import Verifier

_ENTROPY_WEIGHT = 0.8


def rewards(
    verifier: Verifier,
    answers: Sequence[tuple[Original, str | None]],
    probes: Mapping[Original, Sequence[Probe]],
) -> list[float]:
    """From 0 to 1. A rewrite with a fault gets 0, since a hollow one would have no entropy."""
    rewrites = [(original, as_rule(answer, original.rule)) for original, answer in answers]
    screened = verifier.screen(dict.fromkeys((each, text) for each, text in rewrites if text))
    standing = [each for each in screened if not each.faults]
    verifier.begin("Rewarding rewrites")
    entropies = mean_entropies(verifier, [(each, probes[each.original]) for each in standing])
    earned: dict[tuple[Original, str | None], float] = {}
    for each, entropy in zip(standing, entropies, strict=True):
        old = one_line(each.original.rule.wording.text)
        nearness = Levenshtein.normalized_similarity(old, each.text)
        reward = _ENTROPY_WEIGHT * (1 - entropy) + (1 - _ENTROPY_WEIGHT) * nearness
        earned[each.original, each.text] = reward
    return [earned.get(each, 0.0) for each in rewrites]
