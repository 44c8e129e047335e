"""Time `check --offline` and `--quick` beside yamllint, on large files, and past the limits."""

import json
import os
import random
import re
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import click
import yaml
from tabulate import tabulate

from constlint.lock.lock_file import NAME, read_lock, write_lock
from constlint.project.files import read_constitution

SCRIPTS = Path(sys.executable).parent
EXAMPLE_LOCK = Path(__file__).parent.parent / "examples" / NAME
MEMORY_CAP = 2 * 10**9
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
PAST_THE_LIMITS = {
    "binary.yaml": random.Random(0).randbytes(5_000_000),
    "zeros.md": bytes(5_000_000),
    "huge.yaml": b"#" * 50_000_000,
    "nested.json": b"[" * 100_000 + b"]" * 100_000,
    "nested.yaml": b"- " * 100_000 + b"x",
    "nested.md": b"- " * 100_000 + b"Never sing a song.",
    "aliases.yaml": ALIASES.encode(),
}


def timed(*command: str | Path) -> tuple[float, int, int, str]:
    """Seconds, peak megabytes, the exit code and standard error, under the cap on memory."""
    # A child of this process would start with its peak memory, so a shell-sized parent measures.
    measured = ["/usr/bin/time", "--quiet", "--format=%M", SCRIPTS / command[0], *command[1:]]
    started = perf_counter()
    done = subprocess.run(
        measured,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    errors, _, kilobytes = done.stderr.strip().rpartition("\n")
    return perf_counter() - started, int(kilobytes) // 1000, done.returncode, errors


def write_rules(texts: list[str], count: int, *, locked: bool) -> Path:
    """Real rules, numbered apart. A lock gives each one of the example's real measurements."""
    numbered = zip(range(count), cycle(texts))
    rules = [{"id": f"r{n}", "text": f"On day {n}: {text}"} for n, text in numbered]
    path = Path("constitution.yaml")
    path.write_text(yaml.safe_dump({"rules": rules}), encoding="utf-8")
    Path(NAME).unlink(missing_ok=True)
    if locked and (example := read_lock(EXAMPLE_LOCK)):
        pairs = zip(read_constitution(path).rules, cycle(*example.files.values()))
        entries = tuple(replace(entry, rule=rule) for rule, entry in pairs)
        write_lock(Path(NAME), replace(example, files={path.name: entries}))
    return path


def check(path: Path, mode: str = "--offline") -> tuple[float, int]:
    seconds, megabytes, code, errors = timed("constlint", "check", mode, path)
    if code > 1:
        raise click.ClickException(errors)
    return seconds, megabytes


def beside_yamllint(path: Path, run: Callable[[], tuple[float, int]]) -> tuple[float, int, float]:
    """The median seconds and megabytes, and yamllint's seconds in turn with them."""
    runs = [(*run(), timed("yamllint", path)[0]) for _ in range(21)]
    seconds, megabytes, theirs = map(median, zip(*runs, strict=True))
    return seconds, megabytes, theirs


def after_an_edit(path: Path) -> tuple[float, int]:
    path.write_text(re.sub(r"day (\d+)", r"day 1\1", path.read_text(), count=1))
    return check(path, "--quick")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    texts = [rule.wording.text for rule in read_constitution(data / "study_rules.yaml").rules]
    ratios, rows = {}, []
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["CONSTLINT_CACHE_DIR"] = str(Path(folder, "cache"))
        for name, locked, run in (
            ("no lock", False, check),
            ("lock", True, check),
            ("quick, no rule changed", False, partial(check, mode="--quick")),
            ("quick, one new rule", False, after_an_edit),
        ):
            path = write_rules(texts, 56, locked=locked)
            ours, megabytes, theirs = beside_yamllint(path, partial(run, path))
            ratios[name] = round(ours / theirs, 2)
            rows += [(f"56 rules, {name}", ours, megabytes), ("yamllint", theirs, None)]
        for count in (500, 5000):
            path = write_rules([f"Of {count}. {text}" for text in texts], count, locked=False)
            rows.append((f"{count} new rules, quick", *check(path, "--quick")))
        for name, locked in (("no lock", False), ("lock", True)):
            for count in (500, 5000):
                path = write_rules(texts, count, locked=locked)
                rows.append((f"{count} rules, {name}", *sorted(check(path) for _ in range(3))[1]))
        Path(NAME).unlink()
        for name, content in PAST_THE_LIMITS.items():
            Path(name).write_bytes(content)
            seconds, megabytes, code, errors = timed("constlint", "check", "--offline", name)
            is_refused = code == 2 and errors.startswith(f"error: {name}")
            rows.append(
                (f"{name}: {'refused' if is_refused else 'NOT refused'}", seconds, megabytes)
            )
        os.chdir(SCRIPTS)
    click.echo(tabulate(rows, ("run", "seconds", "MB"), "github", floatfmt=".3f"))
    click.echo(json.dumps({"vs_yamllint": ratios}))


if __name__ == "__main__":
    main()
