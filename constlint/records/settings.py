"""The choices that govern a run."""

from dataclasses import dataclass
from pathlib import Path

from constlint.records.finding import Severity


@dataclass(frozen=True)
class Selection:
    """Which findings are reported, and how severely."""

    select: tuple[str, ...] | None = None  # None for every check
    ignore: tuple[str, ...] = ()
    severity: tuple[tuple[str, Severity], ...] = ()

    def includes(self, code: str) -> bool:
        return (self.select is None or code in self.select) and code not in self.ignore


@dataclass(frozen=True)
class Settings:
    judge: str | Path  # a hub name or a folder
    strategies: tuple[str, ...]
    probes: Path | None = None  # None for the bundled ones
    threshold: float | None = None  # None to calibrate
    seed: int = 0
    min_probes: int = 12
    max_probes: int = 48
    boundary: bool = True
    selection: Selection = Selection()
    rules_at: str | None = None  # a key or a heading; None to seek the rules
    constitutions: tuple[Path, ...] = ()  # what a command takes when it is given no path
    folder: Path | None = None  # that of the settings file, if there is one
