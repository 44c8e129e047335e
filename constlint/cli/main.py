"""The command group, and the one place where errors become messages and exit codes."""

import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any, NoReturn

import click

from constlint.records.errors import ConstlintError, OptionError
from constlint.report.terminal import inert

_NAMES = [
    "check",
    "lock",
    "baseline",
    "fix",
    "compare",
    "train",
    "init",
    "review",
    "rules",
    "explain",
    "exam",
    "probes",
    "server",
]
_RESUMING = ("check", "lock", "fix", "compare", "train", "explain", "exam")


class _Commands(click.Group):
    """A command's module is imported only if it runs, which keeps the hook's start short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # click suggests a command from those that it holds.
        for name in [cmd_name] if cmd_name in _NAMES else _NAMES:
            self.add_command(getattr(import_module(f"constlint.cli.{name}"), name))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except OptionError as error:
            _fail(f"--{error.name.replace('_', '-')}: {error.cause}")
        except ConstlintError as error:
            _fail(str(error))
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            saved = "; answers so far are saved, and the same command resumes"
            _fail("interrupted" + (saved if ctx.invoked_subcommand in _RESUMING else ""))
        except Exception:
            # Python's own exit code would be 1, which means that a rule was flagged.
            sys.excepthook(*sys.exc_info())
            _fail("this is a bug in constlint; please report it with the traceback above")


def _fail(message: str) -> NoReturn:
    click.echo(f"{click.style('error:', fg='red', bold=True)} {inert(message)}", err=True)
    raise SystemExit(2)


@click.group(
    cls=_Commands,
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
