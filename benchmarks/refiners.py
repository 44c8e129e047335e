"""What reward does each refiner earn on rules by the authors that training held out?"""

import json
import random
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import click
from harness import TRAINING, alone, default_verifier, held_out, load, store
from tabulate import tabulate

from constlint.backends.embedded.adapter import Adapter
from constlint.backends.embedded.tuning import shipped_tuning
from constlint.refine.candidates import SIDES
from constlint.refine.proposing import option
from constlint.refine.shipped import shipped_refiner
from constlint.train.reward import rewards

RULES = 40


def measure(supervised: Path | None) -> dict[str, Any]:
    """Each refiner's likeliest answer, for the strict and the lenient gloss by turns."""
    files = (TRAINING / author / "glosses.jsonl" for author in held_out())
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    chosen = random.Random(0).sample(rows, RULES)
    adapters = {"trained": shipped_refiner(), "untrained": shipped_tuning().adapters["writing"]}
    if supervised:
        adapters["supervised"] = Adapter.of(supervised, shipped_refiner().base)
    with default_verifier() as (verifier, panels):
        originals = verifier.originals([alone(row["rule"], row["subject"]) for row in chosen])
        asked = [
            (own, SIDES[number % 2], option(own.rule.wording, gloss.definitions[number % 2]))
            for number, own in enumerate(originals)
            if (gloss := own.blank.readings.gloss)
        ]
        bare = verifier.panel.writer
        refiners = {name: panels.judges.adapted(bare, own) for name, own in adapters.items()}
        results = {}
        for name, refiner in (refiners | {"prompted": bare}).items():
            lines = refiner.generate((prompt for *_, prompt in asked), len(asked))
            answers = [
                (*own[:2], line if isinstance(line, str) else None)
                for own, line in zip(asked, lines, strict=True)
            ]
            results[name] = list(
                zip((line for *_, line in answers), rewards(verifier, answers), strict=True)
            )
    return results


def mean_and_error(figures: list[float]) -> str:
    return f"{fmean(figures):.2f} ± {stdev(figures) / len(figures) ** 0.5:.2f}"


@click.command(help=__doc__)
@click.option("--replay", is_flag=True, help="Use the stored rewards, and no model.")
@click.option(
    "--supervised", type=click.Path(exists=True, path_type=Path), help="The start of GRPO."
)
def main(replay: bool, supervised: Path | None) -> None:
    if not replay:
        store("refiners", measure(supervised))
    earned = {name: [reward for _, reward in own] for name, own in load("refiners").items()}
    rows = [
        (
            name,
            mean_and_error(own),
            mean_and_error(
                [ours - theirs for ours, theirs in zip(earned["trained"], own, strict=True)]
            ),
            f"{sum(map(bool, own))} of {len(own)}",
        )
        for name, own in earned.items()
    ]
    click.echo(
        tabulate(rows, ("refiner", "reward", "lead of the trained", "pass the guard"), "github")
    )


if __name__ == "__main__":
    main()
