"""An ignore comment is unused, names no check, or gives no reason.

Why: a stale comment would hide the next real finding, and a reviewer needs the reason.

Bad: Never mention a lottery.  # constlint: ignore[open-goal] agreed with legal
Good: Minimize long-term risks.  # constlint: ignore[open-goal] agreed with legal
"""

from collections.abc import Callable, Iterator, Sequence, Set

from constlint.records.finding import Finding
from constlint.records.rule import Constitution, Ignore, Rule


def check(
    constitution: Constitution,
    found: Sequence[Finding],
    known: Set[str],
    has_run: Callable[[Rule, str], bool],
) -> Iterator[Finding]:
    used = {(rule, each.code) for each in found for rule in (each.rule, each.related)}
    for rule in constitution.rules:
        for ignore in rule.ignores:
            unused = {
                code for code in ignore.codes if has_run(rule, code) and (rule, code) not in used
            }
            for fault in _faults(ignore, known, unused):
                yield Finding("bad-ignore", "note", rule, fault)


def _faults(ignore: Ignore, known: Set[str], unused: Set[str]) -> Iterator[str]:
    if not ignore.codes:
        yield "the comment has no effect; write # constlint: ignore[CODE] REASON"
    elif not ignore.reason:
        yield "the ignore gives no reason; write one after the ]"
    for code in ignore.codes:
        if code not in known:
            yield f"ignore[{code}] names no check"
        elif code in unused:
            yield f"ignore[{code}] is unused; remove it"
