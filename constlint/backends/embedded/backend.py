"""The `hf:` backend. It knows its identity at once, and loads torch only when it must answer."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from constlint.backends.backend import Capabilities, Setup, require_extra
from constlint.backends.cache import cache_folder
from constlint.backends.chat import TEMPLATE_DATE
from constlint.backends.embedded import machine
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.embedded.tuning import Tuning, tuning_for
from constlint.records.errors import ConstlintError
from constlint.records.prompt import Prompt
from constlint.records.settings import JudgeSpec

if TYPE_CHECKING:
    from constlint.backends.embedded.tree_model import TreeModel

# Bounds the memory that one prompt takes, whatever context the model claims.
TOKEN_LIMIT = 4096
_CAPABILITIES = {
    "float32": Capabilities(holds_a_model=True, tokens_per_second=30),
    "int7": Capabilities(holds_a_model=True, tokens_per_second=60),
    "int8": Capabilities(holds_a_model=True, tokens_per_second=120),
    "bfloat16": Capabilities(holds_a_model=True),
}
Answers = TypeVar("Answers")


class EmbeddedBackend:
    """Runs a transformers model in this process."""

    def __init__(
        self,
        model: str | Path,
        setup: Setup,
        *,
        tuning: Tuning | None = None,
    ) -> None:
        """`model` is a hub name if it is a string, and a folder if it is a path."""
        require_extra(f"judge hf:{model}", "local", "torch", "transformers", "joblib", "psutil")
        machine.prepare_torch()
        from constlint.backends.model_files import find_model

        files = find_model(model, setup)
        name, device = JudgeSpec("hf", model).name, setup.access.device
        precision = setup.access.precision or machine.best_precision(device)
        if precision.startswith("int"):
            if device not in (None, "cpu"):
                raise ConstlintError(f"{precision} runs only on the CPU; use --device cpu")
            device = "cpu"
        tuning = tuning or tuning_for(files.key.weights)
        self.capabilities = replace(_CAPABILITIES[precision], is_tuned=bool(tuning))
        self.identity = files.identity(name, precision, TOKEN_LIMIT)
        self.cache_key = replace(
            files.key,
            backend="hf",
            tuning=tuning.digest if tuning else "",
            template_date=TEMPLATE_DATE.isoformat(),
            precision=precision,
            token_limit=TOKEN_LIMIT,
        )
        self.folder = files.folder
        self._say, self._tuning, self._device = setup.say, tuning, device
        self._cache_folder = cache_folder(setup.access.cache_dir)
        self._model: TreeModel | None = None
        self._tokens_before = 0

    @property
    def tokens_used(self) -> int:
        return self._tokens_before + (self._model.tokens_computed if self._model else 0)

    def close(self) -> None:
        if self._model:
            import torch

            self._tokens_before, self._model = self.tokens_used, None
            gc.collect()
            torch.cuda.empty_cache()

    def score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, float | None]]:
        return self._guarded(self.load().score(prompts))

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        return self._guarded(self.load().generate(prompts))

    def generate_with(
        self, adapter: Adapter, prompts: Sequence[Prompt]
    ) -> Iterator[dict[int, str | None]]:
        return self._guarded(self.load().generate(prompts, adapter))

    def load(self) -> "TreeModel":
        if self._model is None:
            from constlint.backends.embedded.int8 import INTEGER_PRECISIONS, sums_are_exact
            from constlint.backends.embedded.packed_file import PackedFile
            from constlint.backends.embedded.tree_model import TreeModel

            name, precision, device = (
                self.identity.name,
                self.identity.precision,
                self._sound_device(),
            )
            size, kept = (
                sum(file.stat().st_size for file in self.folder.glob("*.safetensors")),
                None,
            )
            if precision in INTEGER_PRECISIONS:
                if not sums_are_exact(precision):
                    other = "int7" if precision == "int8" else "float32"
                    raise ConstlintError(
                        f"torch has no exact {precision} sums here; use --precision {other}"
                    )
                model = self.cache_key.weights + self.cache_key.config
                size, kept = size // 2, PackedFile(self._cache_folder, model, precision, self._say)
            if device == "cpu":
                machine.require_memory(name, size)
            machine.keep_to_our_cores()
            self._say(f"Loading {name} on {device} in {precision}")
            try:
                self._model = TreeModel(
                    self.folder, device, precision, TOKEN_LIMIT, self._tuning, kept
                )
            except Exception as error:  # transformers has no base class for a bad model
                raise self._failure("cannot be loaded", error) from error
            machine.reuse_freed_memory()
        return self._model

    def _sound_device(self) -> str:
        from constlint.backends.embedded.device_check import attends_as_the_cpu_does

        best = machine.best_device()
        if (device := self._device or best) not in ("cpu", best):
            raise ConstlintError(f"torch finds no {device} device here; use --device {best}")
        if device == "mps" and not attends_as_the_cpu_does(device):
            self._say("This torch computes attention wrongly on MPS; upgrade it to use the GPU")
            return "cpu"
        return device

    def _guarded(self, answers: Iterator[Answers]) -> Iterator[Answers]:
        try:
            yield from answers
        except (RuntimeError, MemoryError) as error:
            raise self._failure("failed", error) from error

    def _failure(self, what: str, error: Exception) -> ConstlintError:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        return ConstlintError(f"judge {self.identity.name} {what}: {cause}")
