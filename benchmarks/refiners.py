"""Does the shipped adapter beat its untrained base, and the prompted refiner, on unseen rules?"""

from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import click
from constlint.refine.hard_probes import hard_probes
from fixes import STUDY_IDS
from harness import default_verifier, load, store, study_rules
from tabulate import tabulate

from constlint.refine.effort import EFFORTS
from constlint.refine.proposing import as_rule
from constlint.refine.search import Refiner, propose
from constlint.train.reward import rewards
from constlint.workflows.fix import adapter_named

SAMPLES = range(3)  # the same seeds for each refiner


def measure(data: Path) -> dict[str, Any]:
    constitution, effort = study_rules(data, STUDY_IDS), EFFORTS["small"]
    with default_verifier() as (verifier, panels):
        originals = verifier.originals([(constitution, rule) for rule in constitution.rules])
        hard = dict(zip(originals, hard_probes(verifier, originals, effort), strict=True))
        refiners = {
            "trained": panels.open_refiner(verifier.settings, adapter_named("trained"), None),
            "untrained": Refiner(verifier.panel.writer, sees_probes=False),
            "prompted": Refiner(verifier.panel.writer, sees_probes=True),
        }
        answers = [
            (name, each, answer)
            for name, refiner in refiners.items()
            for each in originals
            for answer in propose(verifier, refiner, each, hard[each].train, SAMPLES, effort)
        ]
        dev = {each: own.dev for each, own in hard.items()}
        earned = rewards(verifier, [each[1:] for each in answers], dev)
    results: dict[str, Any] = {name: [] for name in refiners}
    for (name, each, answer), reward in zip(answers, earned, strict=True):
        text = as_rule(answer, each.rule)
        results[name].append({"rule": each.rule.id, "text": text, "reward": reward})
    return results


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored rewards, and no model.")
def main(data: Path, replay: bool) -> None:
    if not replay:
        store("refiners", measure(data))
    rows = []
    for name, samples in load("refiners").items():
        earned = [each["reward"] for each in samples]
        passed = f"{sum(map(bool, earned))} of {len(earned)}"
        rows.append((name, fmean(earned), stdev(earned) / len(earned) ** 0.5, passed))
    headers = ("refiner", "mean reward", "standard error", "pass the guard")
    click.echo(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
