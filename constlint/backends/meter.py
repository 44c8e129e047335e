"""What the judges of one run share: the machine's memory, and a cap on tokens."""

from constlint.backends.backend import Backend
from constlint.records.errors import ConstlintError


class Meter:
    def __init__(self, cap: int | None = None) -> None:
        self._cap = cap
        self._used: list[Backend] = []
        self._loaded: Backend | None = None

    def admit(self, backend: Backend) -> None:
        """Before a backend is given work. Only one holds a model at a time."""
        spent = sum(each.tokens_used for each in self._used)
        if self._cap is not None and spent >= self._cap:
            raise ConstlintError(
                f"stopped at {spent:,} tokens by --max-tokens; answers so far are saved, "
                "and the same command goes on from them"
            )
        if backend not in self._used:
            self._used.append(backend)
        if backend.holds_a_model and backend is not self._loaded:
            self.unload()
            self._loaded = backend

    def unload(self) -> None:
        if self._loaded:
            self._loaded.close()
        self._loaded = None
