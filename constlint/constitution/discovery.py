"""Find the constitutions that the paths on a command line stand for."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from constlint.records.errors import ConstlintError

_NAME = re.compile(r".*constitution.*\.(?:ya?ml|json|md|txt)", re.IGNORECASE)


def find_constitutions(paths: Sequence[Path]) -> list[Path]:
    """A file stands for itself, and a folder for the files in it that have a usual name."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = _in_folder(path) if path.is_dir() else [path]
        if not files:
            raise ConstlintError(
                f"{path}: no *constitution*.yaml, .json, .md or .txt in this folder; name the file"
            )
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _in_folder(top: Path) -> list[Path]:
    """Beside a YAML constitution, a page or a schema of that name is likely to be about it."""
    files = sorted(_search(top))
    return [file for file in files if file.suffix.lower() in (".yaml", ".yml")] or files


def _search(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not _is_foreign(Path(folder, name))]
        for file in (Path(folder, name) for name in names if _NAME.fullmatch(name)):
            # A link in a pull request could otherwise print any file on the runner.
            if file.resolve().is_relative_to(top.resolve()):
                yield file


def _is_foreign(folder: Path) -> bool:
    is_environment = folder.name == "node_modules" or (folder / "pyvenv.cfg").exists()
    return folder.name.startswith(".") or is_environment
