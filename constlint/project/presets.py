"""The study's two set-ups, as the settings that they stand for."""

from typing import Any

from constlint.panel.strategies import STRATEGIES
from constlint.records.settings import JudgeSpec

_MODELS = (
    "Qwen/Qwen2.5-32B-Instruct",
    "Qwen/Qwen3-32B",
    "meta-llama/Llama-3.3-70B-Instruct",
    "google/gemma-2-27b-it",
    "google/gemma-3-27b-it",
)
_JUDGES = tuple(JudgeSpec("vllm", model) for model in _MODELS)
_PROCEDURE = {"procedure": "study", "min_probes": 1000, "max_probes": 1000, "boundary": False}
PRESETS: dict[str, dict[str, Any]] = {
    "study-strategies": {"judges": _JUDGES[:1], "strategies": tuple(STRATEGIES), **_PROCEDURE},
    "study-models": {"judges": _JUDGES, **_PROCEDURE},
}
