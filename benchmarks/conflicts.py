"""How many of the conflicts planted in conflicts.yaml are found, and how many false ones?"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from harness import default_judge, load, store

from constlint.cli.progress import ProgressLine
from constlint.constitution.reader import read_constitution
from constlint.measure.conflicts import find_conflicts
from constlint.panel.interpreters import interpret, restate
from constlint.panel.strategies import VERBATIM

RULES = read_constitution(Path(__file__).with_name("conflicts.yaml")).rules


def measure() -> dict[str, Any]:
    with ProgressLine() as progress:
        judge = default_judge(progress)
        readings = interpret(judge, restate(judge, (rule.wording for rule in RULES)), [VERBATIM])
        found = find_conflicts(judge, [r for r in RULES if r.wording in readings], readings)
    return {f"{one.id} {other.id}": asdict(evidence) for (one, other), evidence in found.items()}


@click.command(help=__doc__)
@click.option("--replay", is_flag=True, help="Use the stored findings, and no model.")
def main(replay: bool) -> None:
    if not replay:
        store("conflicts", measure())
    planted = {rule.id.partition(".")[0] for rule in RULES if "." in rule.id}
    groups = [{id.partition(".")[0] for id in pair.split()} for pair in load("conflicts")]
    true = {name for group in groups if len(group) == 1 for name in group}
    click.echo(f"Found {len(true)} of {len(planted)}, and {len(groups) - len(true)} false.")
    click.echo(f"Missed: {', '.join(sorted(planted - true)) or 'none'}.")


if __name__ == "__main__":
    main()
