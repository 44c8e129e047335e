"""The `hf:` backend. It knows its identity at once, and loads torch only when it must answer."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from shutil import which
from typing import TYPE_CHECKING, TypeVar

from constlint.backends.backend import Capabilities, Setup, require_extra
from constlint.backends.chat import TEMPLATE_DATE
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.embedded.tuning import Tuning, shipped_tuning
from constlint.records.errors import ConstlintError
from constlint.records.measurement import JudgeIdentity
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
_PROCESSOR = Path("/proc/cpuinfo")
Answers = TypeVar("Answers")


class EmbeddedBackend:
    """Runs a transformers model in this process."""

    def __init__(
        self,
        model: str | Path,
        setup: Setup,
        *,
        precision: str = "",
        adapter: Adapter | None = None,
        tuning: Tuning | None = None,
    ) -> None:
        """`model` is a hub name if it is a string, and a folder if it is a path.

        The weights that the shipped tuning was trained on get it, unless they get a refiner.
        """
        require_extra(f"judge hf:{model}", "local", "torch", "transformers")
        from constlint.backends.model_files import find_model

        files = find_model(model, setup)
        name, precision = JudgeSpec("hf", model).name, precision or best_precision()
        if not (adapter or tuning) and files.key.weights == shipped_tuning().base_weights:
            tuning = shipped_tuning()
        self.capabilities = replace(_CAPABILITIES[precision], is_tuned=bool(tuning))
        if adapter:
            revision = f"{files.revision}+{adapter.digest}"
            self.identity = JudgeIdentity(name, revision, precision, TOKEN_LIMIT)
        else:
            self.identity = files.identity(name, precision, TOKEN_LIMIT)
        self.cache_key = replace(
            files.key,
            backend="hf",
            adapter=f"{adapter.digest} times {adapter.scale}" if adapter else "",
            tuning=tuning.digest if tuning else "",
            template_date=TEMPLATE_DATE.isoformat(),
            precision=precision,
            token_limit=TOKEN_LIMIT,
        )
        self.folder = files.folder
        self._say, self._adapter = setup.say, tuning or adapter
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
            from constlint.backends.embedded.device_check import attends_as_the_cpu_does
            from constlint.backends.embedded.tree_model import TreeModel

            device = best_device()
            if device == "mps" and not attends_as_the_cpu_does(device):
                self._say("This torch computes attention wrongly on MPS; upgrade it to use the GPU")
                device = "cpu"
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


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision() -> str:
    """Choose this machine's precision. Torch is imported only if there is an NVIDIA driver."""
    if which("nvidia-smi"):
        import torch

        if torch.cuda.is_available():
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
            return "bfloat16" if is_native else "float32"
    flags = set(_PROCESSOR.read_text().split()) if _PROCESSOR.exists() else set()
    if flags & {"avx512_vnni", "avx_vnni"}:
        return "int8"
    return "int7" if "avx2" in flags else "float32"
