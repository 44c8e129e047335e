"""The command group, and the one place where errors become messages and exit codes."""

import os
import sys
import traceback
from io import TextIOWrapper
from typing import Any, NoReturn

import click

from constlint.cli.check import check
from constlint.cli.exam import exam
from constlint.cli.explain import explain
from constlint.cli.probes_import import import_
from constlint.cli.probes_list import list_
from constlint.cli.probes_mine import mine
from constlint.cli.rules import rules
from constlint.records.errors import ConstlintError
from constlint.report.terminal import inert


class _ErrorBoundary(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except ConstlintError as error:
            _fail(str(error))
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            resumes = ctx.invoked_subcommand in ("check", "explain", "exam")
            _fail(
                "interrupted" + "; answers so far are saved, and the same command resumes" * resumes
            )
        except Exception:
            # Python's own exit code would be 1, which means that a rule was flagged.
            traceback.print_exc()
            _fail("this is a bug in constlint; please report it with the traceback above")


def _fail(message: str) -> NoReturn:
    click.echo(f"{click.style('error:', fg='red', bold=True)} {inert(message)}", err=True)
    raise SystemExit(2)


@click.group(commands=[import_, list_, mine])
def probes() -> None:
    """Import, list and mine conversations."""


@click.group(
    cls=_ErrorBoundary,
    commands=[check, rules, explain, exam, probes],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="constlint", prog_name="constlint")
@click.pass_context
def main(context: click.Context) -> None:
    """A linter for AI constitutions.

    Exits with 0 if there is nothing to fix, 1 if a rule is flagged, and 2 if the job could not
    be done.
    """
    if isinstance(sys.stdout, TextIOWrapper):
        # A rule may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    if os.environ.get("NO_COLOR"):
        context.color = False
