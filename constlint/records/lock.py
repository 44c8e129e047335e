"""What a repository keeps between runs: measurements, and the findings that it accepts."""

from collections.abc import Mapping
from dataclasses import dataclass

from constlint.records.finding import MeasuredRule, Severity
from constlint.records.measurement import Calibration


@dataclass(frozen=True)
class Lock:
    calibration: Calibration
    # By path from the lock's folder. Each rule is as it was when measured, and has no real span.
    files: Mapping[str, tuple[MeasuredRule, ...]]


@dataclass(frozen=True)
class Accepted:
    """One finding in a baseline."""

    content: tuple[str, ...]
    severity: Severity
    ceiling: float | None  # the top of its rule's interval, for a finding that rests on a score


Baseline = Mapping[str, tuple[Accepted, ...]]  # by path from the baseline's folder
