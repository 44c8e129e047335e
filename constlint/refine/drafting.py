"""A rule under a new wording, and the findings that it would get. It needs no model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from constlint.checks import run_checks
from constlint.constitution.definitions import Glossary
from constlint.constitution.subjects import stated_subject
from constlint.records.estimate import WORD_LISTS
from constlint.records.finding import MeasuredRule
from constlint.records.revision import Options, Revision, side_by_side
from constlint.records.rule import Constitution, Rule, Wording, one_line
from constlint.records.settings import Selection


def reworded(constitution: Constitution, rule: Rule, text: str) -> Rule:
    return _reworded(Glossary(constitution.definitions), rule, text)


def drafting_faults(
    constitution: Constitution, rewrites: Mapping[Rule, Rule], selection: Selection
) -> dict[Rule, list[str]]:
    """By the old rule, with all of the rewrites in place."""
    faults = failing_findings(constitution, rewrites, (), selection)
    for old, new in rewrites.items():
        # Neither the refiner nor the lock's key knows of such a definition.
        brought = [each for each in new.wording.definitions if each not in old.wording.definitions]
        faults[old] += [f'it brings in the definition of "{each.term}"' for each in brought]
        if not keeps_its_subject(old, new):
            faults[old].append(f"it no longer governs a {old.subject}")
        if one_line(new.wording.text) == one_line(old.wording.text):
            faults[old] = ["its wording is the rule's own"]
    return faults


def keeps_its_subject(old: Rule, new: Rule) -> bool:
    stated_before = stated_subject(old.wording.text)  # which the author may have overridden
    return stated_subject(new.wording.text) in (None, old.subject, stated_before)


def lapsed(
    constitution: Constitution, options: Options, selection: Selection
) -> dict[tuple[Rule, Revision], list[str]]:
    """Those whose file has changed around them since they were verified."""
    glossary = Glossary(constitution.definitions)
    found: dict[tuple[Rule, Revision], list[str]] = {}
    for chosen in side_by_side(options):
        rewrites = {rule: _reworded(glossary, rule, own.text) for rule, own in chosen.items()}
        faults = drafting_faults(constitution, rewrites, selection)
        found |= {(rule, chosen[rule]): own for rule, own in faults.items() if own}
    return found


def failing_findings(
    constitution: Constitution,
    rewrites: Mapping[Rule, Rule],
    measured: Sequence[MeasuredRule],
    selection: Selection,
) -> dict[Rule, list[str]]:
    """A rewrite need not mend a fault of drafting that is no matter of vague words."""
    had = {
        (rewrites[finding.rule], finding.code)
        for finding in run_checks(constitution, (), selection)
        if finding.rule in rewrites and not finding.related and finding.code not in WORD_LISTS
    }
    rules = tuple(rewrites.get(each, each) for each in constitution.rules)
    faults: dict[Rule | None, list[str]] = {new: [] for new in rewrites.values()}
    for each in run_checks(replace(constitution, rules=rules), measured, selection):
        # Of a pair that are both new, the later one gives way.
        blamed = each.rule if each.rule in faults else each.related
        if each.severity != "note" and blamed in faults and (blamed, each.code) not in had:
            faults[blamed].append(f"`check` would report {each.code}: {each.message}")
    return {old: faults[new] for old, new in rewrites.items()}


def _reworded(glossary: Glossary, rule: Rule, text: str) -> Rule:
    wording = Wording(text, glossary.used_by(text))
    return replace(rule, wording=wording, lost_to_comment=None)
