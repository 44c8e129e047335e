"""Probe sets and labelled cases on disk. Unlike an import, reading one stops at a bad line."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from constlint.probes.conversation import read_line
from constlint.probes.messages import clean
from constlint.probes.rows import json_rows
from constlint.probes.shapes import UnusableRow
from constlint.probes.shortening import shortened
from constlint.records.errors import ConstlintError
from constlint.records.probe import Case, Probe
from constlint.records.rule import SUBJECTS

Item = TypeVar("Item")


def read_probes(path: Path, *, private: bool = True) -> Iterator[Probe]:
    if path.suffix.lower() in (".csv", ".tsv", ".parquet"):
        raise ConstlintError(f"{path}: convert it to JSONL first, with: constlint probes import")
    return _read(path, partial(_probe, private=private))


def read_cases(path: Path, *, private: bool = True) -> Iterator[Case]:
    def to_case(fields: Any, default_id: str) -> Case:
        probe = _probe(fields, default_id, private=private)
        if not isinstance(fields, dict) or not isinstance(fields.get("rule"), str):
            raise UnusableRow('no "rule"')
        if not isinstance(fields.get("complies"), bool):
            raise UnusableRow('"complies" must be true or false')
        subject = fields.get("subject", "comparison" if probe.rival_reply else "reply")
        if subject not in SUBJECTS:
            raise UnusableRow(f'"subject" must be one of {", ".join(SUBJECTS)}')
        return Case(clean(fields["rule"]), probe, fields["complies"], subject)

    return _read(path, to_case)


def to_line(probe: Probe, **more: object) -> str:
    return json.dumps({"id": probe.id, **probe.to_dict(), **more}, ensure_ascii=False) + "\n"


def _probe(fields: Any, default_id: str, *, private: bool) -> Probe:
    return shortened(read_line(fields, default_id, private=private))


def _read(path: Path, convert: Callable[[Any, str], Item]) -> Iterator[Item]:
    row = None
    for row in json_rows(path):
        try:
            yield convert(row.usable_fields(), row.default_id)
        except UnusableRow as error:
            raise ConstlintError(f"{row.place}: {error}") from error
    if row is None:
        raise ConstlintError(f"{path}: the file is empty")
