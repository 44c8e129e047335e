"""`constlint check`"""

import sys
from typing import Any

import click

from constlint.cli import options as flags
from constlint.cli.running import run
from constlint.constitution.source import MAX_BYTES
from constlint.records.document import Document
from constlint.report.formats import FORMATS
from constlint.workflows.session import Session


@click.command(
    short_help="Find rules that are loosely drafted, split a panel of readers, or conflict."
)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option("--stdin-filename", metavar="PATH", help="The file that `-` stands in for.")
@click.option("--offline", is_flag=True, help="Run no model: take measurements from the lock.")
@click.option("--quick", is_flag=True, help="As --offline, with a small encoder for vague rules.")
@click.option("--no-panel", is_flag=True, hidden=True)  # the hook's: --offline, unless --quick
@click.option("--locked", is_flag=True, help="Require a lock. Without --judge, implies --offline.")
@click.option("--no-baseline", is_flag=True, help="Also report what the baseline accepts.")
@click.option("--dry-run", is_flag=True, help="Estimate calls, tokens and time, and run nothing.")
@click.option("--hook", is_flag=True, help="Take PATH as well as what a plain `check` covers.")
@flags.measuring_options
@flags.format_option(*FORMATS)
@flags.privacy_option
@flags.encoder_option
@flags.access_options
def check(
    paths: tuple[str, ...], stdin_filename: str | None, dry_run: bool, **options: Any
) -> None:
    """Find rules that are loosely drafted, split a panel of readers, or conflict.

    PATH is a constitution, or a folder to search for files named *constitution*, AGENTS.md and the
    like. The default is the `constitutions` setting, or else the current folder. A PATH of `-`
    is standard input.
    """
    inputs = _with_standard_input(paths, stdin_filename, is_hook=options["hook"])
    options["offline"] |= options.pop("no_panel") and not options["quick"]
    if options["quick"] and options["judge"]:
        raise click.UsageError("--quick runs no judge; leave out one of the two flags")
    if not dry_run:
        run(Session.check, *inputs, options=options)
    del options["no_baseline"]
    is_offline = (options.pop("locked") and not options["judge"]) or options["offline"]
    if options.pop("quick") or is_offline or options["output_format"] not in ("text", "json"):
        raise click.UsageError("--dry-run gives the panel's cost, as text or JSON")
    run(Session.cost, *inputs, options=options)


def _with_standard_input(
    paths: tuple[str, ...], name: str | None, *, is_hook: bool
) -> list[str | Document]:
    if name is not None and paths and "-" not in paths:
        raise click.UsageError("--stdin-filename names standard input, so give - as a PATH")
    if name is None and (is_hook or "-" not in paths):  # a hook's paths are all files
        return list(paths)
    content = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""  # which may be closed
    document = Document(content, "<stdin>" if name is None else name)
    return [document if path == "-" else path for path in paths or ["-"]]
