"""Open the judges that a run names, and close them when it ends."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import Self

from constlint.backends.adapted import AdaptedBackend
from constlint.backends.backend import AdaptableBackend, Backend, RemoteBackend, Setup
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.judge import Judge, Meter
from constlint.backends.rehearsal import Rehearsal
from constlint.backends.remote.fingerprint import has_changed, recognise
from constlint.backends.table import BACKENDS
from constlint.records.errors import ConstlintError, UnansweredError
from constlint.records.progress import Tracker
from constlint.records.settings import Access, JudgeSpec


class JudgePool:
    """Opens each judge once. A rehearsal downloads nothing and calls no server."""

    def __init__(self, access: Access, progress: Tracker, *, rehearse: bool = False) -> None:
        self.opened: dict[JudgeSpec, Judge] = {}
        self.progress = progress
        self._setup = Setup(progress.say, access, is_rehearsal=rehearse)
        self._cache = self._setup.cache
        self._meter = Meter(access.max_tokens)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._meter.unload()
        if not isinstance(error, KeyboardInterrupt | UnansweredError):
            self.confirm_servers()

    def open(self, specs: tuple[JudgeSpec, ...]) -> tuple[Judge, ...]:
        for spec in specs:
            if spec not in self.opened:
                self.opened[spec] = self._judge(self._backend(spec, (*self.opened, *specs)))
        return tuple(self.opened[spec] for spec in specs)

    def adapted(self, judge: Judge, adapter: Adapter) -> Judge:
        """The judge's model, writing with a trained adapter."""
        if not isinstance(host := judge.backend, AdaptableBackend):
            raise ConstlintError(f"judge {judge.identity.name} cannot take an adapter")
        return Judge(AdaptedBackend(host, adapter), self._cache, self.progress, self._meter, host)

    def confirm_servers(self) -> None:
        """Discard the new answers of a server that has changed since it was opened, and fail."""
        for spec, judge in self.opened.items():
            if not isinstance(judge.backend, RemoteBackend):
                continue
            if (judge.saved or judge.drew_a_blank) and has_changed(judge.backend):
                self._cache.drop(judge.saved)
                raise ConstlintError(
                    f"judge {spec.name} changed its answers during the run, so they were discarded"
                )
            judge.saved, judge.drew_a_blank = [], False

    def _backend(self, spec: JudgeSpec, panel: tuple[JudgeSpec, ...]) -> Backend:
        backend_class = resolve_name(f"constlint.backends.{BACKENDS[spec.backend].path}")
        setup = replace(self._setup, is_users_own=spec.is_users_own, panel=panel)
        backend: Backend = backend_class(spec.model, setup)
        if isinstance(backend, RemoteBackend):
            recognise(backend, self._setup)
        return backend

    def _judge(self, backend: Backend) -> Judge:
        judge_class = Rehearsal if self._setup.is_rehearsal else Judge
        return judge_class(backend, self._cache, self.progress, self._meter)
