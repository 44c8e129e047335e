"""Match the rules of today's files with the measurements in a lock."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches

from constlint.constitution.definitions import Glossary
from constlint.lock.sections import Key, key_of, with_gaps_marked
from constlint.records.finding import MeasuredRule, Relation
from constlint.records.lock import Lock, LockEntry
from constlint.records.measurement import Evidence
from constlint.records.revision import Revision, basis_of
from constlint.records.rule import Example, Rule, Subject, Wording, one_line


def places_in(section: Sequence[MeasuredRule], rules: Sequence[Rule]) -> dict[Rule, int]:
    """The index of each rule's own entry. Twins take theirs in order."""
    free: defaultdict[Key, list[int]] = defaultdict(list)
    for index in reversed(range(len(section))):
        free[key_of(section[index])].append(index)
    return {rule: own.pop() for rule in rules if (own := free[key_of(rule)])}


def as_applied(entry: LockEntry, new: Revision) -> LockEntry:
    """The entry that its rule would have under one of its options."""
    wording = Wording(new.text, Glossary(entry.rule.wording.definitions).used_by(new.text))
    return LockEntry(
        replace(entry.rule, wording=wording),
        new.measurement,
        entry.calibration,
        new.precedents,
        is_compared=entry.is_compared,
        follows_heading=entry.follows_heading,
    )


class Lookup:
    def __init__(self, lock: Lock) -> None:
        self.lock = lock
        self._anywhere = {key_of(each): each for entries in lock.files.values() for each in entries}

    def recall(self, path: str, rules: Sequence[Rule]) -> dict[Rule, MeasuredRule]:
        """The rules that the lock has measured, with whatever else of theirs still applies."""
        section = self.checked_section(path, rules)
        # A suggestion may have been applied by hand, or from a review.
        applied = (as_applied(entry, option) for entry in section for option in entry.options)
        own = {key_of(each): each for each in (*applied, *section)}
        # Twins share a wording, and may differ in their examples and priority.
        twins = {_twin_key(entry.rule): entry for entry in section}
        entries = {}
        for rule in rules:
            key = key_of(rule)
            entry = twins.get(_twin_key(rule)) or own.get(key) or self._anywhere.get(key)
            if entry:
                entries[rule] = entry
        by_text = {one_line(rule.wording.text): rule for rule in reversed(entries)}
        suggestions = self._suggestions(path, rules)

        def related(relation: Relation | None) -> Relation | None:
            other = relation and by_text.get(relation.other.wording.text)
            return replace(relation, other=other) if relation and other else None

        return {
            rule: replace(
                entry,
                rule=rule,
                precedents=tuple(_precedents(rule, entry)),
                conflicts=tuple(filter(None, map(related, entry.conflicts))),
                covered_by=related(entry.covered_by),
                is_compared=entry.is_compared
                and key_of(rule) in own
                and (entry.rule.priority or 0) == (rule.priority or 0),
                options=suggestions.get(rule, ()),
                locked_subject=self._other_subject(entry, rule),
            )
            for rule, entry in entries.items()
        }

    def _other_subject(self, entry: MeasuredRule, rule: Rule) -> Subject | None:
        knows_subjects = self.lock.calibration.method > 1
        return entry.subject if knows_subjects and entry.subject != rule.subject else None

    def with_history(self, path: str, measured: Sequence[MeasuredRule]) -> list[MeasuredRule]:
        """Mark the undecided rules that were ambiguous before an edit."""

        def may_be_undecided(result: MeasuredRule) -> bool:
            return result.measurement.status == "undecided" or result.is_missing

        if not any(map(may_be_undecided, measured)):
            return list(measured)
        rules = [each.rule for each in measured]
        marked = {
            rule
            for rule, old in _forerunners(rules, self.section(path, rules))
            if old.was_ambiguous
            or (old.measurement.status == "ambiguous" and key_of(old) != key_of(rule))
        }
        return [
            replace(each, was_ambiguous=True)
            if each.rule in marked and may_be_undecided(each)
            else each
            for each in measured
        ]

    def with_suggestions(self, path: str, measured: Sequence[MeasuredRule]) -> list[MeasuredRule]:
        """For rules that the panel has measured afresh."""
        suggestions = self._suggestions(path, [each.rule for each in measured])
        return [replace(each, options=suggestions.get(each.rule, ())) for each in measured]

    def _suggestions(self, path: str, rules: Sequence[Rule]) -> dict[Rule, tuple[Revision, ...]]:
        """Each was verified against one intent, priority and set of examples, in one file."""
        section = self.section(path, rules)
        if not any(each.options for each in section):
            return {}
        places = places_in(section, rules)
        # A file that the lock does not name is the same one only if it has no other rules.
        if path not in self.lock.files and len(places) < len(rules):
            return {}
        stored = ((rule, section[index].options) for rule, index in places.items())
        return {rule: own for rule, own in stored if own and own[0].basis == basis_of(rule)}

    def checked_section(self, path: str, rules: Sequence[Rule]) -> list[LockEntry]:
        """The file's section, in which the entries that never met are marked as not compared."""
        section, keys = self.section(path, rules), set(map(key_of, rules))
        present = [
            entry
            for entry in section
            if key_of(entry) in keys
            or any(key_of(as_applied(entry, own)) in keys for own in entry.options)
        ]
        return with_gaps_marked(section, present)

    def section(self, path: str, rules: Sequence[Rule]) -> tuple[LockEntry, ...]:
        """The file's own entries or, if it was renamed, those that it has most in common with."""
        if path in self.lock.files:
            return self.lock.files[path]
        entries = filter(None, map(self._anywhere.get, map(key_of, rules)))
        commonest = Counter(each.rule.path for each in entries).most_common(1)
        return self.lock.files[commonest[0][0]] if commonest else ()


def _twin_key(rule: Rule) -> Key:
    return key_of(rule), rule.examples, rule.priority or 0, rule.subject


def _precedents(rule: Rule, entry: MeasuredRule) -> Iterator[tuple[Example, Evidence | None]]:
    decided = {(each.prompt, each.response): evidence for each, evidence in entry.precedents}
    for example in rule.examples:
        if (example.prompt, example.response) in decided:
            yield example, decided[example.prompt, example.response]


def _forerunners(
    rules: Sequence[Rule], entries: Sequence[MeasuredRule]
) -> Iterator[tuple[Rule, MeasuredRule]]:
    """The entry with the rule's wording, or else with its id, or else the one in its place."""
    old, new = [key_of(each) for each in entries], list(map(key_of, rules))
    by_key = dict(zip(old, entries, strict=True))
    by_id = {each.rule.id: each for each in entries}
    present, ids = set(new), {rule.id for rule in rules}
    for _, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        gone = {
            each.rule.wording.text: each
            for each in entries[old_start:old_end]
            if key_of(each) not in present and each.rule.id not in ids
        }
        edited = []
        for rule in rules[start:end]:
            if entry := by_key.get(key_of(rule)) or by_id.get(rule.id):
                yield rule, entry
            else:
                edited.append(rule)
        if len(edited) == len(gone):
            yield from zip(edited, gone.values(), strict=True)
        else:
            for rule in edited:
                for text in get_close_matches(rule.wording.text, gone, n=1, cutoff=0.5):
                    yield rule, gone[text]
