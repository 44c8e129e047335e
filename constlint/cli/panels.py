"""Open a panel, and hold it to the lock that its results will join."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from constlint.cli.judges import Judges
from constlint.cli.progress import ProgressLine
from constlint.lock.compatibility import differences
from constlint.measure.procedure import draw_sample
from constlint.measure.sampling import Panel
from constlint.measure.thresholds import probe_digest
from constlint.records.errors import ConstlintError
from constlint.records.measurement import Calibration
from constlint.records.probe import Probe
from constlint.records.settings import Access, Settings


@contextmanager
def open_panel(
    settings: Settings, access: Access, recorded: Calibration | None = None, place: Path = Path()
) -> Iterator[tuple[Panel, Judges, ProgressLine]]:
    """`recorded` is the calibration of the lock at `place`."""
    sample = require_same_sample(recorded, settings, place) if recorded else draw_sample(settings)
    with ProgressLine() as progress, Judges(access, progress) as opener:
        judges = opener.open(settings.judges)
        pairs = zip(recorded.judges if recorded else (), judges, strict=False)
        changed = (old for old, judge in pairs if not old.is_same_model(judge.identity))
        _refuse_to_mix(place, [f"revision {old.revision[:7]} of {old.name}" for old in changed])
        yield Panel(judges, settings.strategies, sample), opener, progress


def require_same_sample(recorded: Calibration, settings: Settings, place: Path) -> list[Probe]:
    sample = draw_sample(settings)
    faults = [words for _, words in differences(recorded, settings)]
    if recorded.probe_digest != probe_digest(sample):
        faults.append("other probes, or another seed or max-probes")
    _refuse_to_mix(place, faults)
    return sample


def _refuse_to_mix(place: Path, faults: list[str]) -> None:
    if faults:
        raise ConstlintError(
            f"{place} was made with {' and '.join(faults)}; scores would not compare. "
            "Use the same, or measure every rule afresh with `constlint lock --remeasure`"
        )
