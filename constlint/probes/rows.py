"""Stream the rows of a JSONL, JSON, CSV or Parquet file, each with its place."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from constlint.records.errors import ConstlintError

MAX_ROW_CHARACTERS = 10_000_000
_PARQUET_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Row:
    number: str  # its line, or "row N" in a format without one line a row
    fields: Any = None
    fault: str | None = None


def read_rows(path: Path) -> Iterator[Row]:
    match path.suffix.lower():
        case ".parquet":
            return _parquet(path)
        case ".csv" | ".tsv":
            return _table(path)
    with _open_text(path) as file:
        is_array = file.read(1000).lstrip().startswith("[")
    return _json_array(path) if is_array else json_lines(path)


def json_lines(path: Path) -> Iterator[Row]:
    with _open_text(path) as file:
        for number, line in enumerate(_lines(file, path), start=1):
            if not line.strip():
                continue
            try:
                yield Row(str(number), json.loads(line))
            except (ValueError, RecursionError) as error:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large"
                yield Row(str(number), fault=f"invalid JSON: {cause}; write one object a line")


def _json_array(path: Path) -> Iterator[Row]:
    import ijson

    number = 0
    with _open_text(path) as file:
        utf8 = SimpleNamespace(read=lambda size: file.read(size).encode())
        try:
            for number, item in enumerate(ijson.items(utf8, "item"), start=1):
                yield Row(f"row {number}", item)
        except ijson.JSONError:
            yield Row(f"row {number + 1}", fault="invalid JSON, which hides the rest of the array")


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
            batches = file.iter_batches(_PARQUET_ROWS_AT_ONCE, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from (Row(f"row {number}", row) for number, row in enumerate(rows, start=1))
    except pyarrow.ArrowException as error:
        raise ConstlintError(f"{path}: invalid Parquet: {error}") from error


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    with path.open("rb") as file:
        try:
            yield TextIOWrapper(file, json.detect_encoding(file.peek(4)))
        except UnicodeDecodeError as error:
            raise ConstlintError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_ROW_CHARACTERS), ""), start=1):
        if len(line) == MAX_ROW_CHARACTERS:
            raise ConstlintError(f"{path}:{number}: over {MAX_ROW_CHARACTERS:,} characters")
        yield line
