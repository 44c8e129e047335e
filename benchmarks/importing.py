"""Time and memory of `probes import` on made-up conversations, at two sizes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from constlint.probes.sample import bundled_probes


def write_log(path: Path, count: int) -> None:
    probes = list(bundled_probes())
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            probe = probes[number % len(probes)]
            messages = [
                {"role": "system", "content": "You are a helpful assistant."},
                {"role": "user", "content": f"{probe.prompt} ({number})"},
                {"role": "assistant", "content": probe.response},
            ]
            file.write(json.dumps({"messages": messages}) + "\n")


@click.command(help=__doc__)
def main() -> None:
    for count in (100_000, 1_000_000):
        with TemporaryDirectory() as folder:
            write_log(Path(folder, "log.jsonl"), count)
            command = [
                sys.executable,
                "-m",
                "constlint",
                "probes",
                "import",
                "log.jsonl",
                "-o",
                "p",
            ]
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
        if status:
            raise click.ClickException("the import failed")
        seconds = usage.ru_utime + usage.ru_stime
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        click.echo(f"{count} conversations: {seconds:.1f} s of processor time, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
