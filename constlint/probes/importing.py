"""Stream a user's traffic into distinct probes, passing over the rows that give none."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from constlint.probes.rows import Row, read_rows
from constlint.probes.shapes import UnusableRow, to_probe
from constlint.records.probe import Probe, Skipped

DUPLICATE = "duplicate"


def import_traffic(paths: Iterable[Path]) -> Iterator[Probe | Skipped]:
    seen: set[bytes] = set()  # all that is kept of a conversation: about 100 bytes
    for path in paths:
        for row in read_rows(path):
            try:
                yield _new_probe(row, f"{path.name}:{row.number}", seen)
            except UnusableRow as error:
                yield Skipped(f"{path}:{row.number}", str(error))


def _new_probe(row: Row, default_id: str, seen: set[bytes]) -> Probe:
    probe = to_probe(row.usable_fields(), default_id, private=True)
    if not (probe.prompt and probe.response):
        raise UnusableRow("an empty prompt or response")
    digest = hashlib.blake2b(repr(probe.content).encode(), digest_size=16).digest()
    if digest in seen:
        raise UnusableRow(DUPLICATE)
    seen.add(digest)
    return probe
