"""Does `fix`, with default settings, find rewrites for five of the study's ambiguous rules?"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import click
import yaml
from harness import default_verifier, load, short_wildchat, store, study_rules
from tabulate import tabulate

from constlint.panel import statistics
from constlint.refine.candidates import judged

STUDY_IDS = ("r2", "r4", "r5", "r53", "r1")
PROBE_SETS = ("everyday", "wildchat")


def fixed(data: Path, id: str) -> dict[str, Any]:
    """The command itself, in a file of the five rules. Time it with an empty cache."""
    rules = [{"id": e.id, "text": e.wording.text} for e in study_rules(data, STUDY_IDS).rules]
    with TemporaryDirectory() as folder:
        Path(folder, "constitution.yaml").write_text(yaml.safe_dump({"rules": rules}))
        command = [sys.executable, "-m", "constlint", "fix", "--rule", id, "--format", "json"]
        started = monotonic()
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    fixes = json.loads(done.stdout)["fixes"] or [{"suggestion": None, "rejected": []}]
    found = fixes[0]["suggestion"] or {}
    figures = {key: found[key] for key in found if key not in ("changes", "meaning")}
    return {"seconds": monotonic() - started, **figures, "rejected": fixes[0]["rejected"]}


def margins(data: Path, id: str, text: str) -> dict[str, Any]:
    """Before and after: on the verifier's fresh everyday probes, and on real ones it never saw."""
    constitution = study_rules(data, [id])
    with default_verifier() as (verifier, _):
        (old,) = verifier.originals([(constitution, constitution.rules[0])])
        (new,) = verifier.screen([(old, text)])
        sets = zip(PROBE_SETS, (verifier.fresh(old.rule), short_wildchat(data, 12)), strict=True)
        return {
            name: [e.margins for e in judged(verifier.panel, [(old.blank, own), (new.blank, own)])]
            for name, own in sets
        }


def scores(result: dict[str, Any]) -> list[tuple[float, ...]]:
    """Before and after, by `score` and then on each set of probes."""
    entropies = (map(statistics.probe_entropies, result[name]) for name in PROBE_SETS)
    return [(result["before"], result["after"]), *(tuple(map(fmean, e)) for e in entropies)]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored results, and no model.")
def main(data: Path, replay: bool) -> None:
    results = load("fixes") if replay else {}
    for id in () if replay else STUDY_IDS:
        results[id] = fixed(data, id)
        if "text" in results[id]:
            results[id] |= margins(data, id, results[id]["text"])
        store("fixes", results)
    accepted = {id: scores(each) for id, each in results.items() if "text" in each}
    rows = [
        (
            id,
            each["seconds"] / 60,
            each.get("text"),
            *(f"{a:.2f} to {b:.2f}" for a, b in accepted.get(id, ())),
        )
        for id, each in results.items()
    ]
    click.echo(
        tabulate(
            rows, ("rule", "minutes", "rewrite", "score", *PROBE_SETS), "github", floatfmt=".1f"
        )
    )
    for index, name in enumerate(("score", *PROBE_SETS)):
        fall = sum(1 - own[index][1] / own[index][0] for own in accepted.values()) / len(results)
        click.echo(f"Mean fall in {name}, counting a rule with no rewrite as zero: {fall:.0%}")


if __name__ == "__main__":
    main()
