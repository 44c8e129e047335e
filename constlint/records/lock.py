"""What a repository keeps between runs: measurements, and the findings that it accepts."""

from collections.abc import Mapping

from constlint.records.finding import MeasuredRule, Severity
from constlint.records.frozen import frozen
from constlint.records.measurement import Calibration


@frozen
class Stamp:
    """What a lock's entry records of the run that compared it with the rest of its file."""

    round: int  # one more than the highest that the file's entries had
    calibration: str  # a digest
    sketch: tuple[int, ...]  # of the file's rules; see lock/sections.py


@frozen
class LockEntry(MeasuredRule):
    """A measured rule, with the marks that let its lock survive a merge."""

    stamp: Stamp | None = None
    follows_heading: bool = False  # keeps it apart from the entry above, for git


@frozen
class Choices:
    """The panel's settings when a lock was last written, as text and by name."""

    settings: Mapping[str, str]  # what the settings file changed of the defaults
    flags: Mapping[str, str]  # what flags changed of that
    probe_file: str = ""  # a digest of the file that the settings named


@frozen
class Lock:
    calibration: Calibration
    # By path from the lock's folder. Each rule is as it was when measured, and has no real span.
    files: Mapping[str, tuple[LockEntry, ...]]
    choices: Choices | None = None  # None in a lock from before they were recorded


@frozen
class Accepted:
    """One finding in a baseline."""

    content: tuple[str, ...]
    severity: Severity
    ceiling: float | None  # the top of its rule's interval, for a finding that rests on a score


Baseline = Mapping[str, tuple[Accepted, ...]]  # by path from the baseline's folder
