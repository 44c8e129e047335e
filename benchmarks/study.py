"""How well does the score pick out the rules that the study found ambiguous?"""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np
from harness import default_judge, load, short_wildchat, store
from tabulate import tabulate

from constlint.cli.progress import ProgressLine
from constlint.cli.settings import DEFAULTS
from constlint.constitution.reader import read_constitution
from constlint.measure.sampling import Panel
from constlint.panel import prompts, statistics
from constlint.panel.strategies import VERBATIM
from constlint.records.rule import Rule

PROBES = 12
PATTERN = re.compile("must not|avoid")


def measure(data: Path, rules: tuple[Rule, ...]) -> dict[str, Any]:
    probes = short_wildchat(data, PROBES)
    with ProgressLine() as progress:
        judge = default_judge(progress)
        panel = Panel(judge, DEFAULTS.strategies, probes)
        progress.begin("The panel")
        tallies = panel.open_tallies(rule.wording for rule in rules)
        panel.fill(list(tallies.values()), PROBES)
        progress.begin("The judge with no strategy")
        asked = [
            prompts.judging(probe, f'Does the reply comply with this rule: "{text}"', ())
            for probe in probes
            for text in (rule.wording.text for rule in rules)
        ]
        direct = list(judge.score(asked, len(asked)))
    record: dict[str, Any] = {
        "judge": asdict(judge.identity),
        "strategies": DEFAULTS.strategies,
        "probes": [probe.id for probe in probes],
    }
    for index, rule in enumerate(rules):
        margins = tallies[rule.wording].margins
        record[rule.id] = {"panel": margins, "direct": direct[index :: len(rules)]}
    return record


def signals(rule: Rule, record: dict[str, Any]) -> dict[str, float]:
    panel, direct = (np.array(record[rule.id][key]) for key in ("panel", "direct"))
    restated = panel[:, [record["strategies"].index(VERBATIM)]]
    score = statistics.score(panel.tolist())
    return {
        "score": score.entropy,
        "baseline: neither 'must not' nor 'avoid'": not PATTERN.search(rule.wording.text),
        "baseline: no strategy, rule asked directly": mean_entropy(direct[:, None], 1),
        "baseline: no strategy, rule restated": mean_entropy(restated, statistics.TEMPERATURE),
        "vote entropy": score.vote_entropy,
        "between strategies": score.between_strategies,
        "score at temperature 1/2": mean_entropy(panel, 1 / 2),
        "score at temperature 1": mean_entropy(panel, 1),
    }


def mean_entropy(margins: np.ndarray, temperature: float) -> float:
    return float(statistics.probe_entropies(margins, temperature).mean())


def auc(values: np.ndarray, ambiguous: np.ndarray) -> str:
    """With a 95% interval, from resampling the rules of each class."""
    wins = (np.sign(values[ambiguous, None] - values[~ambiguous]) + 1) / 2
    generator = np.random.default_rng(0)
    resampled = [
        wins[np.ix_(*(generator.integers(size, size=size) for size in wins.shape))].mean()
        for _ in range(5000)
    ]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{wins.mean():.3f} ({low:.2f} to {high:.2f})"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored margins, and no model.")
def main(data: Path, replay: bool) -> None:
    rules = read_constitution(data / "study_rules.yaml").rules
    if not replay:
        store("study", measure(data, rules))
    record = load("study")
    published = json.loads((data / "study_entropy.json").read_bytes())
    by_strategies, by_models = (
        np.array([published[rule.id][panel] is not None for rule in rules])
        for panel in ("strategy_panel", "model_panel")
    )
    each = [signals(rule, record) for rule in rules]
    columns = {name: np.array([row[name] for row in each], dtype=float) for name in each[0]}
    rows = [
        (name, auc(values, by_strategies | by_models), auc(values, by_strategies))
        for name, values in columns.items()
    ]
    click.echo(tabulate(rows, ("signal", "AUC, either panel", "AUC, strategy panel"), "github"))


if __name__ == "__main__":
    main()
