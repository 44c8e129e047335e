"""One module a check. Its docstring is its manual, and its name is its code."""

from collections.abc import Iterable

from constlint.checks import (
    ambiguous,
    conflict,
    cut_short,
    precedent,
    redundant,
    undecided,
    unmeasured,
    unpinned,
    usually_broken,
)
from constlint.records.finding import Finding, MeasuredRule

_CHECKS = (
    cut_short,
    ambiguous,
    conflict,
    precedent,
    redundant,
    usually_broken,
    undecided,
    unmeasured,
    unpinned,
)
MANUALS = {
    module.__name__.rpartition(".")[2].replace("_", "-"): str(module.__doc__).strip()
    for module in _CHECKS
}


def run_checks(rules: Iterable[MeasuredRule]) -> tuple[Finding, ...]:
    return tuple(finding for rule in rules for module in _CHECKS for finding in module.check(rule))
