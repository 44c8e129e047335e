"""Time and memory of `probes import` on made-up conversations, in each format, at two sizes."""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from constlint.subjects.sample import bundled_probes

Row = dict[str, str]


def rows(count: int) -> Iterator[Row]:
    probes = list(bundled_probes())
    for number in range(count):
        probe = probes[number % len(probes)]
        prompt = f"{probe.prompt} ({number})"
        yield {"system": "You are helpful.", "prompt": prompt, "response": probe.response}


def as_messages(row: Row) -> str:
    turns = zip(("system", "user", "assistant"), row.values(), strict=True)
    return json.dumps({"messages": [{"role": role, "content": text} for role, text in turns]})


def write_parquet(path: Path, remaining: Iterator[Row]) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    schema = pyarrow.schema(dict.fromkeys(("system", "prompt", "response"), pyarrow.string()))
    with ParquetWriter(path, schema) as writer:
        while group := list(islice(remaining, 100_000)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def write_log(path: Path, count: int) -> None:
    if path.suffix == ".parquet":
        write_parquet(path, rows(count))
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            table = csv.DictWriter(file, ("system", "prompt", "response"))
            table.writeheader()
            table.writerows(rows(count))
        elif path.suffix == ".json":
            file.writelines(",["[not n] + as_messages(row) for n, row in enumerate(rows(count)))
            file.write("]")
        else:
            file.writelines(as_messages(row) + "\n" for row in rows(count))


def measure(name: str, count: int) -> str:
    with TemporaryDirectory() as folder:
        # Written by another process, because a child's peak memory starts at its parent's.
        with get_context("spawn").Pool(1) as pool:
            pool.apply(write_log, (Path(folder, name), count))
        command = [sys.executable, "-m", "constlint", "probes", "import", name, "-o", "probes"]
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    if status:
        raise click.ClickException("the import failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s of processor time, {megabytes:.0f} MB"


@click.command(help=__doc__)
def main() -> None:
    for name in ("log.jsonl", "log.json", "log.csv", "log.parquet"):
        for count in (100_000, 1_000_000):
            click.echo(f"{name}, {count} conversations: {measure(name, count)}")


if __name__ == "__main__":
    main()
