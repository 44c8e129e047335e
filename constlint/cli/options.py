"""Options that several commands share, and the judge that they describe."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from platformdirs import user_cache_path

from constlint.backends.cache import AnswerCache
from constlint.backends.embedded import EmbeddedJudge
from constlint.backends.judge import Judge
from constlint.cli.progress import ProgressLine
from constlint.cli.settings import DEFAULT_MODEL, parse_judge
from constlint.panel.shipped import shipped_answers

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _one_judge(_context: object, _option: object, specs: tuple[str, ...]) -> str | Path | None:
    if len(specs) > 1:
        raise click.BadParameter("give one judge; a panel of several models is not supported")
    try:
        return parse_judge(specs[0], Path()) if specs else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


judge_option = click.option(
    "--judge",
    metavar="hf:MODEL",
    multiple=True,
    callback=_one_judge,
    help=f"A hub name or a folder.  [default: hf:{DEFAULT_MODEL}]",
)
cache_option = click.option(
    "--cache-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="CONSTLINT_CACHE_DIR",
    default=lambda: user_cache_path("constlint"),
    help="Where the judge's answers are kept.  [default: your cache folder]",
    show_envvar=True,
)


def format_option(*formats: str) -> Callable[[Command], Command]:
    choice = click.Choice(["text", *formats])
    return click.option("--format", "output_format", type=choice, default="text", show_default=True)


def open_judge(model: str | Path, cache_dir: Path, progress: ProgressLine) -> Judge:
    backend = EmbeddedJudge(model, progress.say)
    cache = AnswerCache(cache_dir, progress.say)
    return Judge(backend, cache, progress, shipped_answers(backend.identity))
