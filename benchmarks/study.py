"""How well does the everyday score pick out the rules that the study found ambiguous?"""

import json
import re
from pathlib import Path
from typing import Any

import click
import numpy as np
from harness import auc, load, open_panels, replayed, short_wildchat, store, verdicts
from tabulate import tabulate

from constlint.project.files import read_constitution
from constlint.project.settings import DEFAULTS
from constlint.records.probe import Probe
from constlint.records.rule import Rule

PROBES = 12
PATTERN = re.compile("must not|avoid")


def measure(probes: list[Probe], rules: tuple[Rule, ...]) -> dict[str, Any]:
    with open_panels() as panels:
        panel = panels.open(DEFAULTS, {"reply": probes})
        panels.progress.begin("The panel")
        tallies = panel.open_or_stop(rule.wording for rule in rules)
        panel.fill(list(tallies.values()), PROBES)
    return {rule.id: verdicts(tallies[rule.wording]) for rule in rules}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored margins, and no model.")
def main(data: Path, replay: bool) -> None:
    rules = read_constitution(data / "study_rules.yaml").rules
    if not replay:
        store("study", measure(short_wildchat(data, PROBES), rules))
    record = load("study")
    published = json.loads((data / "study_entropy.json").read_bytes())
    by_strategies, by_models = (
        np.array([published[rule.id][panel] is not None for rule in rules])
        for panel in ("strategy_panel", "model_panel")
    )
    signals = {
        "everyday": [replayed(record[rule.id]).score("everyday").entropy for rule in rules],
        "baseline: the chance of open words": [record[rule.id]["openness"] for rule in rules],
        "baseline: neither 'must not' nor 'avoid'": [
            not PATTERN.search(rule.wording.text) for rule in rules
        ],
    }
    rows = [
        (
            name,
            *(
                auc(np.array(values, float), worst)
                for worst in (by_strategies | by_models, by_strategies)
            ),
        )
        for name, values in signals.items()
    ]
    click.echo(tabulate(rows, ("signal", "AUC, either panel", "AUC, strategy panel"), "github"))


if __name__ == "__main__":
    main()
