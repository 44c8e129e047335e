"""Rebuild the shipped refiner: lessons from the judge's writing adapter on, and then GRPO.

FOLDER gets `supervised` and `refiner`. Run it again to resume.
"""

import json
import random
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
from safetensors.torch import load_file, save_file
from train_judge import DATA, HELD_OUT

from constlint.backends.backend import Setup
from constlint.backends.embedded.adapter import WEIGHTS, Adapter
from constlint.backends.embedded.tuning import shipped_tuning
from constlint.backends.model_files import find_model
from constlint.project.options import take_access
from constlint.project.settings import DEFAULT_MODEL, DEFAULTS
from constlint.records.progress import Tracker
from constlint.records.rule import NOWHERE, Constitution, Rule, Wording
from constlint.train.lessons import REFINING
from constlint.train.run_folder import RunFolder
from constlint.train.schedule import SCHEDULES
from constlint.train.teaching import Recipe, teach
from constlint.train.training import train_refiner
from constlint.workflows.panels import Panels


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--tokens", default=24_000, show_default=True, help="Of lessons.")
@click.option("--steps", default=24, show_default=True, help="Of GRPO.")
@click.option("--rules", "count", default=32, show_default=True, help="For GRPO.")
def main(folder: Path, tokens: int, steps: int, count: int) -> None:
    say, start = partial(click.echo, err=True), folder / "supervised"
    files = find_model(DEFAULT_MODEL, Setup(say))
    authors = sorted(path for path in DATA.iterdir() if path.is_dir() and path.name not in HELD_OUT)
    if not start.exists():
        shutil.copytree(shipped_tuning().adapters["writing"].folder, start)
    teach(
        Recipe(DEFAULT_MODEL, files, REFINING, authors, [DATA / name for name in HELD_OUT], tokens),
        start,
        say,
    )
    sources = (author / "glosses.jsonl" for author in authors)
    rows = [
        json.loads(line)
        for file in sources
        if file.exists()
        for line in file.read_text().splitlines()
    ]
    rules = [
        Rule("", "rule", Wording(row["rule"]), NOWHERE, subject=row["subject"])
        for row in random.Random(0).sample(rows, count)
    ]
    with Panels(take_access({}), Tracker()) as panels:
        verifier = panels.open_verifier(DEFAULTS)
        read = verifier.originals([(Constitution("", (), (rule,)), rule) for rule in rules])
        train_refiner(
            verifier,
            [original for original in read if original.dividing],
            (DEFAULT_MODEL, files),
            Adapter.of(start, DEFAULT_MODEL),
            replace(SCHEDULES["small"], steps=steps),
            RunFolder(folder / "refiner"),
            say,
        )
    trained = folder / "refiner" / WEIGHTS  # halved, since every install carries it
    save_file({name: weight.bfloat16() for name, weight in load_file(trained).items()}, trained)


if __name__ == "__main__":
    main()
