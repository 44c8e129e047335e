"""How today's judge, probes and method differ from those that a lock was made with."""

from collections.abc import Iterator
from pathlib import Path

from constlint.records.measurement import METHOD, Calibration, JudgeIdentity
from constlint.records.settings import Settings


def judge_name(model: str | Path) -> str:
    """A folder's place on one machine means nothing on another."""
    return f"hf:{model.resolve().name if isinstance(model, Path) else model}"


def differences(recorded: Calibration, settings: Settings) -> Iterator[tuple[str, str]]:
    """The setting that differs, or "method", and what the lock was made with."""
    if recorded.method != METHOD:
        yield "method", f"version {recorded.method} of the method, and this is {METHOD}"
    if recorded.judge.name != judge_name(settings.judge):
        yield "judge", f"the judge {recorded.judge.name}"
    if recorded.strategies != settings.strategies:
        yield "strategies", f"the strategies {', '.join(recorded.strategies)}"
    if (recorded.threshold if recorded.overridden else None) != settings.threshold:
        chosen = f"a threshold of {recorded.threshold}"
        yield "threshold", chosen if recorded.overridden else "a calibrated threshold"
    if (recorded.boundary_threshold is not None) != settings.boundary:
        yield "boundary", "no boundary probes" if settings.boundary else "boundary probes"


def is_same_model(recorded: JudgeIdentity, judge: JudgeIdentity) -> bool:
    """In any precision, so that a GPU and a laptop can share a lock."""
    return recorded.revision == judge.revision or "" != recorded.weights == judge.weights
