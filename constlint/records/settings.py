"""The choices that govern a run."""

from dataclasses import field
from pathlib import Path
from typing import Any, Literal

from constlint.records.finding import Severity
from constlint.records.frozen import frozen
from constlint.records.measurement import Kind, Procedure

Device = Literal["cpu", "cuda", "mps"]
Precision = Literal["int8", "int7", "bfloat16", "float32"]


@frozen
class Selection:
    """Which findings are reported, and how severely."""

    select: tuple[str, ...] | None = None  # None for every check
    ignore: tuple[str, ...] = ()
    severity: tuple[tuple[str, Severity], ...] = ()

    def includes(self, code: str) -> bool:
        return (self.select is None or code in self.select) and code not in self.ignore


@frozen
class JudgeSpec:
    """A judge as the user names it: BACKEND:MODEL."""

    backend: str  # a key of the table in backends/table.py
    model: str | Path  # a path is a folder
    is_users_own: bool = field(default=False, compare=False)  # named by a flag, and not by a file

    @property
    def name(self) -> str:
        """The name that locks and reports show. It omits a folder's place on this machine."""
        model = self.model.resolve().name if isinstance(self.model, Path) else self.model
        return f"{self.backend}:{model}"


@frozen
class Access:
    """How judges are reached. It comes from flags and the environment alone."""

    base_url: tuple[str, ...] = ()  # each a URL, or JUDGE=URL
    concurrency: int = 8
    timeout: float = 120
    extra_body: dict[str, Any] = field(default_factory=dict)
    engine_args: dict[str, Any] = field(default_factory=dict)
    device: Device | None = None  # None, here and below, for the best that the machine has
    precision: Precision | None = None
    max_tokens: int | None = None
    cache_dir: Path | None = None
    encoder: Path | None = None  # the folder of the model that `--quick` runs


@frozen
class Settings:
    judges: tuple[JudgeSpec, ...]
    strategies: tuple[str, ...]
    probes: Path | None = None  # None for the bundled ones
    threshold: float | None = None  # None to calibrate
    seed: int = 0
    min_probes: int = 12
    max_probes: int = 48
    boundary: bool = True
    procedure: Procedure = "glosses"
    selection: Selection = Selection()
    rules_at: str | None = None  # a key or a heading; None to seek the rules
    constitutions: tuple[Path, ...] = ()  # what a command takes when it is given no path
    folder: Path | None = None  # that of the settings file, if there is one

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of probe that a rule is measured on."""
        return ("everyday", "boundary") if self.boundary else ("everyday",)

    @property
    def of_the_panel(self) -> "Settings":
        """Only what bears on a measurement."""
        return Settings(
            self.judges,
            self.strategies,
            self.probes and self.probes.resolve(),
            self.threshold,
            self.seed,
            self.min_probes,
            self.max_probes,
            self.boundary,
            self.procedure,
        )
