"""What does `check --quick` say of rules that are known to be vague or crisp?

SET is `development`, from the authors that training held out, or `real`, from DATA.
"""

import json
from pathlib import Path

import click
import numpy as np
from harness import auc, labelled
from tabulate import tabulate

import constlint
from constlint.checks.vague import masked
from constlint.encoder.estimates import Encoder
from constlint.project.options import take_access


@click.command(help=__doc__)
@click.argument("name", metavar="SET", type=click.Choice(["development", "real"]))
@click.argument("data", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(name: str, data: Path) -> None:
    rows = dict(labelled(name, data))
    is_vague = np.array(list(rows.values()))
    document = constlint.Document(json.dumps({"rules": list(rows)}), "rules.json")
    table = []
    for mode in ("offline", "quick"):
        result = constlint.check(document, no_baseline=True, **{mode: True})
        failing = {finding.rule for finding in result.findings if finding.severity != "note"}
        fails = np.array([measured.rule in failing for measured in result.rules])
        table.append(
            (mode, *(f"{fails[kind].sum()} of {kind.sum()}" for kind in (is_vague, ~is_vague)))
        )
    click.echo(tabulate(table, ("mode", "vague rules that fail", "crisp ones"), "github"))
    texts = [masked(measured.rule.wording) for measured in result.rules]
    estimates = Encoder(take_access({}), click.echo).estimate(texts, download=True)
    click.echo(f"AUC: {auc(np.array([estimates[text].chance for text in texts]), is_vague)}")


if __name__ == "__main__":
    main()
