"""Compare rules with the others in their constitution."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import replace

from constlint.backends.judge import Judge
from constlint.measure.conflicts import find_conflicts
from constlint.measure.redundancy import find_redundant
from constlint.records.finding import MeasuredRule, Relation
from constlint.records.progress import Stage
from constlint.records.rule import Rule


def compare_rules(
    measured: Sequence[MeasuredRule], judge: Judge, begin: Callable[[str], None]
) -> list[MeasuredRule]:
    """Two rules that have both been compared already keep what was found of them.

    The rules of a pair that the judge left unanswered are returned as not compared.
    """
    begin(Stage.COMPARING)
    by_path: defaultdict[str, list[MeasuredRule]] = defaultdict(list)
    for each in measured:
        by_path[each.rule.path].append(each)
    compared = {each.rule: each for own in by_path.values() for each in _in_one_file(own, judge)}
    return [compared[each.rule] for each in measured]


def with_conflicts(judge: Judge, measured: MeasuredRule, others: Sequence[Rule]) -> MeasuredRule:
    """It holds every conflict that it would have with these, whichever rule is followed."""
    rule = measured.rule
    # In the order of the file, so that it meets the neighbours that `check` would give it.
    rules = sorted((rule, *others), key=lambda own: own.span.start.offset)
    found = find_conflicts(judge, rules, {rule})
    conflicts = (
        Relation(broken, evidence)
        if followed == rule
        else Relation(followed, replace(evidence, verdicts=evidence.verdicts[::-1]))
        for (followed, broken), evidence in found.items()
    )
    is_compared = not found.unanswered
    return replace(measured, conflicts=tuple(conflicts), is_compared=is_compared)


def _recheck_options(
    measured: Sequence[MeasuredRule], judge: Judge, fresh: Set[Rule]
) -> tuple[set[tuple[Rule, str]], bool]:
    """Return the options that conflict with a fresh rule, and whether all were tried.

    An option was verified beside the rules of its day.
    """
    conflicting, is_complete = set(), True
    offered = [(result, option.text) for result in measured for option in result.options]
    for own, text in offered:
        rule = replace(own.rule, wording=replace(own.rule.wording, text=text))
        others = [other for other in fresh if other != own.rule]
        found = with_conflicts(judge, replace(own, rule=rule, conflicts=()), others)
        if found.conflicts:
            conflicting.add((own.rule, text))
        elif not found.is_compared:
            is_complete = False
    return conflicting, is_complete


def _in_one_file(measured: list[MeasuredRule], judge: Judge) -> list[MeasuredRule]:
    fresh = {each.rule for each in measured if not each.is_compared}
    if not fresh:
        return measured

    def stands(each: MeasuredRule, relation: Relation | None) -> bool:
        return relation is not None and fresh.isdisjoint((each.rule, relation.other))

    rules = [result.rule for result in measured if result.measurement.parts]
    conflicts = find_conflicts(judge, rules, fresh)
    redundant = find_redundant(judge, rules, fresh)
    lapsed, has_rechecked = _recheck_options(measured, judge, fresh)
    unanswered = set[Rule]()
    unanswered.update(*conflicts.unanswered, *redundant.unanswered, () if has_rechecked else fresh)
    results = {
        each.rule: replace(
            each,
            conflicts=tuple(relation for relation in each.conflicts if stands(each, relation)),
            covered_by=each.covered_by if stands(each, each.covered_by) else None,
            is_compared=not each.is_missing and each.rule not in unanswered,
            options=tuple(own for own in each.options if (each.rule, own.text) not in lapsed),
        )
        for each in measured
    }
    for (rule, broken), evidence in conflicts.items():
        held = (*results[rule].conflicts, Relation(broken, evidence))
        results[rule] = replace(results[rule], conflicts=held)
    for (rule, _), relation in redundant.items():
        results[rule] = replace(results[rule], covered_by=relation)
    return list(results.values())
