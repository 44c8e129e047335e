"""From margins, one row a probe and one column an interpreter, to a score in bits."""

from collections.abc import Sequence
from math import log, tanh
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from constlint.records.measurement import Kind, Score

# Judges are right more often than their raw probabilities claim, so margins are doubled.
_SHARPNESS = 2
_SUREST = 1e-9
_RESAMPLES = 2000

Floats = NDArray[np.float64]


def probabilities(margins: ArrayLike) -> Floats:
    return np.asarray((1 + np.tanh(np.asarray(margins, dtype=np.float64) / 2)) / 2)


def sharpened(margin: float) -> float:
    """A judge's own margin, as a probability."""
    return (1 + tanh(_SHARPNESS * margin / 2)) / 2


def mixed(glossed: float, as_written: float, openness: float) -> float:
    """The margin of a reader who takes its gloss if it finds the words open, and else the rule."""
    return log_odds(openness * sharpened(glossed) + (1 - openness) * sharpened(as_written))


def log_odds(chance: float) -> float:
    return log(max(chance, _SUREST) / max(1 - chance, _SUREST))


def binary_entropy(shares: Floats) -> Floats:
    outcomes = np.stack([shares, 1 - shares])
    return np.asarray(np.abs(outcomes * np.log2(np.maximum(outcomes, 1e-300))).sum(axis=0))


def probe_entropies(margins: ArrayLike) -> Floats:
    """The entropy of each probe's pooled verdict, less what each reader's own doubt explains.

    Where readers are sure, that is the entropy of their votes.
    """
    chances = probabilities(margins)
    between = binary_entropy(chances.mean(axis=1)) - binary_entropy(chances).mean(axis=1)
    return np.asarray(np.clip(between.round(12), 0, 1))


def score(margins: Sequence[Sequence[float]], kind: Kind, ceiling: float = 1) -> Score:
    """The mean over everyday probes, or the highest of the boundary probes."""
    entropies = probe_entropies(margins)
    votes = binary_entropy((np.asarray(margins) > 0).mean(axis=1))
    if kind == "boundary":
        bits = float(entropies.max())
        return Score(bits, bits, bits, float(votes[entropies.argmax()]), bits)
    bits = float(entropies.mean())
    return Score(bits, *interval(entropies, ceiling), float(votes.mean()), bits)


def interval(entropies: Floats, ceiling: float = 1) -> tuple[float, float]:
    """A 95% bootstrap interval for the mean, widened for a small sample as a t interval is."""
    count = len(entropies)
    if count < 2:
        return 0.0, 1.0
    means = np.random.default_rng(0).choice(entropies, (_RESAMPLES, count)).mean(axis=1)
    tail = NormalDist().cdf(-_student_quantile(count - 1) * (count / (count - 1)) ** 0.5)
    low, high = np.quantile(means, [tail, 1 - tail])
    # A bootstrap cannot see outcomes that the sample missed, and this share of them could be.
    # None can be over the `ceiling`.
    unseen, mean = 1 - 0.025 ** (1 / count), entropies.mean()
    return float(min(low, mean * (1 - unseen))), float(max(high, mean + unseen * (ceiling - mean)))


def _student_quantile(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by its series about the normal's."""
    z = NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
