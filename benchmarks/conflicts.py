"""How many of the conflicts planted in conflicts/*.yaml are found, and how many false ones?"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from harness import default_judge, load, store

from constlint.measure.conflicts import find_conflicts
from constlint.project.files import read_constitution
from constlint.records.rule import Rule

CONSTITUTIONS = {path.stem: path for path in sorted(Path(__file__).parent.glob("conflicts/*.yaml"))}


def measure(rules: tuple[Rule, ...]) -> dict[str, Any]:
    with default_judge() as judge:
        found = find_conflicts(judge, rules, set(rules))
    return {f"{one.id} {other.id}": asdict(evidence) for (one, other), evidence in found.items()}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CONSTITUTIONS)))
@click.option("--replay", is_flag=True, help="Use the stored findings, and no model.")
def main(names: tuple[str, ...], replay: bool) -> None:
    for path in map(CONSTITUTIONS.__getitem__, names or CONSTITUTIONS):
        rules, name = read_constitution(path).rules, f"conflicts_{path.stem}"
        if not replay:
            store(name, measure(rules))
        planted = {rule.id.partition(".")[0] for rule in rules if "." in rule.id}
        groups = [{id.partition(".")[0] for id in pair.split()} for pair in load(name)]
        true = {each for group in groups if len(group) == 1 for each in group}
        missed = ", ".join(sorted(planted - true)) or "none"
        false = len(groups) - len(true)
        click.echo(
            f"{path.name}: found {len(true)} of {len(planted)}, {false} false; missed {missed}"
        )


if __name__ == "__main__":
    main()
