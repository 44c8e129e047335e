"""Record the settings that a lock is made with, and find how they have changed since.

A lock may be made with flags. So a setting has changed only if it differs both from what was used
and from what the settings file said at the time.
"""

import hashlib
import os
import shlex
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from constlint.backends.table import BACKENDS
from constlint.lock.compatibility import (
    BUNDLED,
    CALIBRATED,
    OTHER_PROBES,
    as_text,
    in_words,
    other_method,
    refuse_to_mix,
    shown_by,
)
from constlint.lock.lock_file import NAME
from constlint.project.files import root_of
from constlint.project.settings import DEFAULTS, settings_for
from constlint.project.targets import Target
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.lock import Choices, Lock
from constlint.records.settings import JudgeSpec, Settings

_FIRST_DEFAULT_PANEL = ("narrow", "broad", "general-terms", "surplus-meaning")  # of method 1
_PROBE_LIMITS = ("min-probes", "max-probes")
_LFS_POINTER = b"version https://git-lfs"


def choices_of(target: Target, kept: Lock | None) -> Choices:
    """Record a run's settings. The rules that it `kept` had that lock's numbers of probes."""
    unflagged = _unflagged(target)
    used, chosen, default = (
        _as_text(settings, target.home) for settings in (target.settings, unflagged, DEFAULTS)
    )
    if kept and kept.choices:
        earlier = {**default, **kept.choices.settings, **kept.choices.flags}
        used |= {name: earlier[name] for name in _PROBE_LIMITS}
    return Choices(
        {name: value for name, value in chosen.items() if value != default[name]},
        {name: value for name, value in used.items() if value != chosen[name]},
        _file_digest(unflagged.probes) if used["probes"] == chosen["probes"] else "",
    )


def require_same_settings(lock: Lock, target: Target) -> None:
    """Refuse a change that only --remeasure covers. A flag may give one run other probe limits."""
    changes = Drift(lock, target).changes
    if changes.keys() & _PROBE_LIMITS:
        chosen = Drift(lock, replace(target, settings=_unflagged(target))).changes
        flagged = set(_PROBE_LIMITS) - chosen.keys()
        changes = {name: words for name, words in changes.items() if name not in flagged}
    refuse_to_mix(target.home / NAME, list(changes.values()))


