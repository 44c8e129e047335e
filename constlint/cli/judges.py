"""Open the judges that the settings name."""

import os
from importlib.util import find_spec

from platformdirs import user_cache_path

from constlint.backends.backend import Backend
from constlint.backends.cache import AnswerCache
from constlint.backends.embedded import EmbeddedJudge
from constlint.backends.fingerprint import recognise
from constlint.backends.judge import Judge
from constlint.backends.meter import Meter
from constlint.backends.rehearsal import Rehearsal
from constlint.cli.progress import ProgressLine
from constlint.panel.exam import telling_prompts
from constlint.panel.shipped import shipped_answers
from constlint.records.errors import ConstlintError
from constlint.records.settings import Access, JudgeSpec


class Judges:
    """Each is opened once a run. A rehearsal downloads nothing and calls no server."""

    def __init__(self, access: Access, progress: ProgressLine, *, rehearse: bool = False) -> None:
        self.opened: dict[JudgeSpec, Judge] = {}
        self._access, self._progress, self._rehearse = access, progress, rehearse
        self._cache = AnswerCache(access.cache_dir or user_cache_path("constlint"), progress.say)
        self._meter = Meter(access.max_tokens)

    def open(self, specs: tuple[JudgeSpec, ...]) -> tuple[Judge, ...]:
        for spec in specs:
            if spec not in self.opened:
                backend = self._backend(spec)
                self.opened[spec] = (Rehearsal if self._rehearse else Judge)(
                    backend,
                    self._cache,
                    self._progress,
                    shipped_answers(backend.identity),
                    self._meter,
                )
        return tuple(self.opened[spec] for spec in specs)

    def _backend(self, spec: JudgeSpec) -> Backend:
        say, download = self._progress.say, not self._rehearse
        if spec.backend == "hf":
            return EmbeddedJudge(spec.model, say, download=download)
        if spec.backend == "vllm":
            _require(
                spec, "transformers" if os.environ.get("CONSTLINT_VLLM_PYTHON") else "vllm", "vllm"
            )
            from constlint.backends.model_files import find_model
            from constlint.backends.vllm_judge import VllmJudge

            files = find_model(spec.model, say, download=download)
            return VllmJudge(spec.name, files, self._access.engine_args, say)
        from constlint.backends.server import ServerJudge
        from constlint.backends.server_client import ServerClient

        server = ServerJudge(str(spec.model), ServerClient(str(spec.model), self._access), say)
        margins = None if self._rehearse else server.first_margins(telling_prompts())
        server.identity = recognise(server.identity, margins, self._cache)
        return server


def _require(spec: JudgeSpec, package: str, extra: str) -> None:
    if not find_spec(package):
        raise ConstlintError(
            f"judge {spec.name} needs the '{extra}' extra ({package} not found); "
            f'in a clone of constlint, run: pip install ".[{extra}]"'
        )
