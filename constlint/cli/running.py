"""Run one method of a session for a command: show its progress, print its result, and exit."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import click

from constlint.project.options import SessionOptions
from constlint.records.errors import ConstlintError, Interrupted
from constlint.report.progress_line import ProgressLine
from constlint.workflows.call import Report
from constlint.workflows.session import Session


def run(
    method: Callable[..., Report],
    *arguments: Any,
    options: Mapping[str, Any],
    progress: ProgressLine | None = None,
    render: Callable[[Any], str] | None = None,
) -> NoReturn:
    """Give the session those of the command's `options` that it takes, and the method the rest."""
    own = dict(options)
    output_format = own.pop("output_format", "text")
    shared = {name: own.pop(name) for name in SessionOptions.__annotations__ if name in own}
    # Others read a file or a CI log, but only the user reads a terminal.
    if output_format in ("text", "concise") and not os.environ.get("CI"):
        shared["show_conversations"] = True

    def show(result: Report) -> None:
        if text := render(result) if render else result.render(output_format, colour=True):
            click.echo(text)

    try:
        with progress or ProgressLine() as line, Session(progress=line, **shared) as session:
            result = method(session, *arguments, **own)
    except (ConstlintError, Interrupted) as error:
        if error.result:
            show(error.result)
        raise
    show(result)
    raise SystemExit(1 if result.failed else 0)
