import numpy as np
import pytest

from constlint.panel import statistics
from constlint.panel.calibration import threshold_between


@pytest.mark.parametrize(
    ("margins", "entropy"),
    [
        ([30, 30, 30, 30], 0),
        ([-900, -900, -900, -900], 0),
        ([30, 30, -30, -30], 1),
        ([30, -30, -30, -30], 0.8113),
        ([0.001] * 4, 0),
    ],
)
def test_the_score_of_sure_readers_is_the_entropy_of_their_votes(margins, entropy):
    score = statistics.score([margins] * 6, "everyday")
    assert (score.entropy, score.vote_entropy) == pytest.approx((entropy, entropy), abs=1e-4)


@pytest.mark.parametrize("shape", [(0.5, 0.7), (0.01, 0.09)])
def test_the_interval_covers_the_mean_of_a_small_sample_even_if_splits_are_rare(shape):
    samples = np.random.default_rng(1).beta(*shape, (400, 12))
    lows, highs = np.array([statistics.interval(sample) for sample in samples]).T
    mean = shape[0] / sum(shape)
    assert np.mean((lows <= mean) & (mean <= highs)) >= 0.94
    assert np.mean(highs - lows) < 0.5


def test_one_misread_reference_rule_does_not_move_the_threshold():
    assert threshold_between([0.0, 0.1, 0.9], [0.0, 0.7, 0.8], "everyday") == pytest.approx(0.4)
    assert threshold_between([0.0], [0.8], "boundary") == pytest.approx(0.24)
    assert threshold_between([0.0], [0.01], "everyday") == 0.1


def test_references_that_do_not_separate_are_refused():
    assert threshold_between([0.5], [0.5], "everyday") is None
