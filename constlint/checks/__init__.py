"""One module a check. Its docstring is its manual, and its name is its code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import ModuleType

from constlint.checks import (
    ambiguous,
    bad_ignore,
    conflict,
    precedent,
    redundant,
    stale_lock,
    unchecked,
    undecided,
    unmeasured,
    unpinned,
    unread,
    usually_broken,
    vague,
)
from constlint.checks.drafting import (
    cut_short,
    duplicate,
    missing_reference,
    no_measure,
    not_english,
    open_goal,
    open_list,
    several_duties,
    unclear_scope,
    undefined_term,
)
from constlint.checks.drafting.pointing import at_their_open_words
from constlint.records.estimate import Estimate
from constlint.records.finding import Finding, MeasuredRule
from constlint.records.rule import Constitution, Rule
from constlint.records.settings import Selection


def _by_code(*modules: ModuleType) -> dict[str, ModuleType]:
    return {module.__name__.rpartition(".")[2].replace("_", "-"): module for module in modules}


DRAFTING = _by_code(
    unread,
    cut_short,
    no_measure,
    open_goal,
    duplicate,
    missing_reference,
    undefined_term,
    unclear_scope,
    open_list,
    several_duties,
    not_english,
)
PANEL = _by_code(
    ambiguous,
    conflict,
    precedent,
    redundant,
    usually_broken,
    undecided,
    unmeasured,
    unpinned,
    stale_lock,
)
MANUALS = {
    code: str(module.__doc__).strip()
    for code, module in (DRAFTING | PANEL | _by_code(vague, bad_ignore, unchecked)).items()
}


def run_checks(
    constitution: Constitution,
    measured: Sequence[MeasuredRule],
    selection: Selection,
    estimates: Mapping[Rule, Estimate] | None = None,
) -> list[Finding]:
    """In the order of the file, less those that the settings or a comment switch off.

    `estimates` is None where the encoder did not run.
    """
    found = [finding for each in DRAFTING.values() for finding in each.check(constitution)]
    by_panel = [f for rule in measured for each in PANEL.values() for f in each.check(rule)]
    found += at_their_open_words(by_panel, constitution)
    found += vague.check(constitution, estimates) if estimates else ()
    scored = {each.rule for each in measured if each.measurement.parts}

    def has_run(rule: Rule, code: str) -> bool:
        """Only a check that looked at a rule can show that its ignore is unused."""
        return rule in (estimates or ()) if code == "vague" else code in DRAFTING or rule in scored

    faults = list(bad_ignore.check(constitution, found, set(MANUALS), has_run))
    if estimates is not None:
        found = vague.in_place_of_word_lists(found, selection)
    if selection.select and not PANEL.keys().isdisjoint(selection.select):
        # Or a rule that was never measured would pass the chosen check.
        selection = replace(selection, select=(*selection.select, "unmeasured", "stale-lock"))
    severities = dict(selection.severity)
    selected = [
        replace(finding, severity=severities[finding.code])
        if finding.code in severities and not finding.says_the_panel_did_not_run
        else finding
        for finding in found + faults
        if selection.includes(finding.code)
    ]
    kept = (each for each in _with_suggestions(selected, measured) if not _is_ignored(each))
    return sorted(kept, key=lambda finding: finding.span.start.offset)


def _with_suggestions(findings: list[Finding], measured: Sequence[MeasuredRule]) -> list[Finding]:
    """Each goes with the finding that flags its rule, so accepting that finding hides it."""
    waiting = {each.rule: each.options for each in measured if each.options}
    if not waiting:
        return findings
    flagging = [each for each in findings if each.calls_for_a_rewrite]
    flagging += [each for each in findings if each.code in (*DRAFTING, "vague")]
    first = {each.rule: each for each in reversed(flagging)}
    return [
        replace(each, options=waiting.get(each.rule, ())) if first.get(each.rule) is each else each
        for each in findings
    ]


def _is_ignored(finding: Finding) -> bool:
    """A comment on either rule of a pair accepts it. None accepts a fault in a comment or lock."""
    if finding.code == "bad-ignore" or not (finding.can_be_accepted or finding.severity == "note"):
        return False
    rules = filter(None, (finding.rule, finding.related))
    ignored = {code for rule in rules for ignore in rule.ignores for code in ignore.codes}
    return not ignored.isdisjoint(finding.accepting_codes)
