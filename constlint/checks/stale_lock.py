"""The lock still gives the rule's status, but has not covered a change.

Why: after a new setting, example, priority or neighbour, the panel may find what the lock does not
show. The message names the command that brings the lock up to date. An upgrade alone is a note.
"""

from collections.abc import Iterator

from constlint.records.finding import Finding, MeasuredRule, Severity
from constlint.records.rule import Rule


def in_baseline(rule: Rule) -> Finding:
    message = "the baseline has it as an earlier release read it; run `constlint baseline`"
    return Finding("stale-lock", "note", rule, message, can_be_accepted=False)


def check(measured: MeasuredRule) -> Iterator[Finding]:
    standing = measured.lock_standing
    if not standing:
        return

    def stale(severity: Severity, fault: str, command: str) -> Finding:
        message = f"{fault}; run `{command}`"
        return Finding("stale-lock", severity, measured.rule, message, can_be_accepted=False)

    if standing.made_with:
        severity: Severity = "warning" if standing.have_settings_changed else "note"
        yield stale(severity, f"the lock was made with {standing.made_with}", standing.remeasuring)
    if standing.is_read_differently:
        yield stale(
            "note", "its status is for the text that an earlier release read", standing.command
        )
    if measured.has_a_new_subject:
        fault = f"it was measured with the subject {measured.locked_subject}"
        yield stale("warning", fault, standing.command)
    if measured.lacks_precedents:
        yield stale("warning", "some of its examples are not in the lock", standing.command)
    if measured.lacks_comparisons:
        fault = "it has not been compared, at its priority, with all the rules now beside it"
        yield stale("warning", fault, standing.command)
