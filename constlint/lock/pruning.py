"""Which old entries of a lock or a baseline outlive a run that looked at only some files."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from constlint.records.rule import Rule

Entry = TypeVar("Entry")
Files = Mapping[str, tuple[Entry, ...]]


def updated(
    old: Files[Entry],
    new: Files[Entry],
    rules_in: Callable[[str], Sequence[Rule] | None],
    key: Callable[[Entry | Rule], Hashable],
    *,
    saw_every_file: bool,
) -> dict[str, tuple[Entry, ...]]:
    """`rules_in` gives what a file holds today, or None if it is gone."""
    written = {key(entry) for entries in new.values() for entry in entries}
    files = {}
    moved_away: set[Hashable] = set()
    for name in old.keys() - new.keys():
        recorded, rules = set(map(key, old[name])), rules_in(name)
        moved_away |= set(map(key, rules or ())) - recorded
        # A file that is gone may have been renamed to one that this run did not see.
        if rules is not None or (not saw_every_file and written.isdisjoint(recorded)):
            files[name] = old[name]
    moved_away -= written
    for name, entries in new.items():
        files[name] = (*entries, *(each for each in old.get(name, ()) if key(each) in moved_away))
    return files
