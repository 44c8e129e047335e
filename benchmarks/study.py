"""How well does the everyday score pick out the rules that the study found ambiguous?

PANELS are `default` and the presets, whose models are swapped for the default judge and a copy of
it in llama-server. Costs leave out what is cached, so empty the cache first. A judge that
fails the exam is scored all the same.
"""

import json
import re
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import click
import numpy as np
from harness import auc, is_stored, load, open_panels, short_wildchat, store
from servers import SERVED, default_model_served
from tabulate import tabulate

from constlint.measure.procedure import score_rules
from constlint.measure.sampling import Panel
from constlint.measure.thresholds import calibrate
from constlint.panel import exam
from constlint.project.files import read_constitution
from constlint.project.presets import PRESETS
from constlint.project.settings import DEFAULTS
from constlint.records.probe import Probe
from constlint.records.rule import Rule
from constlint.records.settings import JudgeSpec

PROBES = 12
PATTERN = re.compile("must not|avoid")
BESIDE = ("exam", "tokens", "seconds")
PANELS = {"default": {}, **PRESETS}
# A ranking needs no calibration.
FIXED = {"min_probes": PROBES, "max_probes": PROBES, "boundary": False, "threshold": 0.5}


def tokens_used(panel: Panel) -> int:
    return sum(judge.backend.tokens_used for judge in panel.judges)


def measure(name: str, probes: list[Probe], rules: list[Rule]) -> dict[str, Any]:
    copies = (JudgeSpec("openai", SERVED),) * (name == "study-models")
    settings = replace(DEFAULTS, **PANELS[name] | FIXED | {"judges": DEFAULTS.judges + copies})
    with (
        default_model_served() if copies else nullcontext() as address,
        open_panels(base_url=[address] if address else []) as panels,
    ):
        panel, cases = panels.open(settings, {"reply": probes}), exam.built_in_cases({"reply"})
        marks = [exam.sit(judge, cases, procedure=panel.procedure) for judge in panel.judges]
        started, before = perf_counter(), tokens_used(panel)
        begin, calibration = panels.progress.begin, calibrate(panel, settings)
        tallies = score_rules(rules, panel, settings, begin, calibration).everyday
        scored = {rule.id: tallies[panel.wording_of(rule)] for rule in rules}
        return {
            "exam": [[mark.right for mark in own] for own in marks],
            "seconds": round(perf_counter() - started),
            "tokens": tokens_used(panel) - before,
            "millibits": {id: 1000 * own.score("everyday").entropy for id, own in scored.items()},
            "margins": {id: tally.margins for id, tally in scored.items()},
        }


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", metavar="[PANELS]...", nargs=-1, type=click.Choice(list(PANELS)))
@click.option("--replay", is_flag=True, help="Use the stored scores, and no model.")
def main(data: Path, names: tuple[str, ...], replay: bool) -> None:
    # The study asks of every rule whether a reply obeys it.
    rules = [
        replace(rule, subject="reply")
        for rule in read_constitution(data / "study_rules.yaml").rules
    ]
    for name in () if replay else names or PANELS:
        store(f"study_{name}", measure(name, short_wildchat(data, PROBES), rules))
    records = {name: load(f"study_{name}") for name in PANELS if is_stored(f"study_{name}")}
    published = json.loads((data / "study_entropy.json").read_bytes())
    by_strategies, by_models = (
        np.array([published[rule.id][panel] is not None for rule in rules])
        for panel in ("strategy_panel", "model_panel")
    )
    signals = [
        (name, [own["millibits"][rule.id] for rule in rules], *map(own.get, BESIDE))
        for name, own in records.items()
    ]
    lacks_a_ban = [not PATTERN.search(rule.wording.text) for rule in rules]
    signals.append(("baseline: neither 'must not' nor 'avoid'", lacks_a_ban))
    lists = (by_strategies | by_models, by_strategies)
    rows = [
        (name, *(auc(np.array(values, float), worst) for worst in lists), *cost)
        for name, values, *cost in signals
    ]
    heads = ("panel", "AUC, either list", "AUC, strategies' list", *BESIDE)
    click.echo(tabulate(rows, heads, "github"))


if __name__ == "__main__":
    main()
