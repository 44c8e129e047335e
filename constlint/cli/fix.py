"""`constlint fix`"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from constlint.cli import options as flags
from constlint.cli.running import run
from constlint.records.revision import Edit, Fix
from constlint.records.rule import Constitution
from constlint.report import fixes as report
from constlint.report.progress_line import ProgressLine
from constlint.workflows.session import Session


@click.command(short_help="Find verified rewrites of ambiguous rules, and print or apply them.")
@flags.paths_argument
@click.option(
    "--write", is_flag=True, help="Apply the options that are settled, and update the lock."
)
@flags.count_option("--reading", "Take each rule's Nth option, settled or not.")
@click.option("--interactive", is_flag=True, help="Ask which option each rule should take.")
@click.option("--offline", is_flag=True, help="Run no model: take only the lock's options.")
@click.option(
    "--refiner",
    metavar="prompted|trained|FOLDER",
    help="What writes the rewrites. FOLDER is an adapter from `train`.  "
    "[default: trained with the default judge, else prompted]",
)
@flags.refiner_options("The refiner's model.  [default: the first judge, or the adapter's base]")
@flags.count_option("--samples", "Rewrites of each reading in a round.")
@flags.count_option("--rounds", "The most rounds.")
@flags.measuring_options
@flags.format_option()
@flags.privacy_option
@flags.access_options
def fix(paths: tuple[Path, ...], interactive: bool, **options: Any) -> None:
    """Offer a verified rewrite for each reading of each ambiguous rule.

    An option is settled if the rule's intent or examples pick it, and those are printed as a diff.
    PATH is as for `check`. A lock keeps what each search found, and any option of the refiner's
    searches again. It exits with 1 while a flagged rule is left as it was.
    """
    options["store_conversations"] = options["show_conversations"]
    options["write"] |= interactive
    if options["output_format"] != "text":
        if interactive:
            raise click.UsageError("--interactive needs --format text")
        run(Session.fix, *paths, options=options)
    progress = ProgressLine()

    def choose(constitution: Constitution, fixes: Sequence[Fix]) -> Iterator[Fix]:
        progress.clear()
        if interactive:
            yield from map(_as_answered, fixes)
        elif fixes:
            click.echo(report.with_diff(constitution, fixes) + "\n")
            yield from fixes

    run(
        Session.fix,
        *paths,
        options=options | {"choose": choose},
        progress=progress,
        render=lambda result: report.summary(result.fixes, was_writing=result.was_writing),
    )


def _as_answered(fix: Fix) -> Fix:
    click.echo(report.block(fix) + "\n")
    numbers = [str(n) for n, own in enumerate(fix.options, start=1) if isinstance(own.edit, Edit)]
    if not numbers:
        return fix
    try:
        choices = click.Choice([*numbers, "n"], case_sensitive=False)
        answer = click.prompt(
            "Which way should it go? n leaves the rule", "n", type=choices, err=True
        )
    except click.Abort:
        raise KeyboardInterrupt from None
    return fix.choosing(int(answer) if answer in numbers else 0)
