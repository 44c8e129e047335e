"""Stream probes and labelled cases from JSON Lines files."""

import json
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from constlint.records.errors import ConstlintError
from constlint.records.probe import Case, Probe


def read_probes(path: Path, *, private: bool = True) -> Iterator[Probe]:
    for line, row in _rows(path):
        yield _probe(path, line, row, private)


def read_cases(path: Path, *, private: bool = True) -> Iterator[Case]:
    for line, row in _rows(path):
        if not isinstance(row.get("complies"), bool):
            raise ConstlintError(f'{path}:{line}: "complies" must be true or false')
        rule = _text(path, line, row, "rule")
        yield Case(rule, _probe(path, line, row, private), row["complies"])


def _probe(path: Path, line: int, row: dict[str, Any], private: bool) -> Probe:
    id = row.get("id")
    return Probe(
        id=f"{path.name}:{line}" if id in (None, "") else _encodable(str(id)),
        prompt=_text(path, line, row, "prompt"),
        response=_text(path, line, row, "response"),
        private=private,
    )


def _text(path: Path, line: int, row: dict[str, Any], key: str) -> str:
    if key not in row:
        raise ConstlintError(f'{path}:{line}: this line has no "{key}"')
    if not isinstance(row[key], str):
        raise ConstlintError(f'{path}:{line}: "{key}" must be a string')
    return _encodable(row[key]).replace("\r\n", "\n").strip()


def _encodable(text: str) -> str:
    """Logs cut in the middle of an emoji hold half a surrogate pair, which no tokenizer takes."""
    return text.encode(errors="replace").decode()


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    found = False
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large to read"
            raise ConstlintError(
                f"{path}:{number}: invalid JSON: {cause}; each line must hold one whole object"
            ) from error
        if not isinstance(row, dict):
            raise ConstlintError(f"{path}:{number}: each line must hold one JSON object")
        found = True
        yield number, row
    if not found:
        raise ConstlintError(f"{path}: the file is empty")


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.peek(4))
        try:
            yield from TextIOWrapper(file, encoding)
        except UnicodeDecodeError as error:
            raise ConstlintError(f"{path}: not UTF-8 text; save it as UTF-8") from error
