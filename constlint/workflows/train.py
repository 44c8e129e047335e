"""`train`: adapt a refiner to the user's rules."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from time import monotonic
from typing import Any

from constlint.backends.backend import Setup, require_extra
from constlint.backends.embedded.tuning import shipped_tuning
from constlint.project import options
from constlint.project.settings import DEFAULTS
from constlint.project.targets import require_ids
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.progress import Tracker
from constlint.refine.effort import EFFORTS
from constlint.refine.shipped import shipped_refiner
from constlint.report import json_output
from constlint.report.terminal import counted, duration, inert
from constlint.train.run_folder import RunFolder
from constlint.train.schedule import SCHEDULES
from constlint.workflows.call import Call, Report
from constlint.workflows.lock import shared_settings


@frozen
class TrainingResult(Report):
    """The checkpoint that was kept. Rewards are those on dev probes."""

    folder: str
    step: int
    reward: float
    untrained_reward: float

    def _render(self, output_format: str) -> str:
        if output_format == "json":
            return json_output.dump(training=asdict(self))
        return (
            f"Kept step {self.step}, with a reward of {self.reward:.2f} on dev probes; it "
            f"started at {self.untrained_reward:.2f}. "
            f"Use it with `constlint fix --refiner {inert(shlex.quote(self.folder))}`."
        )


def train(
    call: Call,
    *,
    output: options.StrPath,
    rules: str | Iterable[str],
    model: str | None,
    effort: str | None,
    steps: int | None,
) -> TrainingResult:
    place = options.parse("output", output, options.folder) or Path("refiner")
    rule_ids = options.parse("rules", rules, options.texts) or ()
    base = options.parse("refiner_model", model, options.judge) or DEFAULTS.judges[0]
    effort = options.parse("effort", effort, options.one_of(EFFORTS))
    steps = options.parse("steps", steps, options.whole_number(1, 100_000))
    if base.backend != "hf":
        raise ConstlintError("only an hf: model can be trained")
    coverage = call.cover()
    call.account_for(coverage)
    if not (targets := coverage.targets):
        raise ConstlintError("every file is excluded, so there is nothing to train on")
    require_ids(targets, rule_ids)
    folder = RunFolder(place)
    require_extra("training", "train", "trl", "peft", "rapidfuzz")
    from constlint.backends.embedded.machine import best_device
    from constlint.backends.model_files import find_model
    from constlint.backends.vllm_backend import VllmBackend

    effort = effort or ("large" if best_device() == "cuda" else "small")
    schedule = replace(SCHEDULES[effort], steps=steps or SCHEDULES[effort].steps)
    settings = shared_settings(targets)
    for judge in call.panels.judges.open(settings.judges):
        if isinstance(judge.backend, VllmBackend):
            judge.backend.share_the_card()
    verifier = call.panels.open_verifier(settings)
    from constlint.train.training import train_refiner

    chosen = [
        (target.constitution, rule)
        for target in targets
        for rule in target.constitution.rules
        if not rule_ids or rule.id in rule_ids
    ]
    read = verifier.originals(chosen, must_gloss=False)
    if not (originals := [original for original in read if original.dividing]):
        raise ConstlintError("none of these rules divides its readers, so none can be trained on")
    call.progress.say(f"Training on {counted(len(originals), 'rule')}")
    name = str(base.model.resolve() if isinstance(base.model, Path) else base.model)
    files = find_model(base.model, Setup(call.progress.say, call.panels.access))
    report = _step_reporter(call.progress, schedule.steps)
    start = shipped_refiner() if files.key.weights == shipped_tuning().base_weights else None
    train_refiner(verifier, originals, (name, files), start, schedule, folder, report)
    best, untrained = folder.record["best"], folder.record["curve"][0]
    return TrainingResult(str(place), best["step"], best["dev_reward"], untrained["dev_reward"])


def _step_reporter(progress: Tracker, steps: int) -> Callable[[dict[str, Any]], None]:
    """Make a function that announces each point of the reward curve, and the time left."""
    times = [monotonic()]

    def report(point: dict[str, Any]) -> None:
        times.append(monotonic())
        names = {"reward": "reward", "dev_reward": "on dev probes"}
        figures = [
            f"{name} {point[key]:.2f}" for key, name in names.items() if point.get(key) is not None
        ]
        if 0 < point["step"] < steps:
            left = (times[-1] - times[-2]) * (steps - point["step"])
            figures.append(f"about {duration(left)} left")
        progress.say(f"Step {point['step']} of {steps}: {', '.join(figures)}")

    return report
