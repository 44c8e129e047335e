"""What a run says of itself while it works."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

LINE = 4  # verdicts, which take about as long as one written line


class Stage(StrEnum):
    """The stages of measuring, in order."""

    CALIBRATING = "Calibrating on reference rules"
    READING = "Reading rules"
    BOUNDARY = "Seeking boundary probes"
    EVERYDAY = "Measuring on everyday probes"
    COMPARING = "Comparing rules"


class ProgressEvent(NamedTuple):
    """A message, a count of the job's work or, with neither, the start of a stage."""

    stage: str
    message: str = ""
    done: int = 0  # in verdicts or their worth, and leaving out what was cached
    total: int = 0  # an estimate, which is revised as the job goes

    def __str__(self) -> str:
        return self.message or self.stage + (
            f": {self.done / self.total:.0%}" if self.total else ""
        )


Listener = Callable[[ProgressEvent], object]


class Tracker:
    """Remembers a job's stage and the work ahead, and tells the listener, if there is one."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._send = listener or (lambda event: None)
        self.restart()

    def restart(self) -> None:
        self.done, self._stage = 0, "Working"
        self._ahead: dict[str, int] = {}
        self._least_total = 0

    def expect(self, work: Mapping[Stage, int]) -> None:
        self._ahead.update(work.items())

    def expect_at_least(self, work: int) -> None:
        """For a job that goes through its stages many times."""
        self._least_total = self.done + work

    def begin(self, stage: str) -> None:
        if stage != self._stage:
            self._ahead.pop(self._stage, None)
        self._stage = stage
        self._send(ProgressEvent(stage))

    def say(self, message: str) -> None:
        self._send(ProgressEvent(self._stage, message))

    def count(self, done: int, waiting: int, cached: int = 0) -> None:
        """Note work that is newly `done` or was found `cached`. `waiting` is already asked for."""
        self.done += done
        self._ahead[self._stage] = max(self._ahead.get(self._stage, 0) - done - cached, waiting)
        if done or waiting:
            total = max(self.done + sum(self._ahead.values()), self._least_total)
            self._send(ProgressEvent(self._stage, done=self.done, total=total))
