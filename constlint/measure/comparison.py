"""Compare rules with the others in their constitution."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import replace

from constlint.backends.judge import Judge
from constlint.measure.conflicts import find_conflicts
from constlint.measure.redundancy import find_redundant
from constlint.panel.interpreters import Readings, restate
from constlint.records.finding import MeasuredRule, Relation
from constlint.records.revision import Revision
from constlint.records.rule import Rule, Wording


def compare_rules(
    measured: Sequence[MeasuredRule], judge: Judge, begin: Callable[[str], None]
) -> list[MeasuredRule]:
    """Two rules that have both been compared already keep what was found of them."""
    begin("Comparing rules")
    by_path: defaultdict[str, list[MeasuredRule]] = defaultdict(list)
    for each in measured:
        by_path[each.rule.path].append(each)
    compared = {each.rule: each for own in by_path.values() for each in _in_one_file(own, judge)}
    return [compared[each.rule] for each in measured]


def with_conflicts(judge: Judge, measured: MeasuredRule, others: Sequence[Rule]) -> MeasuredRule:
    """It holds every conflict that it would have with these, whichever rule is followed."""
    rule = measured.rule
    rules = [each for each in others if not each.other_kind]
    readings = literal_readings(judge, [rule, *rules]) if rules else {}
    if rule.wording not in readings:
        return measured
    # In the order of the file, so that it meets the neighbours that `check` would give it.
    readable = sorted(
        (each for each in (rule, *rules) if each.wording in readings),
        key=lambda each: each.span.start.offset,
    )
    conflicts = (
        Relation(broken, evidence)
        if followed == rule
        else Relation(followed, replace(evidence, verdicts=evidence.verdicts[::-1]))
        for (followed, broken), evidence in find_conflicts(
            judge, readable, readings, {rule}
        ).items()
    )
    return replace(measured, conflicts=tuple(conflicts))


def literal_readings(judge: Judge, rules: Sequence[Rule]) -> dict[Wording, Readings]:
    return {
        wording: Readings((clauses,), wording.definitions, clauses)
        for wording, clauses in restate(judge, (rule.wording for rule in rules)).items()
    }


def _unless_in_conflict(each: MeasuredRule, judge: Judge, fresh: Set[Rule]) -> Revision | None:
    """A suggestion was verified beside the rules of its day."""
    if not each.suggestion:
        return None
    rule = replace(each.rule, wording=replace(each.rule.wording, text=each.suggestion.text))
    others = [other for other in fresh if other != each.rule]
    found = with_conflicts(judge, replace(each, rule=rule, conflicts=()), others)
    return None if found.conflicts else each.suggestion


def _in_one_file(measured: list[MeasuredRule], judge: Judge) -> list[MeasuredRule]:
    fresh = {each.rule for each in measured if not each.is_compared}
    if not fresh:
        return measured

    def stands(each: MeasuredRule, relation: Relation | None) -> bool:
        return relation is not None and fresh.isdisjoint((each.rule, relation.other))

    results = {
        each.rule: replace(
            each,
            conflicts=tuple(relation for relation in each.conflicts if stands(each, relation)),
            covered_by=each.covered_by if stands(each, each.covered_by) else None,
            is_compared=True,
            suggestion=_unless_in_conflict(each, judge, fresh),
        )
        for each in measured
    }
    readable = [each.rule for each in measured if each.measurement.parts]
    readings = literal_readings(judge, readable)
    rules = [rule for rule in readable if rule.wording in readings]
    for (rule, broken), evidence in find_conflicts(judge, rules, readings, fresh).items():
        conflicts = (*results[rule].conflicts, Relation(broken, evidence))
        results[rule] = replace(results[rule], conflicts=conflicts)
    for rule, relation in find_redundant(judge, rules, readings, fresh).items():
        results[rule] = replace(results[rule], covered_by=relation)
    return list(results.values())
