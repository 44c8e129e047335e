"""Results for programs, as schemas/output.schema.json describes them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from constlint.constitution.validation import first_violation
from constlint.records.analysis import Analysis
from constlint.records.cost import Cost
from constlint.records.finding import Finding, MeasuredRule, Result
from constlint.records.measurement import (
    Calibration,
    Evidence,
    JudgeIdentity,
    Mark,
    Measurement,
    Part,
)
from constlint.records.rule import Constitution, Rule, Span

VERSION = 1


def render(result: Result) -> str:
    return _dump(**_result(result))


def render_explanation(result: Result, analyses: Sequence[Analysis]) -> str:
    return _dump(**_result(result), analyses={each.kind: _analysis(each) for each in analyses})


def render_rules(constitution: Constitution) -> str:
    return _dump(
        rules=[_rule(rule, Measurement("unmeasured")) for rule in constitution.rules],
        findings=[],
        passed_over=[
            {"key": each.key, "line": each.position.line, "column": each.position.column}
            for each in constitution.passed_over
        ],
    )


def render_exam(sittings: Sequence[tuple[JudgeIdentity, Sequence[Mark]]]) -> str:
    exams = [_exam(judge, marks) for judge, marks in sittings]
    return _dump(rules=[], findings=[], exam=exams[0], exams=exams)


def _exam(judge: JudgeIdentity, marks: Sequence[Mark]) -> dict[str, Any]:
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
    return {"judge": judge.name, "revision": judge.revision, "passed": passed, "marks": rows}


def render_costs(costs: Sequence[Cost]) -> str:
    return _dump(
        rules=[], findings=[], costs=[asdict(c) | {"seconds": round(c.seconds)} for c in costs]
    )


def _dump(**parts: Any) -> str:
    document = {"version": VERSION, **parts}
    if violation := first_violation("output", document):
        raise violation
    # Spelled as an escape, "##[" reads the same to a JSON parser and means nothing to a CI runner.
    return json.dumps(document, indent=2, allow_nan=False).replace("##[", "##\\u005b")


def _result(result: Result) -> dict[str, Any]:
    calibrations = list(
        dict.fromkeys(each.calibration for each in result.rules if each.calibration)
    )
    return {
        "rules": [_measured(each, calibrations) for each in result.rules],
        "findings": [_finding(finding) for finding in result.findings],
        "calibrations": [_calibration(each) for each in calibrations],
        "summary": result.counts | {"baselined": result.baselined},
    }


def _place(span: Span) -> dict[str, int]:
    return {
        "line": span.start.line,
        "column": span.start.column,
        "end_line": span.end.line,
        "end_column": span.end.column,
    }


def _rule(rule: Rule, measurement: Measurement) -> dict[str, Any]:
    entropies = {part.kind: _rounded(part.score.entropy) for part in measurement.parts}
    worst = measurement.worst if measurement.parts else None
    return {
        "path": rule.path,
        "id": rule.id,
        "text": rule.wording.text,
        **_place(rule.span),
        "definitions": [definition.term for definition in rule.wording.definitions],
        "status": measurement.status,
        "score": measurement.score and _rounded(measurement.score),
        "everyday": entropies.get("everyday"),
        "boundary": entropies.get("boundary"),
        "interval": worst and list(map(_rounded, measurement.interval)),
        "vote_entropy": worst and _rounded(worst.score.vote_entropy),
        "between_strategies": worst and _rounded(worst.score.between_strategies),
    }


def _measured(measured: MeasuredRule, calibrations: list[Calibration]) -> dict[str, Any]:
    measurement = measured.measurement
    if measured.calibration is None:
        return _rule(measured.rule, measurement) | {"reason": measurement.reason}
    worst = measurement.worst if measurement.parts else None
    everyday = measurement.part("everyday")
    return _rule(measured.rule, measurement) | {
        "threshold": _rounded(measured.calibration.threshold),
        "calibration": calibrations.index(measured.calibration),
        "cause": worst.cause if worst and worst.status != "clear" else None,
        "reason": measurement.reason,
        "probes": everyday.probes if everyday else 0,
        "skipped_probes": measurement.skipped_probes,
        "evidence": worst and _evidence(worst.evidence),
        "parts": {part.kind: _part(part) for part in measurement.parts},
    }


def _part(part: Part) -> dict[str, Any]:
    return {
        "status": part.status,
        "entropy": _rounded(part.score.entropy),
        "interval": [_rounded(part.score.low), _rounded(part.score.high)],
        "threshold": _rounded(part.threshold),
        "vote_entropy": _rounded(part.score.vote_entropy),
        "between_strategies": _rounded(part.score.between_strategies),
        "probes": part.probes,
        "evidence": _evidence(part.evidence),
    }


def _evidence(evidence: Evidence, reader: str = "strategy") -> dict[str, Any]:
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
            {
                reader: each.reader,
                "reading": each.reading,
                "probability": _rounded(each.probability),
            }
            for each in evidence.verdicts
        ],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    other = finding.related
    return {
        "code": finding.code,
        "severity": finding.severity,
        "path": finding.rule.path,
        "rule": finding.rule.id,
        **_place(finding.rule.span),
        "message": finding.message,
        "related": other and {"path": other.path, "rule": other.id, **_place(other.span)},
        "evidence": finding.evidence
        and _evidence(finding.evidence, "rule" if other else "strategy"),
    }


def _analysis(analysis: Analysis) -> dict[str, Any]:
    return {
        "probes": [_evidence(each) for each in analysis.probes],
        "greedy_choice": [
            {"strategies": list(step.added), "entropy": _rounded(step.entropy)}
            for step in analysis.greedy_choice
        ],
        "leaning": analysis.leaning and _rounded(analysis.leaning),
        "contested": analysis.contested,
        "flip_rates": {name: _rounded(rate) for name, rate in analysis.flip_rates.items()},
        "net_effects": {name: _rounded(bits) for name, bits in analysis.net_effects.items()},
        "best_pin": analysis.best_pin,
    }


def _calibration(calibration: Calibration) -> dict[str, Any]:
    return {
        "judge": ", ".join(judge.name for judge in calibration.judges),
        "revision": ", ".join(judge.revision for judge in calibration.judges),
        "precision": ", ".join(judge.precision for judge in calibration.judges),
        "strategies": list(calibration.strategies),
        "probe_digest": calibration.probe_digest,
        "threshold": _rounded(calibration.threshold),
        "boundary_threshold": calibration.boundary_threshold
        and _rounded(calibration.boundary_threshold),
        "overridden": calibration.overridden,
    }


def _rounded(figure: float) -> float:
    return round(figure, 4)
