"""Tell whether a stored status is the one that its figures give. If not, the lock is damaged."""

from collections.abc import Callable
from functools import partial

from constlint.records.measurement import Calibration, Measurement, Part, Status, status_of

_ROUNDING = 1e-4  # how far a stored figure can be from the one that decided its status
_FEWEST_IN_METHOD_1 = {"everyday": 6, "boundary": 4}


def follows_from_its_figures(measurement: Measurement, calibration: Calibration) -> bool:
    """Whether the panel could have given the rule, and each of its parts, these statuses."""
    parts, worst = measurement.parts, measurement.worst.status
    kinds = ["everyday"] if calibration.boundary_threshold is None else ["everyday", "boundary"]
    if [part.kind for part in parts] not in (kinds[:1], kinds):
        return False
    if measurement.reason and worst == "ambiguous":
        return False
    # A reason says why the figures decide nothing.
    expected = "undecided" if measurement.reason else worst
    # Nor does agreement without boundary probes, though a plain rule now needs none.
    if (
        worst == "clear"
        and len(parts) < len(kinds)
        and (measurement.gloss or calibration.method == 1)
    ):
        expected = "undecided"
    if calibration.method > 1:
        return measurement.status == expected and _all_fit(parts, _status)
    # Such a lock does not say which rules are plain, but one judge's readers read those alike.
    readings = {verdict.reading for verdict in parts[0].evidence.verdicts}
    may_be_plain = len(calibration.judges) > 1 or len(readings) == 1
    # A plain rule that scored over its threshold was given a reason.
    is_over = any(part.score.low > part.threshold + _ROUNDING for part in parts)
    return measurement.status == expected and any(
        _all_fit(parts, partial(_status_in_method_1, is_plain=is_plain))
        for is_plain in {False, may_be_plain and (bool(measurement.reason) or not is_over)}
    )


def _all_fit(parts: tuple[Part, ...], status: Callable[[Part, float], Status]) -> bool:
    return all(
        part.score.low - _ROUNDING <= part.score.entropy <= part.score.high + _ROUNDING
        and part.status
        in [status(part, part.threshold + gap) for gap in (0, -_ROUNDING, _ROUNDING)]
        for part in parts
    )


def _status(part: Part, threshold: float) -> Status:
    return status_of(part.kind, part.score, part.probes, threshold, divides=part.evidence.divides)


def _status_in_method_1(part: Part, threshold: float, *, is_plain: bool) -> Status:
    if part.probes < _FEWEST_IN_METHOD_1[part.kind]:
        return "undecided"
    if not is_plain and part.score.low > threshold:
        return "ambiguous"
    high = part.score.entropy if is_plain and part.kind == "boundary" else part.score.high
    return "clear" if high < threshold else "undecided"
