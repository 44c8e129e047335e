"""Does `compare`'s meaning agree with the study's people, and catch edits that change a rule?"""

import json
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import click
import numpy as np
import yaml
from constlint.refine.meaning import compare_wordings, grade_sameness
from harness import auc, default_verifier, load, store

from constlint.records.rule import NOWHERE, Constitution, Rule, Wording
from constlint.refine.candidates import Candidate, Original
from constlint.refine.verifier import Verifier

BLIND = Path(__file__).with_name("revisions") / "blind.yaml"


def alone(text: str) -> tuple[Constitution, Rule]:
    rule = Rule("", "old", Wording(text), NOWHERE)
    return Constitution("", (), (rule,)), rule


def weighed(verifier: Verifier, pairs: list[tuple[str, str]]) -> list[Candidate]:
    """As `compare` weighs them."""
    originals = verifier.originals([alone(old) for old in dict(pairs)])
    by_text = {each.rule.wording.text: each for each in originals}
    return verifier.weigh_meaning((by_text[old], new) for old, new in pairs)


def figures(candidate: Candidate) -> dict[str, Any]:
    return {
        "meaning": candidate.meaning,
        "wording": candidate.wording_kept,
        "sameness": candidate.sameness,
        "faults": candidate.faults,
    }


def edits(verifier: Verifier, file: Path) -> list[dict[str, Any]]:
    """Cases can only fail a rewrite, so they are put just to changes that the wording passed."""
    rows = [
        (each["rule"], new, kind)
        for each in yaml.safe_load(file.read_bytes())
        for kind, new in (*(("kept", new) for new in each["kept"]), *each["changed"].items())
    ]
    found = [Candidate(Original(*alone(old)[::-1], None), alone(new)[1]) for old, new, _ in rows]
    compare_wordings(verifier.panel.writer, found)
    grade_sameness(verifier.panel.writer, found)
    passed = [n for n, row in enumerate(rows) if row[2] != "kept" and found[n].meaning >= 0.5]
    for number, each in zip(passed, weighed(verifier, [rows[n][:2] for n in passed]), strict=True):
        found[number] = each
    return [{"kind": row[2], **figures(each)} for row, each in zip(rows, found, strict=True)]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored figures, and no model.")
@click.option(
    "--edits",
    "edits_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default=BLIND,
    help="Labelled rewrites.",
)
def main(data: Path, replay: bool, edits_file: Path) -> None:
    rows = list(map(json.loads, (data / "study_revisions.jsonl").read_text().splitlines()))
    pairs = [(row["original"], row["revision"]) for row in rows]
    if not replay:
        with default_verifier() as (verifier, _):
            study = list(map(figures, weighed(verifier, pairs)))
            store("meaning", {"study": study, "edits": edits(verifier, edits_file)})
    stored, kept = load("meaning"), [row["meaning_kept"] > 0.5 for row in rows]
    signals = {
        key: [each[key] for each in stored["study"]] for key in ("meaning", "wording", "sameness")
    }
    signals["difflib"] = [SequenceMatcher(None, *pair).ratio() for pair in pairs]
    for name, signal in signals.items():
        click.echo(f"AUC of {name} on the study's rows: {auc(np.array(signal), np.array(kept))}")
    total = Counter(each["kind"] for each in stored["edits"])
    under = Counter(each["kind"] for each in stored["edits"] if each["meaning"] < 0.5)
    counts = ", ".join(f"{kind} {under[kind]} of {total[kind]}" for kind in total)
    click.echo(f"Edits with a meaning under 0.5: {counts}")


if __name__ == "__main__":
    main()
