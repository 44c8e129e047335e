"""`lock`: bring each lock up to date with its files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from constlint.lock.lock_file import NAME, read_lock, write_lock
from constlint.lock.lookup import Lookup
from constlint.lock.pruning import dropped, updated
from constlint.lock.sections import as_entries, key_of, stamped
from constlint.lock.stored_json import sole_writer
from constlint.measure.comparison import compare_rules
from constlint.measure.forecast import forecast_comparing
from constlint.measure.procedure import measure_rules
from constlint.project import options
from constlint.project.checkout import Checkout, homes_to_update, searched_folders
from constlint.project.drift import choices_of, require_same_settings
from constlint.project.files import as_shown, place_of, read_constitution, real
from constlint.project.targets import Project, Target, by_home, recorded_file
from constlint.records.errors import ConstlintError
from constlint.records.finding import Finding, MeasuredRule
from constlint.records.frozen import frozen
from constlint.records.lock import Lock, LockEntry
from constlint.records.measurement import Calibration
from constlint.records.privacy import without_private_text
from constlint.records.rule import Rule
from constlint.records.settings import Settings
from constlint.records.updates import Dropped, LockUpdate, StatusChange
from constlint.report import json_output
from constlint.report.lock_changes import render_lock
from constlint.workflows.call import Call, Report
from constlint.workflows.check import open_locks
from constlint.workflows.panels import Panels, require_same_sample

Files = Mapping[str, tuple[LockEntry, ...]]


@frozen
class LockResult(Report):
    """What changed in each lock."""

    locks: tuple[LockUpdate, ...]
    findings: tuple[Finding, ...]  # on the files that were not covered

    def _render(self, output_format: str) -> str:
        if output_format == "json":
            return json_output.render_locks(self.locks, self.findings)
        return "\n".join(map(render_lock, self.locks))


def lock(call: Call, *, remeasure: bool, store_conversations: bool) -> LockResult:
    stores = bool(options.parse("store_conversations", store_conversations, options.switch))
    call.require_saved("lock")
    coverage = call.cover()
    lookups = open_locks(coverage.targets)
    locker = Locker(call.panels, stores, searched_folders(call.paths, coverage))
    updates: list[LockUpdate] = []
    try:
        for home, targets in homes_to_update(coverage, NAME).items():
            if not targets:
                updates.append(locker.prune(home))
            elif remeasure:
                old = lookups[home].lock if home in lookups else None
                updates.extend(locker.remeasure(targets, old, call.flags))
            else:
                updates.append(locker.update(targets))
    except ConstlintError as error:
        error.result = LockResult(tuple(updates), tuple(coverage.findings)) if updates else None
        raise
    result = LockResult(tuple(updates), tuple(coverage.findings))
    call.account_for(coverage, result)
    return result


@frozen
class Locker:
    """Updates locks. Each method takes the targets of one home, and returns what changed."""

    panels: Panels
    store_conversations: bool
    searched: Sequence[Path] = ()  # the folders in which the run looked for constitutions

    def update(self, targets: Sequence[Target]) -> LockUpdate:
        """Measure and compare what the lock lacks."""
        while True:
            seen = read_lock(targets[0].home / NAME)
            if changes := self._attempt(targets, seen, seen, remeasure=False):
                return changes
            targets = list(map(_reread, targets))

    def prune(self, home: Path) -> LockUpdate:
        """Drop the entries of files that are gone, from a lock that has no file in this run."""
        place = home / NAME
        with sole_writer(place):
            lock = read_lock(place)
            old = lock.files if lock else {}
            files = updated(old, {}, Checkout(home, [], self.searched), key_of)
            if lock:
                write_lock(place, replace(lock, files=files))
        return _changes(place, {}, [], old, files)

    def remeasure(
        self, targets: Sequence[Target], old: Lock | None, flags: Mapping[str, Any]
    ) -> Iterator[LockUpdate]:
        """Measure every file in the lock afresh. Those with other settings get their own lock."""
        named = {target.name for target in targets}
        staying, *leaving = _by_panel_settings([*targets, *_others_in(old, targets, flags)])
        still_here = [target for target in staying if target.name in named]
        for group in leaving:
            if still_here or any(target.name in named for target in group):
                for moved in by_home(map(_beside_its_settings, group)).values():
                    yield self._replace(moved, old, flags)
        if still_here:
            yield self._replace(still_here, old, flags)

    def _replace(
        self, targets: Sequence[Target], former: Lock | None, flags: Mapping[str, Any]
    ) -> LockUpdate:
        while True:
            seen = read_lock(targets[0].home / NAME)
            everything = [*targets, *_others_in(seen, targets, flags)]
            if changes := self._attempt(everything, seen, seen or former, remeasure=True):
                return changes
            targets = list(map(_reread, targets))

    def _attempt(
        self, targets: Sequence[Target], seen: Lock | None, history: Lock | None, *, remeasure: bool
    ) -> LockUpdate | None:
        """Measure with no mutex held, and then write. None if another run has got in the way.

        The next attempt finds this one's answers in the cache.
        """
        home, place = targets[0].home, targets[0].home / NAME
        lookup, kept = Lookup(history) if history else None, None if remeasure else seen
        before: dict[Rule, MeasuredRule] = {}
        for target in targets:
            before |= lookup.recall(target.name, target.constitution.rules) if lookup else {}
        calibration, after = _measure(targets, before if kept else {}, kept, self.panels)
        sections = {
            target.name: self._section(target, after, lookup, calibration) for target in targets
        }
        choices = choices_of(min(targets, key=_depth), kept)
        checkout = Checkout(home, targets, self.searched)
        with sole_writer(place):
            latest = read_lock(place)
            if latest != seen and (remeasure or _is_overtaken(seen, latest, calibration, sections)):
                return None
            old = latest.files if latest else {}
            is_comparable = latest and latest.calibration == calibration
            files = updated(old if is_comparable else {}, sections, checkout, key_of)
            for name, entries in files.items():
                if name in sections:
                    # These wait for a file that their rules have moved to.
                    own, waiting = sections[name], entries[len(sections[name]) :]
                    apart = (replace(entry, is_compared=False, stamp=None) for entry in waiting)
                    files[name] = (*own, *apart)
                elif latest and len(entries) < len(old[name]):
                    files[name] = _without_moved_rules(latest, name, entries)
            write_lock(place, Lock(calibration, files, choices))
        return _changes(place, before, [*after.values()], old, files)

    def _section(
        self,
        target: Target,
        measured: Mapping[Rule, MeasuredRule],
        lookup: Lookup | None,
        calibration: Calibration,
    ) -> tuple[LockEntry, ...]:
        rules = target.constitution.rules
        entries, old = [measured[rule] for rule in rules], []
        if lookup:
            entries = lookup.with_history(target.name, entries)
            if lookup.lock.calibration == calibration:
                old = lookup.checked_section(target.name, rules)
        if not self.store_conversations:
            entries = without_private_text(entries)
        return stamped(as_entries(entries, old, target.constitution), old, calibration)


def _by_panel_settings(targets: Sequence[Target]) -> list[list[Target]]:
    """Group the targets that can share a lock. Those under the outermost settings come first."""
    groups: dict[Settings, list[Target]] = {}
    for target in sorted(targets, key=_depth):
        groups.setdefault(target.settings.of_the_panel, []).append(target)
    return list(groups.values())


def shared_settings(targets: Sequence[Target]) -> Settings:
    (first, *_), *others = _by_panel_settings(targets)
    if others:
        path = others[0][0].constitution.path
        raise ConstlintError(
            f"{path} has other settings for the panel than {first.constitution.path}, so it needs "
            f"a lock of its own; `constlint lock --remeasure {path}` gives it one"
        )
    return first.settings


def _measure(
    targets: Sequence[Target],
    known: Mapping[Rule, MeasuredRule],
    kept: Lock | None,
    panels: Panels,
) -> tuple[Calibration, dict[Rule, MeasuredRule]]:
    settings, place = shared_settings(targets), targets[0].home / NAME
    rules = [rule for target in targets for rule in target.constitution.rules]
    new = [rule for rule in rules if rule not in known or _needs_asking(known[rule])]
    recorded = kept.calibration if kept else None
    if kept:
        require_same_settings(kept, targets[0])
        if not new and not any(entry.lacks_comparisons for entry in known.values()):
            require_same_sample(kept.calibration, settings, place)
            return kept.calibration, dict(known)
    panel, begin = panels.open_for_lock(settings, recorded, place), panels.progress.begin
    panels.progress.expect(forecast_comparing(len(new)))
    results = measure_rules(new, panel, settings, begin, recorded)
    merged = {**known, **{measured.rule: measured for measured in results.rules}}
    if not any(measured.measurement.parts for measured in merged.values()):
        raise ConstlintError(f"no rule could be measured: {merged[rules[0]].measurement.reason}")
    compared = compare_rules([merged[rule] for rule in rules], panel.writer, begin)
    panels.judges.confirm_servers()
    return results.calibration, {measured.rule: measured for measured in compared}


def _needs_asking(entry: MeasuredRule) -> bool:
    """Whether to measure a locked rule again."""
    was_skipped = not entry.measurement.parts or entry.is_missing
    return was_skipped or entry.lacks_precedents or entry.has_a_new_subject


def _is_overtaken(
    seen: Lock | None, latest: Lock | None, calibration: Calibration, sections: Files
) -> bool:
    """Whether another run has written what this one's `sections` cannot simply be added to."""
    if latest is None:
        return False
    earlier = seen.files if seen else {}
    has_other_choices = latest.choices and seen and seen.choices not in (None, latest.choices)
    return (
        seen is None
        or latest.calibration != calibration
        or bool(has_other_choices)
        or any(latest.files.get(name) != earlier.get(name) for name in sections)
    )


