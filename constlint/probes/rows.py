"""Stream the rows of a JSONL, JSON, CSV or Parquet file, each with its place."""

import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from constlint.probes import shapes
from constlint.probes.messages import is_messages
from constlint.probes.shapes import UnusableRow, spelled
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen

MAX_LINE_CHARACTERS = 10_000_000
MAX_OBJECT_CHARACTERS = 50_000_000  # of one value in a JSON file, which is held whole
_CHUNK = 1 << 16
_PARQUET_ROWS_AT_ONCE = 256
_LINES_ABOVE_HEADING = 20
_DELIMITERS = ",;\t|"
_COLUMNS = frozenset(
    (*shapes.CONVERSATION, *shapes.PROMPT, *shapes.REPLY, *shapes.CHOSEN, *shapes.SPEAKER)
)
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"


@frozen
class Row:
    """What a file holds in one place, or why that could not be read."""

    path: str
    number: str  # its line, or "row N" in a format without one line a row
    fields: Any = None
    fault: str | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.number}"

    @property
    def default_id(self) -> str:
        return f"{os.path.basename(self.path)}:{self.number}"

    def usable_fields(self) -> Any:
        if self.fault:
            raise UnusableRow(self.fault)
        return self.fields


def read_rows(path: Path) -> Iterator[Row]:
    match path.suffix.lower():
        case ".parquet":
            return _parquet(path)
        case ".csv" | ".tsv":
            return _table(path)
        case ".gz" | ".zip" | ".zst" | ".xlsx":
            raise ConstlintError(f"{path}: unpack it first, to JSONL, JSON, CSV or Parquet")
        case ".eval":
            raise ConstlintError(f"{path}: convert it first, with: inspect log convert --to json")
    return json_rows(path)


def json_rows(path: Path) -> Iterator[Row]:
    """Read JSON Lines, one array, or objects that are laid out over several lines."""
    # Opened once and never rewound, because it may be a pipe.
    with _open_text(path) as file:
        blank_lines = 0
        while (first := file.readline(MAX_LINE_CHARACTERS)).isspace():
            blank_lines += 1
        opening, is_json = first.strip(), path.suffix.lower() == ".json"
        top = [first]
        if opening.startswith("[") and _is_messages(opening):
            top.append(file.readline(MAX_LINE_CHARACTERS))
            is_array = is_json and not top[1].strip()  # or else each line is a conversation
        else:
            is_array = opening.startswith("[")
        if is_array or opening == "{" or (is_json and opening[-1:] not in "}]"):
            chunks = chain(top, iter(lambda: file.read(_CHUNK), ""))
            yield from _json_values(path, chunks, "item" if is_array else "")
        else:
            yield from _json_lines(path, _lines(file, path, top), 1 + blank_lines)


def _is_messages(line: str) -> bool:
    try:
        return is_messages(json.loads(line))
    except (ValueError, RecursionError):
        return False


def _json_lines(path: Path, lines: Iterator[str], start: int) -> Iterator[Row]:
    name = str(path)
    for number, line in enumerate(lines, start):
        if _UNDECODED.search(line):
            yield Row(name, str(number), fault=_NOT_UTF8)
        elif line.strip():
            try:
                yield Row(name, str(number), json.loads(line))
            except (ValueError, RecursionError) as error:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large"
                fault = f"invalid JSON: {cause}; write one object a line"
                yield Row(name, str(number), fault=fault)


