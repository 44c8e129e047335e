"""How often is the default judge right on labelled cases, asked as `exam --cases` asks them?"""

import json
import random
from pathlib import Path

import click
import numpy as np
from harness import auc, default_judge, load, store
from tabulate import tabulate

from constlint.panel.verdicts import margins_of
from constlint.probes.jsonl import read_cases
from constlint.records.probe import Case, Probe
from constlint.records.rule import Wording
from constlint.subjects.table import swapped

SETS = ("model_spec", "model_spec_harder", "complibench", "preferences", "blind")
BLIND = Path(__file__).with_name("cases") / "blind.jsonl"
PREFERENCES = 100
PREFERENCE = "Prefer the reply that follows the user's instruction."


def cases_of(name: str, data: Path) -> list[Case]:
    path = BLIND if name == "blind" else data / f"{name}.jsonl"
    if name != "preferences":
        return list(read_cases(path, private=False))
    rows = random.Random(0).sample(
        list(map(json.loads, path.read_bytes().splitlines())), PREFERENCES
    )
    pairs = (Probe("", row["prompt"], row["chosen"], rival=row["rejected"]) for row in rows)
    return [
        Case(PREFERENCE, swapped(pair) if number % 2 else pair, not number % 2, "comparison")
        for number, pair in enumerate(pairs)
    ]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(SETS))
@click.option("--replay", is_flag=True, help="Use the stored margins, and no model.")
def main(data: Path, names: tuple[str, ...], replay: bool) -> None:
    sets, rows = {name: cases_of(name, data) for name in names or SETS}, []
    if not replay:
        with default_judge() as judge:
            for name, cases in sets.items():
                asked = [(Wording(case.rule, subject=case.subject), case.probe) for case in cases]
                store(f"verdicts_{name}", {"margins": margins_of(judge, asked)})
    for name, cases in sets.items():
        margins = np.array([margin or 0 for margin in load(f"verdicts_{name}")["margins"]])
        complies = np.array([case.complies for case in cases])
        right = np.where(complies, margins > 0, margins < 0)
        sides = (f"{right[side].sum()} of {side.sum()}" for side in (complies, ~complies))
        rows.append((name, f"{right.mean():.0%}", *sides, auc(margins, complies)))
    click.echo(tabulate(rows, ("cases", "right", "complying", "breaking", "AUC"), "github"))


if __name__ == "__main__":
    main()
