"""Rebuild constlint/encoder/vague.onnx, which `check --quick` runs, from training/."""

import json
from functools import partial

import click
from train_judge import DATA, HELD_OUT

from constlint.backends.backend import Setup
from constlint.encoder.estimates import GRAPH
from constlint.encoder.files import find_encoder
from constlint.train.encoder import train_encoder
from constlint.train.lessons import wrote_whole_files


@click.command(help=__doc__)
@click.option("--passes", default=2, show_default=True)
def main(passes: int) -> None:
    say = partial(click.echo, err=True)
    folder = find_encoder(None, Setup(say).cache, say, download=True)
    everyone = [path for path in DATA.iterdir() if path.is_dir() and wrote_whole_files(path)]
    authors = [path for path in everyone if path.name not in HELD_OUT]
    held_out = [path for path in everyone if path.name in HELD_OUT]
    click.echo(json.dumps(train_encoder(folder, authors, held_out, GRAPH, passes, say), indent=1))


if __name__ == "__main__":
    main()
