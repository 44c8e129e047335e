"""`constlint train`"""

from pathlib import Path
from typing import Any

import click

from constlint.cli import options as flags
from constlint.cli.running import run
from constlint.project.settings import DEFAULT_MODEL
from constlint.workflows.session import Session


@click.command(short_help="Train a refiner on your rules, with GRPO and LoRA.")
@flags.paths_argument
@click.option(
    "--output",
    "-o",
    type=click.Path(),
    metavar="FOLDER",
    default="refiner",
    show_default=True,
    help="The folder for the adapter and its record.",
)
@flags.refiner_options(f"The model to adapt.  [default: hf:{DEFAULT_MODEL}]")
@flags.count_option("--steps", "Of GRPO.")
@flags.measuring_options
@flags.format_option()
@flags.access_options
def train(paths: tuple[Path, ...], **options: Any) -> None:
    """Train a refiner on the rules in PATH, taken in turn, for `fix --refiner FOLDER`.

    It carries on from the shipped refiner, on the rules that divide their readers. After a kill,
    the same command resumes.
    """
    run(Session.train, *paths, options=options)
