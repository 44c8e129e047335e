"""Create a file that holds the user's conversations."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from constlint.records.errors import ConstlintError


@contextmanager
def new_private_file(path: Path) -> Iterator[TextIO]:
    """It appears whole or not at all, and only its owner can read it."""
    if path.exists():
        raise ConstlintError(f"{path} exists; remove it, or choose another name")
    if not path.parent.is_dir():
        raise ConstlintError(f"{path.parent}: no such folder")
    with TemporaryDirectory(prefix=".constlint-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        draft.replace(path)
