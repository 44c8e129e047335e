"""How a run's judge, probes and method differ from those that a lock was made with.

Settings are compared as text, under their names in a settings file.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from constlint.records.errors import ConstlintError
from constlint.records.measurement import METHOD, Calibration
from constlint.records.settings import Settings

CALIBRATED, BUNDLED = "calibrated", "(bundled)"
OTHER_PROBES = "other probes, or another seed or max-probes"


def refuse_to_mix(place: Path, faults: list[str]) -> None:
    if faults:
        raise ConstlintError(
            f"{place} was made with {' and '.join(faults)}; scores would not compare. "
            "Use the same, or measure every rule afresh with `constlint lock --remeasure`"
        )


def differences(recorded: Calibration, settings: Settings, sample_digest: str) -> list[str]:
    """What the lock was made with, wherever a run would measure differently."""
    names = _listed(judge.name for judge in settings.judges)
    now = as_text(settings, str) | {"judge": names}
    faults = [
        in_words(name, used) for name, used in shown_by(recorded).items() if used != now[name]
    ]
    other_probes = [OTHER_PROBES] if recorded.probe_digest != sample_digest else []
    return [*other_method(recorded), *faults, *other_probes]


def as_text(settings: Settings, spell: Callable[[Path], str]) -> dict[str, str]:
    """The panel's settings. `spell` writes out a path."""
    judges = (
        f"{judge.backend}:{spell(judge.model)}" if isinstance(judge.model, Path) else judge.name
        for judge in settings.judges
    )
    return {
        "judge": _listed(judges),
        "strategies": _listed(settings.strategies),
        "threshold": CALIBRATED if settings.threshold is None else str(settings.threshold),
        "boundary": str(settings.boundary).lower(),
        "procedure": settings.procedure,
        "probes": spell(settings.probes) if settings.probes else BUNDLED,
        "seed": str(settings.seed),
        "min-probes": str(settings.min_probes),
        "max-probes": str(settings.max_probes),
    }


def shown_by(calibration: Calibration) -> dict[str, str]:
    """The settings that can be told from a calibration."""
    shown = {
        "judge": _listed(judge.name for judge in calibration.judges),
        "strategies": _listed(calibration.strategies),
        "threshold": str(calibration.threshold) if calibration.overridden else CALIBRATED,
        "boundary": str(calibration.boundary_threshold is not None).lower(),
    }
    if calibration.method > 1:
        shown["procedure"] = calibration.procedure
    if len(calibration.judges) > 1:  # a panel of models uses no strategies
        del shown["strategies"]
    return shown


def other_method(calibration: Calibration) -> list[str]:
    if calibration.method == METHOD:
        return []
    return [f"version {calibration.method} of the method, and this is {METHOD}"]


def in_words(name: str, value: str) -> str:
    match name:
        case "threshold":
            return "a calibrated threshold" if value == CALIBRATED else f"a threshold of {value}"
        case "boundary":
            return "boundary probes" if value == "true" else "no boundary probes"
        case "probes":
            return "the bundled probes" if value == BUNDLED else f"the probes in {value}"
        case "judge" | "procedure" | "strategies":
            return f"the {name} {value}"
    return f"a {name} of {value}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)
