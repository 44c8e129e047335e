"""What makes the default judge: a LoRA for each skill, and heads that read answers early.

The skills are apart because training for the heads spoils a small model's writing.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import get_args

from constlint.backends.embedded.adapter import Adapter, file_digest
from constlint.records.frozen import frozen
from constlint.records.prompt import Prompt, Skill, Task

HEAD, RECORD = "verdict_head.safetensors", "training.json"
SHIPPED = Path(__file__).with_name("tuned")


@frozen
class Tuning:
    """What scripts/train_judge.py made for one model's weights, in a folder for each skill."""

    adapters: Mapping[Skill, Adapter]
    base_weights: str  # their digest, as in the cache's key
    verdict_layer: int
    head: Path

    @classmethod
    def read(cls, folder: Path) -> "Tuning":
        record = json.loads((folder / "judging" / RECORD).read_bytes())
        adapters = {skill: Adapter.of(folder / skill, record["base"]) for skill in get_args(Skill)}
        return cls(adapters, record["base_weights"], record["depth"], folder / "judging" / HEAD)

    @property
    def digest(self) -> str:
        digests = (*(adapter.digest for adapter in self.adapters.values()), file_digest(self.head))
        return f"{'+'.join(digests)} at {self.verdict_layer}"


def head_for(task: Task) -> int:
    """Its row in the file of heads. Vagueness is a matter of degree, and has a head of its own."""
    return int(task is Task.SPOT_VAGUENESS)


@cache
def shipped_tuning() -> Tuning:
    return Tuning.read(SHIPPED)


def tuning_for(weights: str) -> Tuning | None:
    """The weights that the shipped tuning was trained on get it, whatever they are called."""
    return shipped_tuning() if weights == shipped_tuning().base_weights else None


def by_adapter(
    prompts: Sequence[Prompt], tuning: Tuning | None, chosen: Adapter | None = None
) -> dict[Adapter | None, list[int]]:
    """The prompts' indices, under the `chosen` adapter or else the tuning's for each task."""
    indices = defaultdict(list)
    for index, skill in enumerate(prompt.task.skill for prompt in prompts):
        indices[chosen or (tuning.adapters[skill] if tuning and skill else None)].append(index)
    return indices
