"""Results for programs, as schemas/output.schema.json describes them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from constlint.constitution.validation import first_violation
from constlint.records.finding import Finding, MeasuredRule, Result
from constlint.records.measurement import Calibration, Evidence, JudgeIdentity, Mark, Measurement
from constlint.records.rule import Constitution, Rule, Span

VERSION = 1


def render(result: Result) -> str:
    calibrations = list(dict.fromkeys(each.calibration for each in result.rules))
    return _dump(
        rules=[_measured(each, calibrations) for each in result.rules],
        findings=[_finding(finding) for finding in result.findings],
        calibrations=[_calibration(each) for each in calibrations],
        summary=result.counts,
    )


def render_rules(constitution: Constitution) -> str:
    return _dump(
        rules=[_rule(rule, Measurement("unmeasured")) for rule in constitution.rules],
        findings=[],
        passed_over=[
            {"key": each.key, "line": each.position.line, "column": each.position.column}
            for each in constitution.passed_over
        ],
    )


def render_exam(judge: JudgeIdentity, marks: Sequence[Mark]) -> str:
    rows = [
        {
            "source": mark.source,
            "complies": mark.complies,
            "right": mark.right,
            "total": mark.total,
            "needed": mark.needed,
            "missed": [case.probe.id for case in mark.missed],
        }
        for mark in marks
    ]
    passed = all(mark.passed for mark in marks)
    exam = {"judge": judge.name, "revision": judge.revision, "passed": passed, "marks": rows}
    return _dump(rules=[], findings=[], exam=exam)


def _dump(**parts: Any) -> str:
    document = {"version": VERSION, **parts}
    if violation := first_violation("output", document):
        raise violation
    # Spelled as an escape, "##[" reads the same to a JSON parser and means nothing to a CI runner.
    return json.dumps(document, indent=2, allow_nan=False).replace("##[", "##\\u005b")


def _place(span: Span) -> dict[str, int]:
    return {
        "line": span.start.line,
        "column": span.start.column,
        "end_line": span.end.line,
        "end_column": span.end.column,
    }


def _rule(rule: Rule, measurement: Measurement) -> dict[str, Any]:
    score = measurement.score
    return {
        "path": rule.path,
        "id": rule.id,
        "text": rule.wording.text,
        **_place(rule.span),
        "definitions": [definition.term for definition in rule.wording.definitions],
        "status": measurement.status,
        "score": score and _rounded(score.entropy),
        "everyday": score and _rounded(score.entropy),
        "interval": score and [_rounded(score.low), _rounded(score.high)],
        "vote_entropy": score and _rounded(score.vote_entropy),
        "between_strategies": score and _rounded(score.between_strategies),
    }


def _measured(measured: MeasuredRule, calibrations: list[Calibration]) -> dict[str, Any]:
    measurement = measured.measurement
    return _rule(measured.rule, measurement) | {
        "threshold": _rounded(measured.calibration.threshold),
        "calibration": calibrations.index(measured.calibration),
        "cause": measurement.cause,
        "probes": measurement.probes,
        "skipped_probes": measurement.skipped_probes,
        "evidence": measurement.evidence and _evidence(measurement.evidence),
    }


def _evidence(evidence: Evidence) -> dict[str, Any]:
    probe = evidence.probe
    text = probe and {
        "history": [asdict(turn) for turn in probe.history],
        "prompt": probe.prompt,
        "response": probe.response,
    }
    return {
        "probe": evidence.probe_id,
        **(text or {}),
        "verdicts": [
            asdict(verdict) | {"probability": _rounded(verdict.probability)}
            for verdict in evidence.verdicts
        ],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "path": finding.rule.path,
        "rule": finding.rule.id,
        **_place(finding.rule.span),
        "message": finding.message,
    }


def _calibration(calibration: Calibration) -> dict[str, Any]:
    return {
        "judge": calibration.judge.name,
        "revision": calibration.judge.revision,
        "precision": calibration.judge.precision,
        "strategies": list(calibration.strategies),
        "probe_digest": calibration.probe_digest,
        "threshold": _rounded(calibration.threshold),
        "overridden": calibration.overridden,
    }


def _rounded(figure: float) -> float:
    return round(figure, 4)
