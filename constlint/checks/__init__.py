"""One module a check. Its docstring is its manual."""

from collections.abc import Iterable

from constlint.checks import ambiguous, cut_short, undecided, unmeasured, unpinned
from constlint.records.finding import Finding, MeasuredRule

CHECKS = (cut_short.check, ambiguous.check, undecided.check, unmeasured.check, unpinned.check)


def run_checks(rules: Iterable[MeasuredRule]) -> tuple[Finding, ...]:
    return tuple(finding for rule in rules for check in CHECKS for finding in check(rule))
