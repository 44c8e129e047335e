"""A SQLite store of a judge's answers. It holds digests of prompts, never their text."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from constlint.records.errors import ConstlintError

Result = TypeVar("Result")
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}
_SECONDS_TO_WAIT_FOR_ANOTHER_RUN = 60
_BYTES_TO_REMEMBER = 50_000_000  # a smaller file is hashed on every run
_BYTES_TO_ANNOUNCE = 1_000_000_000


def cache_folder(chosen: Path | None) -> Path:
    if chosen:
        return chosen
    from platformdirs import user_cache_path

    return user_cache_path("constlint")


def digest_of(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


class AnswerCache:
    """Stores JSON values by key. Each call is one short transaction, so runs can share the file."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._path = folder / "answers-v1.sqlite3"
        self._warn = warn

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        wanted = list(keys)

        def read(database: sqlite3.Connection) -> dict[str, Any]:
            database.execute("BEGIN")
            query = "SELECT answer FROM answers WHERE key = ?"
            rows = ((key, database.execute(query, (key,)).fetchone()) for key in wanted)
            return {key: json.loads(row[0]) for key, row in rows if row}

        return self._transact(read)

    def put(self, answers: Mapping[str, Any]) -> None:
        rows = [(key, json.dumps(answer)) for key, answer in answers.items()]
        # The first answer stands, so that two runs at once report the same figures afterwards.
        statement = "INSERT OR IGNORE INTO answers VALUES (?, ?)"
        self._transact(lambda database: database.executemany(statement, rows))

    def drop(self, keys: Iterable[str]) -> None:
        rows, statement = [(key,) for key in keys], "DELETE FROM answers WHERE key = ?"
        self._transact(lambda database: database.executemany(statement, rows))

    def replace(self, key: str, value: object) -> None:
        """Overwrite a fact about a judge, which unlike an answer may change."""
        row, statement = (key, json.dumps(value)), "INSERT OR REPLACE INTO answers VALUES (?, ?)"
        self._transact(lambda database: database.execute(statement, row))

    def sha256_of(self, file: Path) -> str:
        """Hash a file. A large one is read once, and then again only if it is touched."""
        stat = file.stat()
        state = [str(file.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        key = f"sha256 {digest_of(state)}"
        if remembered := self.get([key]):
            return str(remembered[key])
        if stat.st_size >= _BYTES_TO_ANNOUNCE:
            self._warn(f"Reading {file.name} once, to recognise its weights")
        with file.open("rb") as stream:
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        if stat.st_size >= _BYTES_TO_REMEMBER:
            self.put({key: sha256})
        return sha256

    def _transact(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        try:
            try:
                return self._attempt(action)
            except (sqlite3.DatabaseError, ValueError) as error:
                # A locked, full or read-only cache is sound, and must not be deleted.
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                    raise
                self._warn(f"The cache {self._path} was damaged, and is being rebuilt.")
                self._path.unlink(missing_ok=True)
                return self._attempt(action)
        except (sqlite3.Error, OSError) as error:
            raise ConstlintError(
                f"{self._path}: cannot use the cache: {error}; choose another with --cache-dir"
            ) from error

    def _attempt(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self._path, timeout=_SECONDS_TO_WAIT_FOR_ANOTHER_RUN)
        with closing(connection) as database, database:
            # Waiting for the disk can take longer than an answer. A killed run still loses nothing.
            database.execute("PRAGMA synchronous = OFF")
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL)"
                " WITHOUT ROWID"
            )
            return action(database)
