"""What checks report, and the whole result of a run."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from constlint.records.measurement import Calibration, Evidence, Measurement, Part
from constlint.records.rule import Constitution, Rule, one_line

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Relation:
    """What a conversation shows of a rule and another one in its constitution."""

    other: Rule
    evidence: Evidence
    probes: int  # how many conversations bear it out


@dataclass(frozen=True)
class MeasuredRule:
    rule: Rule
    measurement: Measurement
    calibration: Calibration | None  # None where the panel did not run
    precedents: tuple[Evidence | None, ...] = ()  # for each example; None if it is too long
    conflicts: tuple[Relation, ...] = ()  # with rules that come before it
    covered_by: Relation | None = None

    def without_private_text(self) -> "MeasuredRule":
        """Done before checks and reports see it, so that none of them can leak a conversation."""
        parts = tuple(part.without_private_text() for part in self.measurement.parts)
        return replace(self, measurement=replace(self.measurement, parts=parts))


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    rule: Rule
    message: str
    evidence: Evidence | None = None
    part: Part | None = None  # the score that the evidence stands for
    related: Rule | None = None

    @property
    def content(self) -> tuple[str, ...]:
        """Its code and its rules' texts, which stay the same when a rule is moved or renamed."""
        rules = filter(None, (self.rule, self.related))
        return self.code, *sorted(one_line(rule.wording.text) for rule in rules)


@dataclass(frozen=True)
class Result:
    constitutions: tuple[Constitution, ...]
    rules: tuple[MeasuredRule, ...]
    findings: tuple[Finding, ...]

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