def _json_values(path: Path, chunks: Iterator[str], prefix: str) -> Iterator[Row]:
    """Stream the values at `prefix`: "item" for an array's items, or "" for the outermost."""
    import ijson

    number = held = 0

    def encoded() -> Iterator[bytes]:
        nonlocal held
        for chunk in chunks:
            if (held := held + len(chunk)) > MAX_OBJECT_CHARACTERS:
                raise ConstlintError(
                    f"{path}:row {number + 1}: over {MAX_OBJECT_CHARACTERS:,} characters; "
                    "save it as JSONL, one conversation a line"
                )
            yield chunk.encode(errors="surrogateescape")

    try:
        for value in ijson.items(ijson.from_iter(encoded()), prefix, multiple_values=True):
            number, held = number + 1, 0
            yield Row(str(path), f"row {number}", value)
    except (ijson.JSONError, UnicodeError):
        fault = "invalid JSON or UTF-8, which hides the rest of the file"
        yield Row(str(path), f"row {number + 1}", fault=fault)


def _table(path: Path) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    name = str(path)
    with _open_text(path) as file:
        lines = _lines(file, path)
        top = list(islice(lines, _LINES_ABOVE_HEADING)) or [""]
        titles = next((index for index, line in enumerate(top) if _is_heading(line)), 0)
        delimiter = max(_DELIMITERS, key=top[titles].count)
        reader = csv.reader(chain(top[titles:], lines), delimiter=delimiter, strict=True)
        columns: list[str] = []
        while True:
            number = str(titles + reader.line_num + 1)
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                yield Row(name, number, fault="broken quoting, which may hide the lines after it")
                continue
            if not any(cell.strip() for cell in cells) or cells == columns:
                continue
            if not columns:
                columns = cells
                _refuse_repeats(path, columns)
            elif any(map(_UNDECODED.search, cells)):
                yield Row(name, number, fault=_NOT_UTF8)
            elif any(cells[len(columns) :]):
                fault = "more cells than columns; quote text that holds a separator"
                yield Row(name, number, fault=fault)
            else:
                yield Row(name, number, dict(zip(columns, cells, strict=False)))


def _is_heading(line: str) -> bool:
    cells = re.split(f"[{_DELIMITERS}]", line.replace('"', ""))
    return any(spelled(cell) in _COLUMNS for cell in cells if len(cell) < 100)


def _refuse_repeats(path: Path, columns: list[str]) -> None:
    for column, count in Counter(map(spelled, columns)).items():
        if count > 1 and column in _COLUMNS:
            raise ConstlintError(f'{path}: {count} columns are named "{column}"; keep one')


def _parquet(path: Path) -> Iterator[Row]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise ConstlintError(
            f"{path}: Parquet needs the 'parquet' extra; "
            'in a clone of constlint, run: pip install ".[parquet]"'
        ) from error
    try:
        # With a buffer, a row group is streamed instead of being read whole.
        with ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            # Other columns may be large, or hold times that Python cannot represent.
            columns = [
                column.name
                for column in file.schema_arrow
                if spelled(column.name) in ("id", *_COLUMNS)
                or (
                    "string" in str(column.type) and not re.search(r"binary|\[ns", str(column.type))
                )
            ]
            batches = file.iter_batches(_PARQUET_ROWS_AT_ONCE, columns=columns, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, start=1):
                yield Row(
                    str(path), f"row {number}", {k: _without_nulls(v) for k, v in row.items()}
                )
    except (pyarrow.ArrowException, ValueError) as error:
        raise ConstlintError(f"{path}: invalid Parquet: {error}") from error


def _without_nulls(value: Any) -> Any:
    """Parquet gives every object the fields of all the others in its column."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    with path.open("rb") as file:
        try:
            yield TextIOWrapper(file, json.detect_encoding(file.peek(4)), "surrogateescape")
        except UnicodeDecodeError as error:
            raise ConstlintError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def _lines(file: TextIO, path: Path, top: Sequence[str] = ()) -> Iterator[str]:
    """The lines that have been read already, and the rest."""
    rest = iter(lambda: file.readline(MAX_LINE_CHARACTERS), "")
    for number, line in enumerate(chain(top, rest), start=1):
        if len(line) >= MAX_LINE_CHARACTERS:
            raise ConstlintError(f"{path}:{number}: over {MAX_LINE_CHARACTERS:,} characters")
        yield line
