"""The flags that several commands share. The session validates their values."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from constlint.backends.table import JUDGE_FORMS
from constlint.project.files import require_all_inside
from constlint.project.presets import PRESETS
from constlint.project.settings import DEFAULT_MODEL, DEFAULTS
from constlint.records.settings import Access

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class GuardedPath(click.Path):
    """A path that the user types, which a link may not lead out of its repository."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return require_all_inside(Path(os.fsdecode(super().convert(value, param, ctx))))


FILE = GuardedPath(exists=True, dir_okay=False)
NEW_FILE = GuardedPath(dir_okay=False)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def count_option(flag: str, help: str) -> Decorator:
    return click.option(flag, type=int, metavar="N", help=help)


def format_option(*formats: str) -> Decorator:
    choice = click.Choice(formats or ("text", "json"))
    return click.option("--format", "output_format", type=choice, default="text", show_default=True)


def refiner_options(model_help: str) -> Decorator:
    return together(
        click.option(
            "--rule", "rules", metavar="ID", multiple=True, help="Only this rule. Repeatable."
        ),
        click.option("--refiner-model", metavar="KIND:MODEL", help=model_help),
        click.option(
            "--effort",
            metavar="small|large|study",
            help="How much work to do.  [default: small with a judge on the CPU, else large]",
        ),
    )


paths_argument = click.argument(
    "paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path, readable=False)
)
privacy_option = click.option(
    "--show-conversations",
    is_flag=True,
    help="Put your own probes' text in a report, a lock or a CI log.",
)
encoder_option = click.option(
    "--encoder",
    type=click.Path(),
    metavar="FOLDER",
    help="The encoder's files.  [env var: CONSTLINT_ENCODER; default: download them once]",
)
judge_option = click.option(
    "--judge",
    metavar="KIND:MODEL",
    multiple=True,
    callback=lambda _context, _option, judges: judges or None,
    help=f"{JUDGE_FORMS}. Repeat it for a panel of models.  [default: hf:{DEFAULT_MODEL}]",
)
panel_options = together(
    judge_option,
    click.option("--preset", type=click.Choice(list(PRESETS)), help="One of the study's set-ups."),
    click.option(
        "--procedure",
        metavar="glosses|study",
        help=f"How readers come to differ.  [default: {DEFAULTS.procedure}]",
    ),
    click.option("--probes", type=click.Path(), help="Your conversations, as a JSONL probe set."),
    click.option(
        "--strategies",
        metavar="A,B,...|all",
        help=f"The panel's readers.  [default: {', '.join(DEFAULTS.strategies)}]",
    ),
)
measuring_options = together(
    panel_options,
    click.option(
        "--threshold", type=float, metavar="BITS", help="From 0 to 1.  [default: calibrated]"
    ),
    count_option("--seed", f"Chooses the sample.  [default: {DEFAULTS.seed}]"),
    count_option(
        "--min-probes", f"Everyday probes in the first round.  [default: {DEFAULTS.min_probes}]"
    ),
    count_option("--max-probes", f"The most that a rule gets.  [default: {DEFAULTS.max_probes}]"),
    click.option(
        "--boundary/--no-boundary",
        default=None,
        help="Also score on probes written near each rule's boundary.  [default: on]",
    ),
)
# These say how judges are reached. They are never settings, which anyone can edit.
access_options = together(
    click.option(
        "--base-url",
        metavar="[JUDGE=]URL",
        multiple=True,
        callback=lambda _context, _option, urls: urls or None,
        help="The server of every judge, or of one. Repeatable.  [env var: CONSTLINT_BASE_URL]",
    ),
    count_option(
        "--concurrency", f"Requests at once to a server.  [default: {Access.concurrency}]"
    ),
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"For one request.  [default: {Access.timeout:.0f}]",
    ),
    click.option(
        "--extra-body", metavar="JSON", help="Fields to add to each request. A null leaves one out."
    ),
    click.option("--engine-args", metavar="JSON", help="Arguments for a vllm: judge's engine."),
    click.option(
        "--device",
        metavar="cpu|cuda|mps",
        help="For an hf: judge.  [default: a GPU if there is one]",
    ),
    click.option(
        "--precision",
        metavar="int8|int7|bfloat16|float32",
        help="For an hf: judge.  [default: the fastest that the device has]",
    ),
    count_option("--max-tokens", "Stop with exit code 2 once the judges have used this many."),
    click.option(
        "--cache-dir",
        type=click.Path(),
        metavar="FOLDER",
        help="Where the judge's answers are kept.  "
        "[env var: CONSTLINT_CACHE_DIR; default: your cache folder]",
    ),
)
