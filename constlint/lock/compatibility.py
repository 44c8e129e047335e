"""How today's judge, probes and method differ from those that a lock was made with."""

from collections.abc import Iterator
from pathlib import Path

from constlint.records.errors import ConstlintError
from constlint.records.measurement import METHOD, Calibration
from constlint.records.settings import Settings


def refuse_to_mix(place: Path, faults: list[str]) -> None:
    if faults:
        raise ConstlintError(
            f"{place} was made with {' and '.join(faults)}; scores would not compare. "
            "Use the same, or measure every rule afresh with `constlint lock --remeasure`"
        )


def differences(recorded: Calibration, settings: Settings) -> Iterator[tuple[str, str]]:
    """The setting that differs, or "method", and what the lock was made with."""
    if recorded.method != METHOD:
        yield "method", f"version {recorded.method} of the method, and this is {METHOD}"
    names = [judge.name for judge in recorded.judges]
    if names != [judge.name for judge in settings.judges]:
        yield "judges", f"the judge {' and '.join(names)}"
    elif not names[1:] and recorded.strategies != settings.strategies:
        yield "strategies", f"the strategies {', '.join(recorded.strategies)}"
    if (recorded.threshold if recorded.overridden else None) != settings.threshold:
        chosen = f"a threshold of {recorded.threshold}"
        yield "threshold", chosen if recorded.overridden else "a calibrated threshold"
    if (recorded.boundary_threshold is not None) != settings.boundary:
        yield "boundary", "no boundary probes" if settings.boundary else "boundary probes"
