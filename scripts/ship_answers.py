"""Write constlint/backends/default_judge.json: the default judge's exam and calibration.

Run it after a change to the prompts, the exam, the reference rules or the bundled probes. Its
arguments are the precisions to ship. Answers that already ship are not asked again.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, get_args

from constlint.backends import shipped
from constlint.backends.backend import Setup
from constlint.backends.cache_key import CacheKey, Request
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.judge import Ask, Judge
from constlint.measure.sampling import Panel
from constlint.measure.thresholds import reference_scores
from constlint.panel import calibration, exam
from constlint.panel.vagueness import Vagueness
from constlint.project.settings import DEFAULT_MODEL, DEFAULTS
from constlint.records.measurement import Kind
from constlint.records.progress import Tracker
from constlint.records.prompt import Prompt
from constlint.records.rule import SUBJECTS
from constlint.records.settings import Access, Precision
from constlint.report.progress_line import ProgressLine
from constlint.subjects.sample import draw_sample

# Those of x86 processors. A GPU calibrates in seconds, so it needs no shipped answers.
PRECISIONS = ("int8", "int7")
answers: dict[str, Any] = {}


class RecordingJudge(Judge):
    def _answers(
        self, request: Request, ask: Ask, prompts: Iterable[Prompt], total: int
    ) -> Iterator[Any]:
        asked = list(prompts)
        for prompt, answer in zip(asked, super()._answers(request, ask, asked, total), strict=True):
            rounded = round(answer, 4) if isinstance(answer, float) else answer
            answers[self.key_of(request, prompt)] = rounded
            yield rounded


def examine_and_calibrate(precision: Precision, progress: Tracker) -> dict[str, Any]:
    setup = Setup(progress.say, Access(precision=precision))
    backend = EmbeddedBackend(DEFAULT_MODEL, setup)
    judge = RecordingJudge(backend, setup.cache, progress)
    progress.begin(f"Examining the judge in {precision}")
    marks = exam.sit(judge, exam.built_in_cases())
    exam.require_pass(judge, marks)
    progress.begin(f"Calibrating in {precision}")
    panel = Panel.of([judge], Vagueness(judge), DEFAULTS, draw_sample(DEFAULTS))
    run: dict[str, Any] = {
        "key": backend.cache_key.filled_in(),
        "exam": {
            "right": sum(mark.right for mark in marks),
            "total": sum(mark.total for mark in marks),
        },
    }
    scores = {kind: reference_scores(panel, kind) for kind in get_args(Kind)}
    for subject, kind in product(SUBJECTS, scores):
        crisp, vague = scores[kind][subject]
        threshold = calibration.threshold_between(list(crisp.values()), list(vague.values()), kind)
        run.setdefault(subject, {})[kind] = {
            "reference_scores": {rule: round(bits, 4) for rule, bits in (crisp | vague).items()},
            "threshold": threshold and round(threshold, 4),
        }
    backend.close()
    return run


def main() -> None:
    with ProgressLine() as line:
        progress = Tracker(line)
        runs = [examine_and_calibrate(name, progress) for name in sys.argv[1:] or PRECISIONS]
    print(json.dumps(runs, indent=1))
    for run in runs:
        prefix = CacheKey(**run["key"]).digest()
        keys = sorted(key for key in answers if key.startswith(prefix))
        run["answers"] = {key.removeprefix(prefix): answers[key] for key in keys}
    document = {"model": DEFAULT_MODEL, "runs": runs}
    shipped.PATH.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
