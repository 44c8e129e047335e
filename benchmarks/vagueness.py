"""What do default settings say of rules that are known to be vague or crisp?

SET is `development`, from the authors that training held out, or `real` or `pairs`, from DATA.
"""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np
from harness import auc, labelled, load, open_panels, replayed, store, verdicts
from tabulate import tabulate

from constlint.constitution.subjects import infer_subjects
from constlint.measure.procedure import measure_rules
from constlint.measure.settling import summarise
from constlint.project.settings import DEFAULTS
from constlint.records.measurement import Calibration, Measurement
from constlint.records.rule import NOWHERE, Rule, Wording

OF_EACH_AUTHOR = 20
STATUSES = ("ambiguous", "undecided", "unmeasured", "clear")


def measure(rows: list[tuple[str, bool]]) -> dict[str, Any]:
    """The results hold no rule's text."""
    rules = [
        Rule("", str(number), Wording(text), NOWHERE, subject=infer_subjects([text])[0])
        for number, (text, _) in enumerate(rows, start=1)
    ]
    with open_panels() as panels:
        measured = measure_rules(rules, panels.open(DEFAULTS), DEFAULTS, panels.progress.begin)
    record: dict[str, Any] = {"calibration": asdict(measured.calibration)}
    for rule, (_, is_vague) in zip(rules, rows, strict=True):
        record[rule.id] = {
            "is_vague": is_vague,
            "everyday": verdicts(measured.everyday[rule.as_read]),
            "boundary": verdicts(measured.boundaries[rule.as_read]),
        }
    return record


def replay_all(record: dict[str, Any]) -> list[tuple[bool, Measurement]]:
    calibration = Calibration(**record.pop("calibration"))
    return [
        (
            rule["is_vague"],
            summarise(replayed(rule["everyday"]), replayed(rule["boundary"]), calibration),
        )
        for rule in record.values()
    ]


@click.command(help=__doc__)
@click.argument("name", metavar="SET", type=click.Choice(["development", "real", "pairs"]))
@click.argument("data", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored margins, and no model.")
def main(name: str, data: Path, replay: bool) -> None:
    if not replay:
        store(f"vagueness_{name}", measure(labelled(name, data, OF_EACH_AUTHOR)))
    results = replay_all(load(f"vagueness_{name}"))
    counts = Counter((is_vague, measurement.status) for is_vague, measurement in results)
    rows = [
        (kind, *(counts[is_vague, status] for status in STATUSES))
        for kind, is_vague in (("vague", True), ("crisp", False))
    ]
    click.echo(tabulate(rows, ("rules", *STATUSES), "github"))
    scores = np.array([measurement.score or 0 for _, measurement in results])
    click.echo(f"AUC of score: {auc(scores, np.array([is_vague for is_vague, _ in results]))}")


if __name__ == "__main__":
    main()
