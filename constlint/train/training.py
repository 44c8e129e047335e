"""Train a refiner on some rules, and keep the checkpoint that does best on dev probes."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from constlint.backends.embedded.adapter import Adapter
from constlint.backends.model_files import ModelFiles
from constlint.records.rule import one_line
from constlint.refine.candidates import SIDES, Original
from constlint.refine.proposing import option
from constlint.refine.verifier import Verifier
from constlint.train.grpo import Answers, Grpo
from constlint.train.reward import rewards
from constlint.train.run_folder import RunFolder
from constlint.train.schedule import Schedule

_DEV_SEED = 100  # so that its probes are not those of training
_TESTED = 16  # prompts


def train_refiner(
    verifier: Verifier,
    originals: Sequence[Original],
    base: tuple[str, ModelFiles],
    start: Adapter | None,
    schedule: Schedule,
    folder: RunFolder,
    report: Callable[[dict[str, Any]], None],
) -> None:
    """Train `base`, a model's name and files, and `report` each point of the reward curve."""
    name, files = base
    resume_from = folder.begin(
        {
            "base": {"model": name, "revision": files.revision},
            "start": start and start.digest,
            "judges": _judges(verifier),
            "settings": asdict(schedule) | _sampling(verifier),
            "rules": [one_line(original.rule.wording.text) for original in originals],
        }
    )
    asked = [
        (original, side, option(original.rule.wording, meaning))
        for original in originals
        if (gloss := original.blank.readings.gloss)
        for side, meaning in zip(SIDES, gloss.definitions, strict=True)
    ]

    def earned(answers: Answers, seed: int = 0) -> list[float]:
        return rewards(verifier, [(*asked[number][:2], line) for number, line in answers], seed)

    def after_step(step: int, reward: float | None) -> None:
        point = {"step": step, "reward": reward and round(reward, 4)}
        if step % schedule.steps_between_tests == 0 or step == schedule.steps:
            point["dev_reward"] = round(fmean(earned(grpo.greedy_answers(_TESTED), _DEV_SEED)), 4)
        folder.note(point)
        report(point)

    grpo = Grpo(files.folder, start, [prompt for *_, prompt in asked], schedule, earned, after_step)
    if not folder.record["curve"]:
        after_step(0, None)
    if folder.record["curve"][-1]["step"] < schedule.steps:
        grpo.train(name, folder.checkpoints, resume_from, verifier.settings.seed % 2**32)
    folder.finish()


def _judges(verifier: Verifier) -> list[dict[str, str]]:
    identities = (judge.identity for judge in verifier.panel.judges)
    return [{"name": identity.name, "revision": identity.revision} for identity in identities]


def _sampling(verifier: Verifier) -> dict[str, Any]:
    return {
        "probe_digest": verifier.calibration.probe_digest,
        "readers": list(verifier.panel.names),
        "seed": verifier.settings.seed,
    }
