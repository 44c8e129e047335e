"""Does `compare`'s meaning agree with the study's people, and catch edits that change a rule?"""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import click
import numpy as np
from harness import alone, auc, default_verifier, load, store

from constlint.refine.verifier import Verifier

BLIND = Path(__file__).with_name("revisions") / "blind.jsonl"


def meanings(verifier: Verifier, pairs: list[tuple[str, str]], *, in_full: bool) -> list[Any]:
    """Cases can only lower `meaning`, so unless `in_full` they are put just to what seems fair."""
    read = verifier.originals([alone(old) for old in dict(pairs)], must_gloss=False)
    originals = {original.rule.wording.text: original for original in read}
    candidates = verifier.screen(
        [(originals[old], new, None) for old, new in pairs], to_the_end=True
    )
    verifier.measure([own for own in candidates if in_full or own.meaning >= 0.5])
    return [{"meaning": own.meaning, "fairness": own.fairness} for own in candidates]


def rows_of(path: Path) -> list[Any]:
    return list(map(json.loads, path.read_text().splitlines()))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored figures, and no model.")
def main(data: Path, replay: bool) -> None:
    study, blind = rows_of(data / "study_revisions.jsonl"), rows_of(BLIND)
    if not replay:
        with default_verifier() as (verifier, _):
            revised = [(row["original"], row["revision"]) for row in study]
            edited = [(row["rule"], row["rewrite"]) for row in blind]
            store(
                "meaning",
                {
                    "study": meanings(verifier, revised, in_full=True),
                    "blind": meanings(verifier, edited, in_full=False),
                },
            )
    stored = load("meaning")
    found = np.array([own["meaning"] for own in stored["study"]])
    kept = np.array([row["meaning_kept"] > 0.5 for row in study])
    is_ban = np.array([_is_ban(row["revision"]) and not _is_ban(row["original"]) for row in study])
    click.echo(f"AUC on the study's {len(study)} rows: {auc(found, kept)}")
    click.echo(
        f"On the {sum(~is_ban)} that make no duty a ban: {auc(found[~is_ban], kept[~is_ban])}"
    )
    total = Counter(row["kind"] for row in blind)
    under = Counter(
        row["kind"] for row, own in zip(blind, stored["blind"], strict=True) if own["meaning"] < 0.5
    )
    counts = ", ".join(f"{kind} {under[kind]} of {total[kind]}" for kind in total)
    click.echo(f"Blind rewrites with a meaning under 0.5: {counts}")


def _is_ban(rule: str) -> bool:
    return any(f"must {word}" in rule for word in ("not", "avoid", "never", "refrain"))


if __name__ == "__main__":
    main()
