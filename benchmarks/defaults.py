"""What do default settings say of four of the study's ambiguous rules, and of contrast pairs?"""

from pathlib import Path
from typing import Any

import click
from harness import default_judge, load, store
from tabulate import tabulate

from constlint.cli.progress import ProgressLine
from constlint.cli.settings import DEFAULTS
from constlint.constitution.reader import read_constitution
from constlint.measure.procedure import draw_sample, measure_rules
from constlint.measure.sampling import Panel
from constlint.panel import statistics

STUDY_IDS = ("r1", "r2", "r47", "r53")


def measure(data: Path) -> dict[str, Any]:
    rules = [r for r in read_constitution(data / "study_rules.yaml").rules if r.id in STUDY_IDS]
    rules += read_constitution(data / "contrast_pairs.yaml").rules
    record: dict[str, Any] = {}
    with ProgressLine() as progress:
        panel = Panel(default_judge(progress), DEFAULTS.strategies, draw_sample(DEFAULTS))
        for each in measure_rules(rules, panel, DEFAULTS, progress.begin):
            # Measuring has cached these verdicts, so collecting their margins asks nothing.
            (tally,) = panel.open_tallies([each.rule.wording]).values()
            panel.fill([tally], each.measurement.probes)
            record[each.rule.id] = {"status": each.measurement.status, "margins": tally.margins}
    return record


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored margins, and no model.")
def main(data: Path, replay: bool) -> None:
    if not replay:
        store("defaults", measure(data))
    rows = []
    for id, each in load("defaults").items():
        score = statistics.score(each["margins"])
        figures = (score.entropy, score.low, score.high, score.between_strategies)
        rows.append((id, each["status"], len(each["margins"]), *figures))
    headers = ("rule", "status", "probes", "score", "low", "high", "between")
    click.echo(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
