"""Progress on standard error: one line that updates on a terminal, a line now and then in a log."""

import sys
from shutil import get_terminal_size
from time import monotonic
from typing import Self

import click

from constlint.records.progress import ProgressEvent
from constlint.report.terminal import duration, inert

_SECONDS_BETWEEN_LOG_LINES = 30
_SECONDS_TO_ESTIMATE = 10
_BAR = 20  # characters
_CLEAR_LINE = "\r\x1b[K"


class ProgressLine:
    """A listener for a session's progress. As a context manager, it clears its line at the end."""

    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty()
        self._is_shown = False
        self._first: tuple[float, int] | None = None  # the time and the work at the first answer
        self._logged = float("-inf")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def __call__(self, event: ProgressEvent) -> None:
        if event.message:
            self.clear()
            click.echo(inert(event.message), err=True)
        elif event.total:
            self._count(event)

    def clear(self) -> None:
        if self._is_shown:
            click.echo(_CLEAR_LINE, err=True, nl=False)
            self._is_shown = False

    def _count(self, event: ProgressEvent) -> None:
        now, line, done, total = monotonic(), str(event), event.done, event.total
        if done:  # so that loading is not taken for the judge's pace
            started, before = self._first = self._first or (now, done)
            if before < done < total and now - started >= _SECONDS_TO_ESTIMATE:
                line += (
                    f", about {duration((now - started) / (done - before) * (total - done))} left"
                )
        if self._is_live:
            bar = f"[{'#' * (_BAR * done // total):{_BAR}}] {line}"
            click.echo(_CLEAR_LINE + bar[: get_terminal_size().columns - 1], err=True, nl=False)
            self._is_shown = True
        elif now - self._logged >= _SECONDS_BETWEEN_LOG_LINES:
            click.echo(line, err=True)
            self._logged = now
