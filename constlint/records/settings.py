"""The choices that govern a run."""

from dataclasses import dataclass
from pathlib import Path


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
