"""What the benchmarks share: the default judge, short real probes, and stored margins."""

import json
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from constlint.backends.embedded.tuning import RECORD, SHIPPED
from constlint.backends.judge import Judge
from constlint.constitution.subjects import infer_subjects
from constlint.measure.tally import Tally
from constlint.panel.readings import Readings
from constlint.panel.strategies import side_of
from constlint.panel.verdicts import Judgement
from constlint.probes.jsonl import read_probes
from constlint.project.files import read_constitution
from constlint.project.options import take_access
from constlint.project.settings import DEFAULTS
from constlint.records.measurement import Gloss
from constlint.records.probe import Probe
from constlint.records.progress import Tracker
from constlint.records.rule import NOWHERE, Constitution, Rule, Subject, Wording
from constlint.refine.verifier import Verifier
from constlint.report.progress_line import ProgressLine
from constlint.subjects.sample import draw
from constlint.workflows.panels import Panels

RESULTS = Path(__file__).with_name("results")
TRAINING = Path(__file__).parent.parent / "training"
SHORT = 500  # characters in the prompt and the response together


@contextmanager
def open_panels(**access: Any) -> Iterator[Panels]:
    with ProgressLine() as line, Panels(take_access(access), Tracker(line)) as panels:
        yield panels


@contextmanager
def default_judge() -> Iterator[Judge]:
    with open_panels() as panels:
        yield panels.open(DEFAULTS, sample={}).writer


@contextmanager
def default_verifier() -> Iterator[tuple[Verifier, Panels]]:
    with open_panels() as panels:
        yield panels.open_verifier(DEFAULTS), panels


def study_rules(data: Path, ids: Sequence[str]) -> Constitution:
    whole = read_constitution(data / "study_rules.yaml")
    return replace(whole, rules=tuple(rule for rule in whole.rules if rule.id in ids))


def alone(text: str, subject: Subject | None = None) -> tuple[Constitution, Rule]:
    """A rule in a file of its own."""
    rule = Rule("", "rule", Wording(text), NOWHERE, subject=subject or infer_subjects([text])[0])
    return Constitution("", (), (rule,)), rule


def held_out() -> list[str]:
    return list(json.loads((SHIPPED / "judging" / RECORD).read_text())["held_out"])


def short_wildchat(data: Path, count: int) -> list[Probe]:
    probes = read_probes(data / "wildchat.jsonl")
    short = (probe for probe in probes if len(probe.prompt) + len(probe.response) <= SHORT)
    return draw(short, count, DEFAULTS.seed)


def real_rules(data: Path) -> list[dict[str, Any]]:
    """All of them, shuffled."""
    rows = list(map(json.loads, (data / "real_rules.jsonl").read_text().splitlines()))
    return random.Random(1).sample(rows, len(rows))


def labelled(name: str, data: Path, of_each_author: int | None = None) -> list[tuple[str, bool]]:
    """Each rule's text, and whether it is vague. Those in between are left out."""
    if name == "real":
        rows = map(json.loads, (data / "real_rules.jsonl").read_text().splitlines())
        return [
            (row["text"], row["ambiguity"] >= 5) for row in rows if not 3 < row["ambiguity"] < 5
        ]
    if name == "pairs":
        rules = read_constitution(data / "contrast_pairs.yaml").rules
        return [(rule.wording.text, rule.id.endswith("-vague")) for rule in rules]
    files = ((TRAINING / author / "rules.tsv").read_text().splitlines() for author in held_out())
    lines = (
        line for own in files for line in random.Random(0).sample(own, of_each_author or len(own))
    )
    return [(line.split("\t")[3], line[0] in "23") for line in lines]


def verdicts(tally: Tally) -> dict[str, Any]:
    """All that a status is computed from."""
    return {
        "subject": tally.readings.rule.subject,
        "openness": tally.readings.openness,
        "ceiling": tally.ceiling,
        "margins": tally.margins,
    }


def replayed(stored: dict[str, Any]) -> Tally:
    rule, sides = Wording("", subject=stored["subject"]), tuple(map(side_of, DEFAULTS.strategies))
    readings = Readings(
        rule, sides, Gloss("", "", "", "") if stored["ceiling"] else None, stored["openness"]
    )
    judgements = [Judgement(Probe("", "", ""), tuple(margins)) for margins in stored["margins"]]
    return Tally(readings, DEFAULTS.strategies, stored["ceiling"], judgements)


def auc(values: np.ndarray, is_positive: np.ndarray) -> str:
    """With a 95% interval, from resampling the members of each class."""
    wins = (np.sign(values[is_positive, None] - values[~is_positive]) + 1) / 2
    generator = np.random.default_rng(0)
    resampled = [
        wins[np.ix_(*(generator.integers(size, size=size) for size in wins.shape))].mean()
        for _ in range(5000)
    ]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{wins.mean():.3f} ({low:.2f} to {high:.2f})"


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line for line in lines if line.startswith("model name")).partition(": ")[2]


def store(name: str, record: dict[str, Any]) -> None:
    """One line for each key, with margins to three places."""
    rounded = json.loads(json.dumps(record), parse_float=lambda text: round(float(text), 3))
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in rounded.items()]
    (RESULTS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def is_stored(name: str) -> bool:
    return (RESULTS / f"{name}.json").exists()


def load(name: str) -> dict[str, Any]:
    return dict(json.loads((RESULTS / f"{name}.json").read_bytes()))
