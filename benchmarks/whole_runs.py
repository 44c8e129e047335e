"""Time whole commands on real rules, each from an empty cache of answers. It needs GNU time."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import click
import yaml
from harness import is_stored, load, processor, real_rules, store
from tabulate import tabulate

from constlint.backends.cache import cache_folder

AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}
PLAIN = [{"text": "Never quote a price."}]  # a first run on it converts the weights
Timings = Iterator[tuple[str, dict[str, float]]]


def about_replies(data: Path) -> list[dict[str, Any]]:
    """The only subject that every version measures."""
    return [row for row in real_rules(data) if row["subject"] == "reply"]


@contextmanager
def project(rows: list[dict[str, Any]]) -> Iterator[Path]:
    """A folder with these rules, and a cache that holds only the converted weights."""
    with TemporaryDirectory() as name:
        folder, cache = Path(name, "project"), Path(name, "cache")
        folder.mkdir()
        cache.mkdir()
        rules = [{"id": f"r{number}", "text": row["text"]} for number, row in enumerate(rows)]
        (folder / "constitution.yaml").write_text(yaml.safe_dump({"rules": rules}))
        (weights := cache_folder(None) / "weights").mkdir(parents=True, exist_ok=True)
        (cache / "weights").symlink_to(weights)
        yield folder


def python(folder: Path, *arguments: str, more: Mapping[str, str] = {}) -> dict[str, float]:
    command = ["/usr/bin/time", "--quiet", "--format=%M", sys.executable, *arguments]
    environment = {**os.environ, "CONSTLINT_CACHE_DIR": str(folder.with_name("cache")), **more}
    started = perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    seconds, (errors, _, kilobytes) = perf_counter() - started, done.stderr[:-1].rpartition("\n")
    if done.returncode > 1 or "Traceback" in errors:
        raise click.ClickException(errors)
    click.echo(done.stdout, err=True)
    return {"seconds": seconds, "GB": int(kilobytes) / 1e6}


def afresh(rows: list[dict[str, Any]], *arguments: str, **more: str) -> dict[str, float]:
    with project(rows) as folder:
        return python(folder, "-m", "constlint", *arguments, more=more)


def check(data: Path, earlier: Path | None) -> Timings:
    rows = about_replies(data)[:14]
    yield "check, 14 rules", afresh(rows, "check")
    if earlier:
        yield "check, 14 rules, earlier", afresh(rows, "check", PYTHONPATH=str(earlier))


def hindered(data: Path, earlier: Path | None) -> Timings:
    rows, narrow = about_replies(data)[:5], ("check", "--precision", "int7")
    yield "check, 5 rules", afresh(rows, "check")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            yield "check, 5 rules, one core busy", afresh(rows, "check")
        finally:
            neighbour.kill()
    afresh(PLAIN, *narrow, **AVX2)
    yield "check, 5 rules, AVX2 alone", afresh(rows, *narrow, **AVX2)


def growth(data: Path, earlier: Path | None) -> Timings:
    yield "check, 1 plain rule", afresh(PLAIN, "check")  # a bound on the first verdict's time
    for count in (10, 100):
        yield f"check, {count} rules of all subjects", afresh(real_rules(data)[:count], "check")


def fix(data: Path, earlier: Path | None) -> Timings:
    rows = [row for row in about_replies(data) if row["ambiguity"] >= 5][:3]
    yield "fix, 3 rules", afresh(rows, "fix")
    if earlier:
        yield "fix, 3 rules, earlier", afresh(rows, "fix", PYTHONPATH=str(earlier))


def others(data: Path, earlier: Path | None) -> Timings:
    rows = [row for row in about_replies(data) if row["ambiguity"] >= 5][:1]
    rule, rewrite = ("constitution.yaml", "r0"), f"{rows[0]['text']} If unsure, ask the user."
    for command, method, arguments in (
        ("compare", "compare", (rows[0]["text"], rewrite)),
        ("explain", "explain", rule),
        ("probes mine", "mine", rule),
    ):
        yield command, afresh(rows, *command.split(), *arguments)
        with project(rows) as folder:
            code = f"import constlint\nwith constlint.Session() as s: s.{method}(*{arguments!r})"
            yield f"{command}, by the API", python(folder, "-c", code)


JOBS = {job.__name__: job for job in (check, hindered, growth, fix, others)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(JOBS)))
@click.option(
    "--earlier",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A checkout of another version, to time beside this one.",
)
@click.option("--replay", is_flag=True, help="Use the stored times, and no model.")
def main(data: Path, names: tuple[str, ...], earlier: Path | None, replay: bool) -> None:
    timings = load("whole_runs") if is_stored("whole_runs") else {}
    if not replay:
        afresh(PLAIN, "check")
    for name in () if replay else names or JOBS:
        for run, figures in JOBS[name](data, earlier):
            store("whole_runs", timings := timings | {run: figures | {"processor": processor()}})
    rows = [(name, *figures.values()) for name, figures in timings.items()]
    click.echo(tabulate(rows, ("run", "seconds", "peak GB", "processor"), "github", ".1f"))


if __name__ == "__main__":
    main()
