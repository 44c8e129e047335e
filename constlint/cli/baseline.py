"""`constlint baseline`"""

from pathlib import Path
from typing import Any

import click

from constlint.cli import options as flags
from constlint.cli.running import run
from constlint.workflows.session import Session


@click.command(short_help="Accept today's findings, so that only new or worse ones fail.")
@flags.paths_argument
@click.option(
    "--offline/--panel",
    default=None,
    help="Take measurements from the lock, or run the panel.  [default: offline, unless a flag "
    "of the panel's is given]",
)
@click.option("--quick", is_flag=True, help="Run no panel, and fail if the encoder cannot be had.")
@flags.measuring_options
@flags.format_option()
@flags.encoder_option
@flags.access_options
def baseline(paths: tuple[Path, ...], **options: Any) -> None:
    """Accept today's findings in constlint.baseline, so that only new or worse ones fail.

    PATH is as for `check`. Other files' entries are kept.
    """
    run(Session.baseline, *paths, options=options)
