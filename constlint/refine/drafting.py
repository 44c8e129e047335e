"""A rule under a new wording, and the findings that it would get. It needs no model."""

from collections.abc import Sequence
from dataclasses import replace

from constlint.checks import run_checks
from constlint.constitution.definitions import Glossary
from constlint.constitution.kinds import other_kind
from constlint.records.finding import MeasuredRule
from constlint.records.rule import Constitution, Rule, Wording, one_line
from constlint.records.settings import Selection


def reworded(constitution: Constitution, rule: Rule, text: str) -> Rule:
    wording = Wording(text, Glossary(constitution.definitions).used_by(text))
    return replace(rule, wording=wording, lost_to_comment=None, other_kind=other_kind(text))


def drafting_faults(
    constitution: Constitution, old: Rule, new: Rule, selection: Selection
) -> list[str]:
    if one_line(new.wording.text) == one_line(old.wording.text):
        return ["its wording is the rule's own"]
    # Neither the refiner nor the lock's key knows of such a definition.
    brought = [each for each in new.wording.definitions if each not in old.wording.definitions]
    return [
        *(f'it brings in the definition of "{each.term}"' for each in brought),
        *failing_findings(constitution, old, new, (), selection),
    ]


def failing_findings(
    constitution: Constitution,
    old: Rule,
    new: Rule,
    measured: Sequence[MeasuredRule],
    selection: Selection,
) -> list[str]:
    rules = tuple(new if each == old else each for each in constitution.rules)
    return [
        f"`check` would report {finding.code}: {finding.message}"
        for finding in run_checks(replace(constitution, rules=rules), measured, selection)
        if finding.severity != "note" and new in (finding.rule, finding.related)
    ]
