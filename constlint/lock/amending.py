"""Change single entries of a lock. It is read afresh, since a search takes minutes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from constlint.lock.lock_file import read_lock, write_lock
from constlint.lock.lookup import Lookup, as_applied, places_in
from constlint.lock.sections import stamped
from constlint.lock.stored_json import sole_writer
from constlint.records.lock import Lock, LockEntry
from constlint.records.measurement import Calibration
from constlint.records.revision import Revision, basis_of
from constlint.records.rule import Rule, one_line


def record_search(
    place: Path,
    name: str,
    rules: Sequence[Rule],
    rule: Rule,
    found: tuple[Revision, ...],
    calibration: Calibration,
) -> None:
    """A search that found nothing leaves earlier options where they are."""
    with sole_writer(place):
        lock = read_lock(place)
        # It may have been measured afresh during the search.
        if not lock or lock.calibration != calibration:
            return
        entries = list(Lookup(lock).section(name, rules))
        if (index := places_in(entries, rules).get(rule)) is not None:
            old, in_vain = entries[index], "" if found else basis_of(rule)
            entries[index] = replace(old, options=found or old.options, searched_in_vain=in_vain)
            _save(place, lock, name, entries)


def record_applied(
    place: Path, name: str, rules: Sequence[Rule], applied: Mapping[Rule, str]
) -> None:
    """The rules are the file's as they were before the edit, and `applied` has the new texts."""
    with sole_writer(place):
        if not (lock := read_lock(place)):
            return
        old = Lookup(lock).checked_section(name, rules)
        entries, places = list(old), places_in(old, rules)
        for rule in applied.keys() & places.keys():
            for option in old[places[rule]].options:
                if option.text == applied[rule]:
                    entries[places[rule]] = as_applied(old[places[rule]], option)
        texts = {one_line(entry.rule.wording.text) for entry in entries}
        related = [_related_only_to(texts, entry) for entry in entries]
        _save(place, lock, name, stamped(related, old, lock.calibration))


def _related_only_to(texts: set[str], entry: LockEntry) -> LockEntry:
    covering = entry.covered_by
    return replace(
        entry,
        conflicts=tuple(each for each in entry.conflicts if each.other.wording.text in texts),
        covered_by=covering if covering and covering.other.wording.text in texts else None,
    )


def _save(place: Path, lock: Lock, name: str, entries: Sequence[LockEntry]) -> None:
    """A renamed file takes its entries along."""
    files = dict(lock.files)
    if entries and not os.path.lexists(place.parent / entries[0].rule.path):
        del files[entries[0].rule.path]
    write_lock(place, replace(lock, files={**files, name: tuple(entries)}))
