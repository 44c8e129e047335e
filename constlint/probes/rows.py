"""Stream the rows of a JSONL, JSON, CSV or Parquet file, each with its place."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from constlint.probes.shapes import KEYS, UnusableRow
from constlint.records.errors import ConstlintError

MAX_ROW_CHARACTERS = 10_000_000
_PARQUET_ROWS_AT_ONCE = 256
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"


@dataclass(frozen=True)
class Row:
    number: str  # its line, or "row N" in a format without one line a row
    fields: Any = None
    fault: str | None = None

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
    return json_rows(path)


def json_rows(path: Path) -> Iterator[Row]:
    # Opened once and never rewound, because it may be a pipe.
    with _open_text(path) as file:
        opening = ""
        while (character := file.read(1)).isspace():
            opening += character
        if character == "[":
            yield from _json_array(file)
        else:
            yield from _json_lines(_lines(file, path, opening + character))


def _json_lines(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, start=1):
        if _UNDECODED.search(line):
            yield Row(str(number), fault=_NOT_UTF8)
        elif line.strip():
            try:
                yield Row(str(number), json.loads(line))
            except (ValueError, RecursionError) as error:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large"
                yield Row(str(number), fault=f"invalid JSON: {cause}; write one object a line")


def _json_array(rest: TextIO) -> Iterator[Row]:
    import ijson

    chunks = chain(["["], iter(lambda: rest.read(1 << 16), ""))
    utf8 = ijson.from_iter(chunk.encode(errors="surrogateescape") for chunk in chunks)
    number = 0
    try:
        for number, item in enumerate(ijson.items(utf8, "item"), start=1):
            yield Row(f"row {number}", item)
    except (ijson.JSONError, UnicodeError):
        fault = "invalid JSON or UTF-8, which hides the rest of the array"
        yield Row(f"row {number + 1}", fault=fault)


def _table(path: Path) -> Iterator[Row]:
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    with _open_text(path) as file:
        lines = _lines(file, path)
        heading = next(lines, "")
        delimiter = max(",;\t|", key=heading.count)
        reader = csv.reader(chain([heading], lines), delimiter=delimiter, strict=True)
        names: list[str] = []
        while True:
            number = str(reader.line_num + 1)
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                yield Row(number, fault="broken quoting, which may hide the lines after it")
                continue
            if not any(cell.strip() for cell in cells):
                continue
            if not names:
                names = cells
            elif any(map(_UNDECODED.search, cells)):
                yield Row(number, fault=_NOT_UTF8)
            elif any(cells[len(names) :]):
                yield Row(
                    number, fault="more cells than columns; quote text that holds a separator"
                )
            else:
                yield Row(number, dict(zip(names, cells, strict=False)))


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
            columns = [name for name in file.schema_arrow.names if name.strip().lower() in KEYS]
            batches = file.iter_batches(_PARQUET_ROWS_AT_ONCE, columns=columns, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from (Row(f"row {number}", row) for number, row in enumerate(rows, start=1))
    except (pyarrow.ArrowException, ValueError) as error:
        raise ConstlintError(f"{path}: invalid Parquet: {error}") from error


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    with path.open("rb") as file:
        try:
            yield TextIOWrapper(file, json.detect_encoding(file.peek(4)), "surrogateescape")
        except UnicodeDecodeError as error:
            raise ConstlintError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def _lines(file: TextIO, path: Path, opening: str = "") -> Iterator[str]:
    """`opening` is what has been read of the file already."""
    first = StringIO(opening + file.readline(MAX_ROW_CHARACTERS))
    rest = iter(lambda: file.readline(MAX_ROW_CHARACTERS), "")
    for number, line in enumerate(chain(first, rest), start=1):
        if len(line) >= MAX_ROW_CHARACTERS:
            raise ConstlintError(f"{path}:{number}: over {MAX_ROW_CHARACTERS:,} characters")
        yield line
