"""What checks report, and the whole result of a run."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from constlint.records.estimate import WORD_LISTS
from constlint.records.frozen import frozen
from constlint.records.measurement import Calibration, Evidence, Gloss, Measurement, Part, Status
from constlint.records.revision import Revision, basis_of, settled
from constlint.records.rule import Constitution, Example, Rule, Span, Subject, one_line

Severity = Literal["error", "warning", "note"]


@frozen
class Relation:
    """What a conversation shows of a rule and another one in its constitution."""

    other: Rule
    evidence: Evidence  # the rule's own verdict, then the other's
    probes: int = 1  # how many conversations bear it out

    def evidence_between(self, *names: str) -> Evidence:
        named = zip(self.evidence.verdicts, names, strict=True)
        verdicts = tuple(replace(verdict, reader=name) for verdict, name in named)
        return replace(self.evidence, verdicts=verdicts)


@frozen
class LockStanding:
    """How the lock that a rule was looked up in stands, and how to bring it up to date."""

    command: str  # covers the rule
    remeasuring: str = ""  # covers `made_with`
    made_with: str = ""  # what the lock was made with and the run is not; set once a file
    have_settings_changed: bool = False
    is_read_differently: bool = False  # the lock has the rule as an earlier release read it


@frozen
class MeasuredRule:
    """A rule with all that the panel found of it, in this run or in a lock."""

    rule: Rule
    measurement: Measurement
    calibration: Calibration | None  # None where the panel did not run
    precedents: tuple[tuple[Example, Evidence | None], ...] = ()  # None for one that is too long
    conflicts: tuple[Relation, ...] = ()  # only one rule of a pair holds it
    covered_by: Relation | None = None
    is_compared: bool = False  # with the rules that are now beside it, at its present priority
    was_ambiguous: bool = False  # before the edit that left it undecided
    has_unanswered_pair: bool = False  # this run tried to compare it, and got no answer
    is_missing: bool = False  # no lock has it, or the judge gave no usable answer about it
    lock_standing: LockStanding | None = None  # None unless it was looked up in a lock
    locked_subject: Subject | None = None  # that it was measured with, if it has another now
    options: tuple[Revision, ...] = ()  # rewrites that the verifier accepted
    searched_in_vain: str = ""  # the rule's basis, when a search for one last found nothing

    @property
    def path(self) -> str:
        return self.rule.path

    @property
    def id(self) -> str:
        return self.rule.id

    @property
    def text(self) -> str:
        return self.rule.wording.text

    @property
    def subject(self) -> Subject:
        return self.rule.subject

    @property
    def status(self) -> Status:
        return self.measurement.status

    @property
    def score(self) -> float | None:
        return self.measurement.score

    @property
    def was_searched_in_vain(self) -> bool:
        return self.searched_in_vain != "" and self.searched_in_vain == basis_of(self.rule)

    @property
    def lacks_precedents(self) -> bool:
        return bool(self.measurement.parts) and len(self.precedents) < len(self.rule.examples)

    @property
    def lacks_comparisons(self) -> bool:
        return bool(self.measurement.parts) and not self.is_compared

    @property
    def has_a_new_subject(self) -> bool:
        """Only its author's choice counts. An inferred one may change with its neighbours."""
        return self.rule.is_subject_set and self.locked_subject is not None

    @property
    def has_gaps(self) -> bool:
        """Whether something about it is still to be asked, which fails the gate."""
        return (
            self.is_missing
            or self.lacks_precedents
            or self.lacks_comparisons
            or self.has_a_new_subject
        )


@frozen
class Finding:
    """What one check has to say of a rule, or of a file."""

    code: str
    severity: Severity
    rule: Rule
    message: str
    evidence: Evidence | None = None
    part: Part | None = None  # the score that the evidence stands for
    related: Rule | None = None
    can_be_accepted: bool = True  # by a baseline; not so a fault of the run or of the lock
    options: tuple[Revision, ...] = ()  # on at most one of a rule's findings
    gloss: Gloss | None = None  # on which the evidence turns
    words: Span | None = None  # those concerned, where that is less than the whole rule

    @property
    def suggestions(self) -> tuple[Revision, ...]:
        """The option that is settled, or else all of them."""
        return (option,) if (option := settled(self.options)) else self.options

    @property
    def span(self) -> Span:
        return self.words or self.rule.span

    @property
    def path(self) -> str:
        return self.rule.path

    @property
    def line(self) -> int:
        return self.span.start.line

    @property
    def column(self) -> int:
        return self.span.start.column

    @property
    def end_line(self) -> int:
        return self.span.end.line

    @property
    def end_column(self) -> int:
        return self.span.end.column

    @property
    def says_the_panel_did_not_run(self) -> bool:
        return (self.code, self.severity) == ("unmeasured", "note")

    @property
    def calls_for_a_rewrite(self) -> bool:
        return self.code == "ambiguous" or (self.code == "undecided" and self.severity != "note")

    @property
    def accepting_codes(self) -> tuple[str, ...]:
        """The codes under which a comment or a baseline accepts it."""
        return (self.code, *WORD_LISTS, "ambiguous") if self.code == "vague" else (self.code,)

    @property
    def content(self) -> tuple[str, ...]:
        """Its code and its rules' texts, which stay the same when a rule is moved or renamed."""
        rules = filter(None, (self.rule, self.related))
        return self.code, *sorted(one_line(rule.wording.text) for rule in rules)


@frozen
class Result:
    """The files and rules of one run, and the findings on them."""

    constitutions: tuple[Constitution, ...]
    rules: tuple[MeasuredRule, ...]
    findings: tuple[Finding, ...]
    baselined: int = 0  # findings that are left out, because the baseline accepts them
    is_offline: bool = False
    excluded: int = 0  # files that the `exclude` setting leaves out
    unreadable: int = 0  # files that could not be read, each of which has a finding

    @property
    def shown(self) -> list[Finding]:
        """That the panel did not run is said once, in the summary."""
        return [each for each in self.findings if not each.says_the_panel_did_not_run]

    @property
    def suggesting(self) -> list[Finding]:
        return [each for each in self.findings if each.options]

    @property
    def counts(self) -> dict[str, int]:
        statuses = Counter(each.measurement.status for each in self.rules)
        return {
            "measured": len(self.rules) - statuses["unmeasured"],
            "ambiguous": statuses["ambiguous"],
            "clear": statuses["clear"],
            "undecided": statuses["undecided"],
            "skipped": statuses["unmeasured"],
        }

    @property
    def panel_ran(self) -> bool:
        return any(each.calibration for each in self.rules)

    @property
    def failed(self) -> bool:
        return any(finding.severity != "note" for finding in self.findings)
