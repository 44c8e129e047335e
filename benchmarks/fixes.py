"""Does `fix`, with default settings, find options for the vague rules that the panel flags?"""

import json
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import click
from harness import alone, default_verifier, labelled, load, store, study_rules

from constlint.measure.boundary import seek_boundaries
from constlint.measure.procedure import score_rules
from constlint.records.rule import Rule
from constlint.refine.effort import EFFORTS
from constlint.refine.search import search
from constlint.refine.verifier import Verifier

STUDY_IDS = ("r2", "r4", "r5", "r53")
RULES, FRESH_SEED = 20, 500


def fresh_entropies(verifier: Verifier, rules: list[Rule]) -> list[float]:
    """On probes with new seeds, written for each wording's own glosses, however plain it seems."""
    originals = verifier.originals([alone(rule.wording.text, rule.subject) for rule in rules])
    tallies = seek_boundaries(verifier.panel, [own.blank for own in originals], FRESH_SEED)
    return [tally.score("boundary").entropy if tally.judgements else 0 for tally in tallies]


def measure(data: Path, sheet: Path | None) -> dict[str, Any]:
    """Each rule is in a file of its own. The results hold no rule's text."""
    texts = [rule.wording.text for rule in study_rules(data, STUDY_IDS).rules]
    files = [
        alone(text) for text in texts + [text for text, vague in labelled("real", data) if vague]
    ]
    with default_verifier() as (verifier, panels):
        rules = [rule for _, rule in files]
        scored = score_rules(
            rules, verifier.panel, verifier.settings, verifier.begin, verifier.calibration
        )
        flagged = [
            own
            for own, found in zip(files, scored.rules, strict=True)
            if found.status == "ambiguous"
        ]
        refiner = panels.open_refiner(verifier.settings, None, None)
        fixes = search(verifier, refiner, verifier.originals(flagged[:RULES]), EFFORTS["small"], ())
        found = [fix for fix in fixes if fix.options]
        firsts = [
            replace(fix.rule, wording=replace(fix.rule.wording, text=fix.options[0].text))
            for fix in found
        ]
        before, after = (
            fresh_entropies(verifier, own) for own in ([fix.rule for fix in found], firsts)
        )
    if sheet:
        rows = (
            {"rule": fix.rule.wording.text, "option": own.text}
            for fix in found
            for own in fix.options
        )
        sheet.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return {"options": [len(fix.options) for fix in fixes], "before": before, "after": after}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored results, and no model.")
@click.option(
    "--sheet", type=click.Path(path_type=Path), help="Write the options here, for review."
)
def main(data: Path, replay: bool, sheet: Path | None) -> None:
    if not replay:
        store("fixes", measure(data, sheet))
    results = load("fixes")
    counts = results["options"]
    click.echo(
        f"Of {len(counts)} rules, {counts.count(2)} got two options and {counts.count(1)} one."
    )
    falls = [
        1 - new / old if old else 0
        for old, new in zip(results["before"], results["after"], strict=True)
    ]
    mean = fmean(falls + [0] * counts.count(0))
    click.echo(f"The first option cuts entropy by {mean:.0%}, counting a rule with none as zero.")


if __name__ == "__main__":
    main()
