"""How much of the twelve strategies' disagreement does the default panel capture?"""

from itertools import combinations

import click
import numpy as np
from harness import default_judge, load, store
from tabulate import tabulate

from constlint.cli.progress import ProgressLine
from constlint.cli.settings import DEFAULTS
from constlint.measure.procedure import draw_sample
from constlint.measure.sampling import Panel
from constlint.panel import calibration, statistics
from constlint.panel.strategies import STRATEGIES
from constlint.records.rule import Wording

PROBES = 6


def measure() -> dict[str, object]:
    with ProgressLine() as progress:
        panel = Panel(default_judge(progress), tuple(STRATEGIES), draw_sample(DEFAULTS))
        tallies = panel.open_tallies(map(Wording, calibration.VAGUE_RULES))
        panel.fill(list(tallies.values()), PROBES)
    return {wording.text: tally.margins for wording, tally in tallies.items()}


@click.command(help=__doc__)
@click.option("--replay", is_flag=True, help="Use the stored margins, and no model.")
def main(replay: bool) -> None:
    if not replay:
        store("strategies", measure())
    margins = np.concatenate(list(load("strategies").values()))

    def figures(panel: tuple[str, ...]) -> tuple[float, int]:
        chosen = margins[:, [list(STRATEGIES).index(strategy) for strategy in panel]]
        splits = (chosen > 0).any(axis=1) & (chosen <= 0).any(axis=1)
        return float(statistics.disagreements(chosen).mean()), int(splits.sum())

    best = max(combinations(STRATEGIES, len(DEFAULTS.strategies)), key=figures)
    panels = {"all": tuple(STRATEGIES), "default": DEFAULTS.strategies, ", ".join(best): best}
    rows = [(name, *figures(panel)) for name, panel in panels.items()]
    headers = ("panel", "bits between strategies", f"split votes in {len(margins)}")
    click.echo(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
