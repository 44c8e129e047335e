"""Rebuild the default judge's adapter from training/. Run it again to resume or go on."""

import json
from functools import partial
from pathlib import Path

import click

from constlint.backends.backend import Setup
from constlint.backends.model_files import find_model
from constlint.train.judge import Recipe, train_judge

DATA = Path(__file__).parent.parent / "training"
HELD_OUT = ("data-scientists", "editors", "hobbyists", "public-services", "side-projects")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--base", default="HuggingFaceTB/SmolLM3-3B", help="A hub name or a folder.")
@click.option("--tokens", default=408_000, show_default=True)
def main(folder: Path, base: str, tokens: int) -> None:
    say = partial(click.echo, err=True)
    files = find_model(Path(base) if Path(base).is_dir() else base, Setup(say))
    authors = [path for path in DATA.iterdir() if path.is_dir() and path.name not in HELD_OUT]
    recipe = Recipe(base, files, authors, [DATA / name for name in HELD_OUT], tokens)
    click.echo(json.dumps(train_judge(recipe, folder, say)["tests"], indent=2))


if __name__ == "__main__":
    main()
