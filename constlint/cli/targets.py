"""The constitutions that a command was given, each with its settings and its home."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from constlint.cli.folders import as_shown, repository_of, upwards
from constlint.cli.settings import settings_for
from constlint.constitution.discovery import find_constitutions
from constlint.constitution.reader import read_constitution
from constlint.lock import baseline, lock_file
from constlint.records.errors import ConstlintError
from constlint.records.rule import Constitution
from constlint.records.settings import Settings


@dataclass(frozen=True)
class Target:
    constitution: Constitution
    settings: Settings
    home: Path  # the folder of its lock and its baseline
    name: str  # its path from there


def find_targets(paths: Sequence[Path], flags: Mapping[str, Any]) -> list[Target]:
    searched = paths or list(map(as_shown, settings_for(Path(), {}).constitutions)) or [Path()]
    return [read_target(file, flags) for file in find_constitutions(searched)]


def read_target(file: Path, flags: Mapping[str, Any]) -> Target:
    root = repository_of(file.absolute().parent)
    # A link in a pull request could otherwise print any file on the runner.
    if root and ".." not in file.parts and not file.resolve().is_relative_to(root.resolve()):
        raise ConstlintError(f"{file}: a link leads out of the repository; name the file itself")
    settings, folder = settings_for(file.parent, flags), file.parent.resolve()
    home = _home(folder, settings)
    name = (folder / file.name).relative_to(home).as_posix()
    return Target(read_constitution(file, settings.rules_at), settings, as_shown(home), name)


def by_home(targets: Iterable[Target]) -> dict[Path, list[Target]]:
    grouped = defaultdict(list)
    for target in targets:
        grouped[target.home].append(target)
    return grouped


def _home(folder: Path, settings: Settings) -> Path:
    for each in upwards(folder):
        is_kept_here = any((each / name).is_file() for name in (lock_file.NAME, baseline.NAME))
        if is_kept_here or each == settings.folder:
            return each
    return repository_of(folder) or (Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)
