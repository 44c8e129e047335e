"""Progress on standard error: one line that updates on a terminal, a line now and then in a log."""

import sys
from time import monotonic

import click

from constlint.report.terminal import duration, inert

_SECONDS_BETWEEN_LOG_LINES = 30
_ANSWERS_TO_ESTIMATE = 24  # the first ones also pay for the shared prefix
_CLEAR_LINE = "\r\x1b[K"


class ProgressLine:
    def __init__(self) -> None:
        self._stage = "Working"
        self._is_live = sys.stderr.isatty()
        self._started = monotonic()
        self._logged = float("-inf")

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def begin(self, stage: str) -> None:
        self._stage = stage

    def say(self, message: str) -> None:
        self.clear()
        click.echo(inert(message), err=True)

    def count(self, what: str, done: int, total: int) -> None:
        now = monotonic()
        line = f"{self._stage}: {done} of {total} {what}"
        if done == 0:
            self._started = now
        elif min(total // 4, _ANSWERS_TO_ESTIMATE) <= done < total:
            line += f", about {duration((now - self._started) / done * (total - done))} left"
        if self._is_live:
            click.echo(_CLEAR_LINE + line, err=True, nl=False)
        elif now - self._logged >= _SECONDS_BETWEEN_LOG_LINES:
            click.echo(line, err=True)
            self._logged = now

    def clear(self) -> None:
        if self._is_live:
            click.echo(_CLEAR_LINE, err=True, nl=False)
