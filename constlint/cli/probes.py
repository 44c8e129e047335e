"""`constlint probes`"""

import click

from constlint.cli.probes_import import import_
from constlint.cli.probes_list import list_
from constlint.cli.probes_mine import mine


@click.group(commands=[import_, list_, mine])
def probes() -> None:
    """Import, list and mine conversations."""
