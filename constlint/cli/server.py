"""`constlint server`"""

import click

from constlint.backends.backend import require_extra
from constlint.cli import options as flags


@click.command(short_help="Serve findings to an editor, by the Language Server Protocol.")
@click.option("--offline", is_flag=True, help="Run no encoder, as `check --offline` does.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # which some editors add
@flags.encoder_option
def server(offline: bool, encoder: str | None) -> None:
    """Speak the Language Server Protocol on standard input and output.

    An open constitution gets the findings of `check --quick` as it is typed.
    """
    require_extra("the language server", "lsp", "pygls")
    from constlint.lsp.server import serve

    serve(quick=not offline, encoder=encoder)
