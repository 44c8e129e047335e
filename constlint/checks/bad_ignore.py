"""A constlint comment has no effect, or an ignore is unused, names no check or gives no reason.

Why: a stale comment would hide the next real finding, and a reviewer needs the reason. A comment
belongs on its rule's line, or just above it. None can accept a rule that the lock lacks.

Bad: Never mention a lottery.  # constlint: ignore[open-goal] agreed with legal
Good: Minimize long-term risks.  # constlint: ignore[open-goal] agreed with legal
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set

from constlint.records.finding import Finding
from constlint.records.rule import Constitution, Ignore, Rule


def check(
    constitution: Constitution,
    found: Sequence[Finding],
    known: Set[str],
    has_run: Callable[[Rule, str], bool],
) -> Iterator[Finding]:
    for remark in constitution.faulty_comments:
        yield Finding("bad-ignore", "note", remark.passage, remark.message)
    covered: defaultdict[Ignore, list[Rule]] = defaultdict(list)  # a lead-in's covers its items
    for rule in constitution.rules:
        for ignore in rule.ignores:
            covered[ignore].append(rule)
    reported = {
        (rule, code): finding
        for finding in (found if covered else ())
        for rule in (finding.rule, finding.related)
        for code in finding.accepting_codes
    }
    for ignore, rules in covered.items():
        faults = [] if ignore.reason else ["the ignore gives no reason; write one after the ]"]
        for code in ignore.codes:
            findings = [reported[rule, code] for rule in rules if (rule, code) in reported]
            if code not in known:
                faults.append(f"ignore[{code}] names no check")
            elif not findings and all(has_run(rule, code) for rule in rules):
                faults.append(f"ignore[{code}] is unused; remove it")
            elif any(not each.can_be_accepted and each.severity != "note" for each in findings):
                faults.append(f"ignore[{code}] has no effect: only `constlint lock` can clear this")
        for fault in faults:
            yield Finding("bad-ignore", "note", rules[0], fault, words=ignore.span)
