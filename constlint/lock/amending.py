"""Change single entries of a lock. It is read afresh, since a search takes minutes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from constlint.lock.lock_file import read_lock, write_lock
from constlint.lock.lookup import Lookup, as_applied, key_of
from constlint.records.finding import MeasuredRule
from constlint.records.lock import Lock
from constlint.records.revision import Revision, basis_of
from constlint.records.rule import Rule, one_line


def record_search(
    place: Path, name: str, rules: Sequence[Rule], rule: Rule, found: Revision | None
) -> None:
    """A search that found nothing leaves an earlier suggestion where it is."""
    if lock := read_lock(place):
        entries = [
            replace(
                each,
                suggestion=found or each.suggestion,
                searched_in_vain="" if found else basis_of(rule),
            )
            if key_of(each) == key_of(rule)
            else each
            for each in Lookup(lock).section(name, rules)
        ]
        _save(place, lock, name, entries)


def record_applied(place: Path, name: str, rules: Sequence[Rule]) -> None:
    """`rules` are the file's, now that some have their suggested wording."""
    if not (lock := read_lock(place)):
        return
    present, entries = set(map(key_of, rules)), []
    for each in Lookup(lock).section(name, rules):
        applied = as_applied(each)
        entries.append(applied if applied and key_of(applied) in present else each)
    texts = {one_line(each.rule.wording.text) for each in entries}
    _save(place, lock, name, [_related_only_to(texts, each) for each in entries])


def _related_only_to(texts: set[str], entry: MeasuredRule) -> MeasuredRule:
    covering = entry.covered_by
    return replace(
        entry,
        conflicts=tuple(each for each in entry.conflicts if each.other.wording.text in texts),
        covered_by=covering if covering and covering.other.wording.text in texts else None,
    )


def _save(place: Path, lock: Lock, name: str, entries: Sequence[MeasuredRule]) -> None:
    write_lock(place, replace(lock, files={**lock.files, name: tuple(entries)}))
