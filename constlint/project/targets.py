"""A constitution with its settings and its home, the folder of its lock and its baseline."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from constlint.constitution.reader import read_source
from constlint.constitution.selection import rule_named
from constlint.constitution.source import Source
from constlint.lock import baseline, lock_file, stored_json
from constlint.project.files import (
    as_shown,
    has_file,
    is_gone,
    place_of,
    read_constitution,
    read_file,
    real,
    require_inside,
    root_of,
    upwards,
)
from constlint.project.settings import settings_for, settings_in
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.rule import Constitution, Rule, one_line
from constlint.records.settings import Settings

_VERSIONS = {lock_file.NAME: lock_file.VERSION, baseline.NAME: baseline.VERSION}


@frozen
class Target:
    constitution: Constitution
    settings: Settings
    home: Path  # the folder of its lock and its baseline
    name: str  # its path from there
    is_saved: bool = True  # or else its text came from memory, and nothing of it may be written


class Project:
    """Reads targets. The settings, locks and baselines around them are read once for all."""

    def __init__(
        self, flags: Mapping[str, Any], unsaved: Iterable[tuple[Path, bytes]] = ()
    ) -> None:
        """Each of the `unsaved` contents is read in place of the file that it names."""
        self._flags = flags
        self._unsaved: dict[Path, bytes] = {}
        for file, content in unsaved:
            if self._unsaved.setdefault(real(file), content) != content:
                raise ConstlintError(f"{file}: two Documents have this name; give each its own")
        self.settings_in = cache(settings_in)
        self.names_in = cache(_names_in)
        self.texts_in = cache(_texts_in)

    def read(self, file: Path) -> Target:
        place = place_of(require_inside(file))
        constitution, settings = self.read_alone(file)
        home = self._home(place, settings, constitution.rules)
        for name in _VERSIONS:  # which guards them, for every command that opens them later
            has_file(home / name)
        name, is_saved = place.relative_to(home).as_posix(), self._unsaved_text(file) is None
        return Target(constitution, settings, as_shown(home), name, is_saved)

    def read_alone(self, file: Path) -> tuple[Constitution, Settings]:
        """Read a constitution and its settings, for a job that needs no lock or baseline."""
        settings = self.settings_of(require_inside(file))
        content = self._unsaved_text(file)
        source = read_file(file) if content is None else Source.decode(str(file), content)
        return read_source(source, settings.rules_at), settings

    def settings_of(self, file: Path) -> Settings:
        return settings_for(file.parent, self._flags, self.settings_in)

    def excludes(self, file: Path) -> bool:
        """Whether any settings above an absolute path exclude it. Those below are then not read."""
        for folder in reversed(upwards(file.parent)):
            is_linked = os.path.realpath(folder) != str(folder)
            patterns = None if is_linked else (self.settings_in(folder) or {}).get("exclude")
            name = file.relative_to(folder).as_posix() + ("/" if os.path.isdir(file) else "")
            if patterns and patterns.match_file(name):
                return True
        return False

    def _unsaved_text(self, file: Path) -> bytes | None:
        return self._unsaved.get(real(file)) if self._unsaved else None

    def _home(self, file: Path, settings: Settings, rules: Sequence[Rule]) -> Path:
        """Settings or a baseline that are added further down do not cut a rule off its lock."""
        folders = upwards(file.parent)
        own = [folder for folder in folders if folder.is_relative_to(settings.folder or folder)]

        def lists_it(record: Path) -> bool:
            return file.relative_to(record.parent).as_posix() in self.names_in(record)

        for lock in filter(has_file, (folder / lock_file.NAME for folder in folders)):
            if lock.parent in own or lists_it(lock) or self._has_moved_from(lock, rules):
                return lock.parent
        baselines = list(filter(has_file, (folder / baseline.NAME for folder in folders)))
        homes = [record.parent for record in baselines if lists_it(record)]
        homes += [record.parent for record in baselines if record.parent in own]
        return homes[0] if homes else settings.folder or root_of(file.parent)

    def _has_moved_from(self, lock: Path, rules: Sequence[Rule]) -> bool:
        """Whether the lock has one of the rules, under a file that no longer holds it."""
        texts = texts_of(rules)
        return any(
            (shared := texts & locked) and shared - texts_of(rules_in(lock.parent, name) or ())
            for name, locked in self.texts_in(lock).items()
        )


def read_target(file: Path, flags: Mapping[str, Any]) -> Target:
    return Project(flags).read(file)


def require_ids(targets: Sequence[Target], ids: Sequence[str]) -> None:
    present = {rule.id for target in targets for rule in target.constitution.rules}
    for id in ids:
        if targets and id not in present:
            rule_named(targets[0].constitution, id)


def by_home(targets: Iterable[Target]) -> dict[Path, list[Target]]:
    grouped = defaultdict(list)
    for target in targets:
        grouped[target.home].append(target)
    return grouped


def by_settings(targets: Iterable[Target]) -> dict[Settings, list[Rule]]:
    grouped: defaultdict[Settings, list[Rule]] = defaultdict(list)
    for target in targets:
        grouped[target.settings] += target.constitution.rules
    return grouped


def is_within_home(name: str) -> bool:
    """Anyone can edit a lock or a baseline, so it names no file outside its folder."""
    return not (Path(name).anchor or ".." in Path(name).parts or "\0" in name)


def recorded_file(home: Path, name: str) -> Path | None:
    """The file that a lock or a baseline names. None if it is gone."""
    file = home / name
    if not is_within_home(name) or is_gone(file):
        return None
    return require_inside(file, root_of(home.resolve()))


def rules_in(home: Path, name: str) -> tuple[Rule, ...] | None:
    """The rules that a recorded file holds today. None if it is gone."""
    try:
        file = recorded_file(home, name)
        if file is None:
            return None
        return read_constitution(file, settings_for(file.parent, {}).rules_at).rules
    except ConstlintError:  # which is reported when that file is checked
        return ()


def texts_of(rules: Iterable[Rule]) -> set[str]:
    return {one_line(rule.wording.text) for rule in rules}


def _names_in(record: Path) -> dict[str, None]:
    """The files that a lock or a baseline lists. Its entries are not decoded, which is slow."""

    def names(document: Any) -> dict[str, None]:
        return dict.fromkeys(stored_json.typed(document["files"], dict))

    if not has_file(record):
        return {}
    return stored_json.read(as_shown(record), _VERSIONS[record.name], names) or {}


def _texts_in(record: Path) -> dict[str, set[str]]:
    """The texts of the rules that a lock or a baseline holds for each file."""
    if record.name == baseline.NAME:
        accepted = baseline.read_baseline(as_shown(record))
        return {name: set(map(baseline.text_of, entries)) for name, entries in accepted.items()}
    lock = lock_file.read_lock(as_shown(record))
    files = lock.files if lock else {}
    return {name: texts_of(entry.rule for entry in entries) for name, entries in files.items()}
