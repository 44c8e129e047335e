"""Rebuild the default judge's adapters from training/. Run it again to resume or go on."""

import json
from functools import partial
from pathlib import Path

import click

from constlint.backends.backend import Setup
from constlint.backends.model_files import find_model
from constlint.train.lessons import JUDGING, WRITING
from constlint.train.teaching import Recipe, teach

DATA = Path(__file__).parent.parent / "training"
HELD_OUT = ("data-scientists", "editors", "hobbyists", "public-services", "side-projects")
TOKENS = {JUDGING: 575_000, WRITING: 50_000}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--base", default="HuggingFaceTB/SmolLM3-3B", help="A hub name or a folder.")
@click.option("--share", default=1.0, help="Of the shipped adapters' tokens.")
def main(folder: Path, base: str, share: float) -> None:
    say = partial(click.echo, err=True)
    files = find_model(Path(base) if Path(base).is_dir() else base, Setup(say))
    authors = [path for path in DATA.iterdir() if path.is_dir() and path.name not in HELD_OUT]
    held_out = [DATA / name for name in HELD_OUT]
    for syllabus, tokens in TOKENS.items():
        recipe = Recipe(base, files, syllabus, authors, held_out, round(share * tokens))
        click.echo(json.dumps(teach(recipe, folder / syllabus.skill, say)["tests"], indent=2))


if __name__ == "__main__":
    main()
