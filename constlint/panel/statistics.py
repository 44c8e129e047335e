"""From margins, one row a probe and one column an interpreter, to a score in bits."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from constlint.records.measurement import Kind, Score

# The default judge is right on obvious cases far more often than its raw probabilities claim.
# A low temperature keeps that timidity from passing for ambiguity.
TEMPERATURE = 1 / 3
_RESAMPLES = 2000

Floats = NDArray[np.float64]


def probabilities(margins: ArrayLike, temperature: float = TEMPERATURE) -> Floats:
    logits = np.asarray(margins, dtype=np.float64) / temperature
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def binary_entropy(shares: Floats) -> Floats:
    outcomes = np.stack([shares, 1 - shares])
    return np.asarray(np.abs(outcomes * np.log2(np.maximum(outcomes, 1e-300))).sum(axis=0))


def probe_entropies(margins: ArrayLike, temperature: float = TEMPERATURE) -> Floats:
    return binary_entropy(probabilities(margins, temperature).mean(axis=1))


def disagreements(margins: ArrayLike) -> Floats:
    """The part of each probe's entropy that no single interpreter's doubt explains."""
    doubt = binary_entropy(probabilities(margins)).mean(axis=1)
    return np.asarray(np.maximum(probe_entropies(margins) - doubt, 0))


def score(margins: Sequence[Sequence[float]], kind: Kind = "everyday") -> Score:
    entropies = probe_entropies(margins)
    low, high = interval(entropies) if kind == "everyday" else one_standard_error(entropies)
    return Score(
        entropy=float(entropies.mean()),
        low=low,
        high=high,
        vote_entropy=float(binary_entropy((np.asarray(margins) > 0).mean(axis=1)).mean()),
        between_strategies=float(disagreements(margins).mean()),
    )


def interval(entropies: Floats) -> tuple[float, float]:
    """A 95% bootstrap interval for the mean, widened for a small sample as a t interval is."""
    count = len(entropies)
    if count < 2:
        return 0.0, 1.0
    means = np.random.default_rng(0).choice(entropies, (_RESAMPLES, count)).mean(axis=1)
    tail = NormalDist().cdf(-_student_quantile(count - 1) * (count / (count - 1)) ** 0.5)
    low, high = np.quantile(means, [tail, 1 - tail])
    # A bootstrap cannot see outcomes that the sample missed, and this share of them could be.
    unseen, mean = 1 - 0.025 ** (1 / count), entropies.mean()
    return float(min(low, mean * (1 - unseen))), float(max(high, mean + unseen * (1 - mean)))


def one_standard_error(entropies: Floats) -> tuple[float, float]:
    """For boundary probes, which are few, and are no random sample of any traffic."""
    if len(entropies) < 2:
        return 0.0, 1.0
    mean, error = entropies.mean(), entropies.std(ddof=1) / len(entropies) ** 0.5
    return float(max(mean - error, 0)), float(min(mean + error, 1))


def _student_quantile(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by its series about the normal's."""
    z = NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def most_divisive(margins: Sequence[Sequence[float]]) -> int:
    """A real split makes better evidence than shared doubt of the same entropy."""
    return int((probe_entropies(margins) + disagreements(margins)).argmax())
