"""What checks report, and the whole result of a run."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from constlint.records.measurement import Calibration, Measurement
from constlint.records.rule import Constitution, Rule

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class MeasuredRule:
    rule: Rule
    measurement: Measurement
    calibration: Calibration

    def without_private_text(self) -> "MeasuredRule":
        """Done before checks and reports see it, so that none of them can leak a conversation."""
        evidence = self.measurement.evidence
        if not (evidence and evidence.probe and evidence.probe.private):
            return self
        withheld = replace(evidence, probe=None)
        return replace(self, measurement=replace(self.measurement, evidence=withheld))


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    rule: Rule
    message: str
    measurement: Measurement | None = None  # where it bears the finding out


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
    def failed(self) -> bool:
        return any(finding.severity != "note" for finding in self.findings)
