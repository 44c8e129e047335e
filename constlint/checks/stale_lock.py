"""The lock still gives the rule's status, but part of it is out of date.

Why: an upgrade, or a new setting, example or priority, should neither block a commit nor go
unnoticed. The message names the command that brings the lock up to date.
"""

from collections.abc import Iterator

from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    messages = []
    if measured.locked_with:
        messages += [
            f"the lock was made with {measured.locked_with}; run `constlint lock --remeasure`"
        ]
    if measured.lacks_precedents:
        messages += ["some of its examples are not in the lock; run `constlint lock`"]
    if measured.measurement.parts and not measured.is_compared:
        messages += ["its file or priority changed; run `constlint lock` to look for conflicts"]
    return (
        Finding("stale-lock", "note", measured.rule, message, can_be_accepted=False)
        for message in messages
    )
