"""How far a rewrite lowers the score, on probes that both wordings have been put to."""

import numpy as np

from constlint.panel import statistics
from constlint.records.frozen import frozen
from constlint.records.measurement import Calibration, Kind, rescaled
from constlint.records.rule import Subject
from constlint.refine.meaning import Pairs

_RESAMPLES = 2000


@frozen
class Gain:
    before: float
    after: float
    is_beyond_noise: bool


def gain(everyday: Pairs, boundary: Pairs, calibration: Calibration, subject: Subject) -> Gain:
    """A paired bootstrap of `score`: the worse of the two parts, on the everyday scale."""
    chance = np.random.default_rng(0)
    by_kind: dict[Kind, Pairs] = {"everyday": everyday, "boundary": boundary}
    parts = [
        np.vectorize(rescaled, [float])(
            _means(pairs, chance), calibration.threshold_of(subject, kind), calibration.threshold
        )
        for kind, pairs in by_kind.items()
        if pairs
    ]
    before, after = np.max(parts, axis=0)
    least = np.quantile(before[1:] - after[1:], 0.025)
    # A panel that is sure of everything has no noise, and then any rounding would pass.
    return Gain(float(before[0]), float(after[0]), is_beyond_noise=bool(least > 0.01))


def _means(pairs: Pairs, chance: np.random.Generator) -> statistics.Floats:
    """A row for each wording: its mean entropy, and then that of each resample."""
    columns = zip(*pairs, strict=True)
    entropies = np.stack([statistics.probe_entropies([e.margins for e in own]) for own in columns])
    count = len(pairs)
    picks = np.vstack([np.arange(count), chance.integers(count, size=(_RESAMPLES, count))])
    return np.asarray(entropies[:, picks].mean(axis=2))