def _without_moved_rules(lock: Lock, name: str, left: Sequence[LockEntry]) -> tuple[LockEntry, ...]:
    """Keep the record of comparisons whole in a file that some rules have left."""
    old = Lookup(lock).checked_section(name, [entry.rule for entry in left])
    keys = set(map(key_of, left))
    return stamped([entry for entry in old if key_of(entry) in keys], old, lock.calibration)


def _changes(
    place: Path,
    before: Mapping[Rule, MeasuredRule],
    after: Sequence[MeasuredRule],
    old: Files,
    new: Files,
) -> LockUpdate:
    """Sum up how the run's rules changed status, and what the lock's files lost."""

    def listed(entries: Sequence[tuple[str, LockEntry]]) -> tuple[Dropped, ...]:
        return tuple(
            Dropped(name, entry.rule.wording.text, entry.measurement.status)
            for name, entry in entries
        )

    statuses = {rule: entry.measurement.status for rule, entry in before.items()}
    changes = (
        StatusChange(entry.rule, statuses.get(entry.rule), entry.measurement.status)
        for entry in after
    )
    return LockUpdate(
        str(place),
        rules=len(after),
        unanswered=sum(entry.has_gaps for entry in after),
        changes=tuple(change for change in changes if change.before != change.after),
        dropped=listed(dropped(old, new, key_of)),
        lapsed=listed(_lapsed(old, new)),
    )


