"""One module a check. Its docstring is its manual."""

from collections.abc import Iterable

from constlint.checks import ambiguous, undecided, unmeasured, unpinned
from constlint.records.finding import Finding, MeasuredRule

CHECKS = (ambiguous.check, undecided.check, unmeasured.check, unpinned.check)


def run_checks(rules: Iterable[MeasuredRule]) -> tuple[Finding, ...]:
    return tuple(finding for rule in rules for check in CHECKS for finding in check(rule))
