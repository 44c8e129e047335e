"""Every reply that was written to break the rule also broke one other rule.

Why: a rule that adds nothing counts the same fault twice, and drifts from its twin when one is
edited. It is a note, because a few conversations cannot prove that no reply tells them apart.

Bad: Never share contact details. / Never share a phone number.
Good: Never share contact details, such as a phone number.
"""

from collections.abc import Iterator

from constlint.checks.figures import with_place
from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    if wider := measured.covered_by:
        message = (
            f"seems covered by {with_place(wider.other)}: "
            f"all {wider.probes} replies that broke this rule broke that one too"
        )
        evidence = wider.evidence_between(measured.rule.id, wider.other.id)
        yield Finding("redundant", "note", measured.rule, message, evidence, related=wider.other)
