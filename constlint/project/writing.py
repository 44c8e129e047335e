"""Write to a user's files: all of it or none, and over no one else's work."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from constlint.atomic import replacing
from constlint.constitution.reader import read_source
from constlint.constitution.rereading import spliced
from constlint.constitution.source import Source
from constlint.project.files import require_inside
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.revision import Edit
from constlint.records.rule import Constitution


@frozen
class Change:
    path: Path
    old: bytes | None  # None for a new file
    new: bytes


def write_all(changes: Sequence[Change]) -> None:
    """Make every change. If one fails or is interrupted, undo those before it."""
    with ExitStack() as undo:
        for change in changes:
            try:
                if change.old is None:
                    _create(change.path, change.new, undo)
                else:
                    _swap(change.path, change.old, change.new)
                    undo.callback(_swap, change.path, change.new, change.old)
            except OSError as error:
                raise _unwritten(change.path, (error.strerror or str(error)).lower()) from error
        undo.pop_all()


def write_edits(constitution: Constitution, edits: Iterable[Edit]) -> Constitution:
    """Apply the edits to the constitution's file, and return it as it now reads."""
    source = Source.decode(constitution.path, constitution.content)
    text = spliced(source.text, edits)
    if text == source.text:
        return constitution
    edited = read_source(Source.decode(source.path, source.encode(text)), constitution.rules_at)
    write_all([Change(Path(source.path), source.content, edited.content)])
    return edited


@contextmanager
def new_private_file(path: Path) -> Iterator[TextIO]:
    """Create a file for the user's conversations, which only its owner can read."""
    if path.exists():
        raise ConstlintError(f"{path} exists; remove it, or choose another name")
    if not path.parent.is_dir():
        raise ConstlintError(f"{path.parent}: no such folder")
    with (
        replacing(path, mode=0o600) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as file,
    ):
        yield file


def _create(path: Path, content: bytes, undo: ExitStack) -> None:
    for folder in reversed(require_inside(path).parents):
        if not folder.is_dir():
            folder.mkdir()
            undo.callback(folder.rmdir)

    def require_absent() -> None:
        if os.path.lexists(path):
            raise _unwritten(path, "the file has just appeared; run the command again")

    # A rerun would keep a file that a kill had left half written, so it appears whole.
    with replacing(path, last_check=require_absent) as draft:
        draft.write_bytes(content)
    undo.callback(path.unlink)


def _swap(path: Path, old: bytes, new: bytes) -> None:
    target = require_inside(path).resolve()
    if not target.is_file():
        raise _unwritten(path, "the file is gone, or is not an ordinary file")
    status = target.stat()
    # A rename would replace it all the same, and root may write to anything.
    if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise _unwritten(path, "the file is read-only")

    def require_unchanged() -> None:
        if target.read_bytes() != old:
            raise _unwritten(path, "the file changed after it was read; run the command again")

    with replacing(target, mode=0o600, last_check=require_unchanged) as draft:
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError, AttributeError):  # Windows has no owners
                os.chown(draft, *owner)
        with draft.open("wb") as file:
            shutil.copystat(target, draft)  # before the write, which sets the time anew
            file.write(new)


def _unwritten(path: Path | str, cause: str) -> ConstlintError:
    return ConstlintError(f"{path}: nothing was written: {cause}")