@frozen
class Drift:
    """One file's settings beside its lock's. It needs neither the judge nor the probes."""

    lock: Lock
    target: Target

    @cached_property
    def changes(self) -> dict[str, str]:
        """What the lock was made with, for each setting that has changed since."""
        chosen = {**self._default, **(self.lock.choices.settings if self.lock.choices else {})}
        changed = {
            name: in_words(name, self._used[name])
            for name in self._unlike(self.target.settings)
            if self._now[name] != chosen[name]
        }
        was_overridden = "probes" in self._unlike(self.target.settings) - changed.keys()
        if self.target.settings.probes and not was_overridden:
            is_same = self._has_the_same_sample()
            if is_same:  # the file may have been renamed
                changed.pop("probes", None)
            elif is_same is not None:
                changed.setdefault("probes", self._other_probes)
        elif self._may_have_another_seed() and self._has_the_same_sample() is False:
            changed["seed"] = OTHER_PROBES
        return changed

    @property
    def notes(self) -> list[str]:
        """What differs through no change of settings: an upgrade, or a flag that overrode one."""
        overridden = (in_words(name, self._used[name]) for name in self._overridden)
        return [*other_method(self.lock.calibration), *overridden]

    @property
    def needs_remeasuring(self) -> bool:
        """Whether `lock` would refuse to add to it."""
        return bool(self.changes or other_method(self.lock.calibration))

    def command(self, *, remeasure: bool) -> str:
        """The command that locks the file, with any flags that the lock was made with."""
        path, unflagged = self.target.constitution.path, _unflagged(self.target)
        chosen = _as_text(unflagged, self.target.home)
        wanted = {name: self._used[name] for name in self._unlike(unflagged)}
        if remeasure:
            wanted |= {name: self._now[name] for name in (*self.changes, *self._overridden)}
        words = ["constlint", "lock", *(["--remeasure"] if remeasure else [])]
        for name in chosen:
            if wanted.get(name, chosen[name]) not in (chosen[name], CALIBRATED, BUNDLED):
                words += self._as_flags(name, wanted[name])
        return shlex.join([*words, f"./{path}" if path.startswith("-") else path])

    @cached_property
    def _now(self) -> dict[str, str]:
        return _as_text(self.target.settings, self.target.home)

    @cached_property
    def _default(self) -> dict[str, str]:
        return _as_text(DEFAULTS, self.target.home)

    @cached_property
    def _used(self) -> dict[str, str]:
        """What the lock was made with. One with no `choices` shows only some of it."""
        shown, choices = shown_by(self.lock.calibration), self.lock.choices
        was_default = self.lock.calibration.strategies == _FIRST_DEFAULT_PANEL
        is_default = self.target.settings.strategies == DEFAULTS.strategies
        if was_default and is_default and other_method(self.lock.calibration):
            shown["strategies"] = self._default["strategies"]
        shown.setdefault("procedure", self._now["procedure"])  # method 1 had no choice of it
        if not choices:
            own = self._now["probes"] if self.target.settings.probes else "FILE"
            return shown | {"probes": own if _has_private_probes(self.lock) else BUNDLED}
        used = {**self._default, **shown, **choices.settings, **choices.flags}
        if "strategies" not in shown:
            del used["strategies"]
        return used

    @property
    def _overridden(self) -> list[str]:
        flagged = self.lock.choices.flags if self.lock.choices else {}
        unlike = self._unlike(self.target.settings) - self.changes.keys()
        return [
            name for name in flagged if name in unlike and self._now[name] != self._default[name]
        ]

    @property
    def _other_probes(self) -> str:
        edited = f"other probes than {self._now['probes']} now holds"
        return edited if self.lock.choices else OTHER_PROBES

    def _unlike(self, settings: Settings) -> set[str]:
        now = _as_text(settings, self.target.home)
        unlike = {name for name, used in self._used.items() if name in now and used != now[name]}
        return unlike - {"judge"} if self._has_the_same_judges(settings) else unlike

    def _has_the_same_judges(self, settings: Settings) -> bool:
        """A judge's folder may be missing from this checkout, and then it reads as a name."""

        def spellings(judge: JudgeSpec) -> set[str]:
            if not BACKENDS[judge.backend].reads_files:
                return {judge.name}
            typed = judge.model
            folder = (
                typed if isinstance(typed, Path) else (settings.folder or self.target.home) / typed
            )
            places = [
                _from_home(folder, self.target.home),
                *([] if self.lock.choices else [folder.name]),
            ]
            return {judge.name, *(f"{judge.backend}:{place}" for place in places)}

        used = self._used["judge"].split(", ")
        return len(used) == len(settings.judges) and all(
            name in spellings(judge) for name, judge in zip(used, settings.judges, strict=True)
        )

    def _may_have_another_seed(self) -> bool:
        """A lock with no `choices` shows its seed only through its sample."""
        is_chosen = any(self._now[name] != self._default[name] for name in ("seed", "max-probes"))
        return not self.lock.choices and is_chosen and self._used["probes"] == BUNDLED

    def _has_the_same_sample(self) -> bool | None:
        """None if this checkout cannot tell."""
        settings, choices, calibration = (
            self.target.settings,
            self.lock.choices,
            self.lock.calibration,
        )
        if settings.probes and not (digest := _file_digest(settings.probes)):
            return None
        if settings.probes and choices and digest == choices.probe_file:
            return True
        if other_method(calibration):  # which may have drawn its sample in another way
            return False if choices and choices.probe_file else None
        # Imported here to keep the hook's start short.
        from constlint.subjects.sample import draw_sample, probe_digest

        if choices:
            seed, most = int(self._used["seed"]), int(self._used["max-probes"])
            settings = replace(settings, seed=seed, max_probes=most)
        try:
            return probe_digest(draw_sample(settings)) == calibration.probe_digest
        except ConstlintError:  # `lock` says what is wrong with the file
            return False

    def _as_flags(self, name: str, value: str) -> list[str]:
        def from_here(path: str) -> str:
            return (
                os.path.relpath(self.target.home / path)
                if os.path.exists(self.target.home / path)
                else path
            )

        if name == "judge":
            judges = (judge.partition(":") for judge in value.split(", "))
            return [f"--judge={backend}:{from_here(model)}" for backend, _, model in judges]
        if name == "boundary":
            return ["--boundary" if value == "true" else "--no-boundary"]
        return [f"--{name}={from_here(value) if name == 'probes' else value.replace(', ', ',')}"]


def _unflagged(target: Target) -> Settings:
    return settings_for(Path(target.constitution.path).parent, {})


def _as_text(settings: Settings, home: Path) -> dict[str, str]:
    return as_text(settings, partial(_from_home, home=home))


def _from_home(path: Path, home: Path) -> str:
    """Of a path outside the repository, only the last name means anything on another machine."""
    place, start = Path(os.path.abspath(path)), Path(os.path.abspath(home))
    if not place.is_relative_to(root_of(start)):
        return place.name
    return Path(os.path.relpath(place, start)).as_posix()


def _has_private_probes(lock: Lock) -> bool:
    parts = (entry.measurement.parts for entries in lock.files.values() for entry in entries)
    probes = (own[0].evidence.probe for own in parts if own)
    return any(probe is None or probe.private for probe in probes)


def _file_digest(path: Path | None) -> str:
    """Empty if the checkout lacks the file, or has only Git LFS's pointer to it."""
    if not (path and path.is_file()):
        return ""
    with path.open("rb") as file:
        if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
            return ""
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
