"""The `hf:` judge. It knows its identity at once, and loads torch only when it must answer."""

import gc
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from constlint.backends.adapter import Adapter
from constlint.backends.extras import require_extra
from constlint.backends.hardware import best_device, best_precision
from constlint.records.errors import ConstlintError
from constlint.records.measurement import JudgeIdentity
from constlint.records.prompt import Prompt
from constlint.records.settings import JudgeSpec

if TYPE_CHECKING:
    from constlint.backends.tree_model import TreeModel

# Bounds the memory that one prompt takes, whatever context the model claims.
TOKEN_LIMIT = 4096
Answers = TypeVar("Answers")


class EmbeddedJudge:
    holds_a_model = True

    def __init__(
        self,
        model: str | Path,
        say: Callable[[str], None],
        *,
        download: bool = True,
        precision: str = "",
        adapter: Adapter | None = None,
    ) -> None:
        """A string is a hub name, and a path is a folder."""
        require_extra(f"judge hf:{model}", "local", "torch", "transformers")
        from constlint.backends.model_files import find_model

        files = find_model(model, say, download=download)
        self.identity = JudgeIdentity(
            JudgeSpec("hf", model).name,
            f"{files.revision}+{adapter.digest}" if adapter else files.revision,
            precision or best_precision(),
            TOKEN_LIMIT,
            "" if adapter else files.weights,
        )
        self.folder = files.folder
        self._say, self._adapter = say, adapter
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

    def load(self) -> "TreeModel":
        if self._model is None:
            from constlint.backends.tree_model import TreeModel

            device = best_device()
            self._say(f"Loading {self.identity.name} on {device} in {self.identity.precision}")
            try:
                self._model = TreeModel(
                    self.folder, device, self.identity.precision, TOKEN_LIMIT, self._adapter
                )
            except Exception as error:  # transformers has no base class for a bad model
                raise self._failure("cannot be loaded", error) from error
        return self._model

    def _guarded(self, answers: Iterator[Answers]) -> Iterator[Answers]:
        try:
            yield from answers
        except (RuntimeError, MemoryError) as error:
            raise self._failure("failed", error) from error

    def _failure(self, what: str, error: Exception) -> ConstlintError:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        return ConstlintError(f"judge {self.identity.name} {what}: {cause}")
