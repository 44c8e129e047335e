"""How a finding's message states a score."""

from constlint.records.finding import MeasuredRule


def against_threshold(measured: MeasuredRule) -> str:
    score = measured.measurement.score
    assert score is not None
    return (
        f"{score.entropy:.2f} bits (95% interval {score.low:.2f} to {score.high:.2f}, "
        f"threshold {measured.calibration.threshold:.2f})"
    )
