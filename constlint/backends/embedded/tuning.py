"""The adapter that makes the default judge: a LoRA, and a head that reads verdicts early."""

import json
from functools import cache
from pathlib import Path

from constlint.backends.embedded.adapter import Adapter, file_digest
from constlint.records.frozen import frozen

HEAD, RECORD = "verdict_head.safetensors", "judge.json"
SHIPPED = Path(__file__).with_name("tuned")


@frozen
class Tuning:
    """What scripts/train_judge.py made for one model's weights."""

    adapter: Adapter
    base_weights: str  # their digest, as in the cache's key
    verdict_layer: int
    digest: str

    @classmethod
    def read(cls, folder: Path) -> "Tuning":
        record = json.loads((folder / RECORD).read_bytes())
        adapter = Adapter.of(folder, record["base"])
        digest = f"{adapter.digest}+{file_digest(folder / HEAD)} at {record['verdict_layer']}"
        return cls(adapter, record["base_weights"], record["verdict_layer"], digest)


@cache
def shipped_tuning() -> Tuning:
    return Tuning.read(SHIPPED)