def _lapsed(old: Files, new: Files) -> list[tuple[str, LockEntry]]:
    """List the old entries whose suggestions were neither kept nor applied."""
    entries = [entry for section in new.values() for entry in section]
    texts = {option.text for entry in entries for option in entry.options}
    texts |= {entry.rule.wording.text for entry in entries}
    return [
        (name, entry)
        for name in sorted(old)
        for entry in old[name]
        if entry.options and texts.isdisjoint(option.text for option in entry.options)
    ]


def _others_in(
    lock: Lock | None, targets: Sequence[Target], flags: Mapping[str, Any]
) -> list[Target]:
    home, project = targets[0].home, Project(flags)
    names = sorted(lock.files.keys() - {target.name for target in targets}) if lock else []
    files = filter(None, (recorded_file(home, name) for name in names))
    included = (file for file in files if not project.excludes(place_of(file)))
    return [other for other in map(project.read, included) if other.home == home]


def _beside_its_settings(target: Target) -> Target:
    home = target.settings.folder or real(target.home)
    name = (real(target.home) / target.name).relative_to(home).as_posix()
    return replace(target, home=as_shown(home), name=name)


def _reread(target: Target) -> Target:
    """Read a file again, since the run that got in the way may have been `fix --write`."""
    path = Path(target.constitution.path)
    return replace(target, constitution=read_constitution(path, target.settings.rules_at))


def _depth(target: Target) -> int:
    return len(target.settings.folder.parts) if target.settings.folder else 0
