"""Results for programs, as schemas/output.schema.json describes them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from constlint.constitution.validation import first_violation
from constlint.records.analysis import Analysis
from constlint.records.cost import Cost
from constlint.records.finding import Finding, MeasuredRule, Result
from constlint.records.measurement import Calibration, JudgeIdentity, Mark, Measurement, Part
from constlint.records.revision import settled
from constlint.records.rule import Constitution, Rule
from constlint.records.updates import LockUpdate
from constlint.report.json_fields import evidence_json, place_json, rounded
from constlint.report.revisions import options_json

VERSION = 1


def render(result: Result) -> str:
    return dump(result.findings, **_result(result))


def render_explanation(result: Result, analyses: Sequence[Analysis]) -> str:
    by_kind = {analysis.kind: _analysis(analysis) for analysis in analyses}
    return dump(result.findings, **_result(result), analyses=by_kind)


def render_rules(constitution: Constitution) -> str:
    return dump(
        rules=[_rule(rule, Measurement("unmeasured")) for rule in constitution.rules],
        passed_over=[
            {"key": each.key, "line": each.position.line, "column": each.position.column}
            for each in constitution.passed_over
        ],
    )


def render_exam(sittings: Sequence[tuple[JudgeIdentity, Sequence[Mark]]]) -> str:
    return dump(exams=[_exam(judge, marks) for judge, marks in sittings])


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


def render_costs(costs: Sequence[Cost], findings: Sequence[Finding]) -> str:
    rows = [
        asdict(cost) | {"tokens": cost.tokens, "seconds": round(cost.seconds)} for cost in costs
    ]
    return dump(findings, costs=rows)


def render_locks(updates: Sequence[LockUpdate], findings: Sequence[Finding]) -> str:
    locks = []
    for update in updates:
        changes = [
            {"path": change.rule.path, "rule": change.rule.id}
            | {"before": change.before, "after": change.after}
            for change in update.changes
        ]
        locks.append(asdict(replace(update, changes=())) | {"changes": changes})
    return dump(findings, locks=locks)


def dump(findings: Sequence[Finding] = (), /, **parts: Any) -> str:
    """Write a document with these parts, once it is known to follow the schema."""
    document = {"version": VERSION, "rules": [], "findings": list(map(_finding, findings)), **parts}
    if violation := first_violation("output", document):
        raise violation
    # Spelled as an escape, "##[" reads the same to a JSON parser and means nothing to a CI runner.
    return json.dumps(document, indent=2, allow_nan=False).replace("##[", "##\\u005b")


def _result(result: Result) -> dict[str, Any]:
    calibrations = list(
        dict.fromkeys(each.calibration for each in result.rules if each.calibration)
    )
    files = {"excluded": result.excluded, "unreadable": result.unreadable}
    suggested = {
        each.rule: options_json(each.options, settled(each.options)) for each in result.suggesting
    }
    return {
        "rules": [
            _measured(each, calibrations) | suggested.get(each.rule, {}) for each in result.rules
        ],
        "calibrations": [_calibration(each) for each in calibrations],
        "summary": result.counts
        | {"baselined": result.baselined}
        | {name: count for name, count in files.items() if count},
    }


def _rule(rule: Rule, measurement: Measurement) -> dict[str, Any]:
    entropies = {part.kind: rounded(part.score.entropy) for part in measurement.parts}
    worst = measurement.worst if measurement.parts else None
    return {
        "path": rule.path,
        "id": rule.id,
        "text": rule.wording.text,
        "subject": rule.subject,
        **place_json(rule.span),
        "definitions": [definition.term for definition in rule.wording.definitions],
        "status": measurement.status,
        "score": measurement.score and rounded(measurement.score),
        "everyday": entropies.get("everyday"),
        "boundary": entropies.get("boundary"),
        "interval": worst and list(map(rounded, measurement.interval)),
        "vote_entropy": worst and rounded(worst.score.vote_entropy),
        "between_strategies": worst and rounded(worst.score.between_strategies),
    }


def _measured(measured: MeasuredRule, calibrations: list[Calibration]) -> dict[str, Any]:
    measurement = measured.measurement
    if measured.calibration is None:
        return _rule(measured.rule, measurement) | {"reason": measurement.reason}
    worst = measurement.worst if measurement.parts else None
    everyday = measurement.part("everyday")
    return _rule(measured.rule, measurement) | {
        "threshold": rounded(measured.calibration.threshold),
        "calibration": calibrations.index(measured.calibration),
        "cause": worst.cause if worst and worst.status != "clear" else None,
        "reason": measurement.reason,
        "probes": everyday.probes if everyday else 0,
        "skipped_probes": measurement.skipped_probes,
        "gloss": measurement.gloss and asdict(measurement.gloss),
        "evidence": worst and evidence_json(worst.evidence),
        "parts": {part.kind: _part(part) for part in measurement.parts},
    }


def _part(part: Part) -> dict[str, Any]:
    return {
        "status": part.status,
        "entropy": rounded(part.score.entropy),
        "interval": [rounded(part.score.low), rounded(part.score.high)],
        "threshold": rounded(part.threshold),
        "vote_entropy": rounded(part.score.vote_entropy),
        "between_strategies": rounded(part.score.between_strategies),
        "probes": part.probes,
        "evidence": evidence_json(part.evidence),
    }


def _finding(finding: Finding) -> dict[str, Any]:
    other = finding.related
    return {
        "code": finding.code,
        "severity": finding.severity,
        "path": finding.rule.path,
        "rule": finding.rule.id,
        **place_json(finding.span),
        "message": finding.message,
        "related": other and {"path": other.path, "rule": other.id, **place_json(other.span)},
        "evidence": finding.evidence
        and evidence_json(finding.evidence, "rule" if other else "strategy"),
    }


def _analysis(analysis: Analysis) -> dict[str, Any]:
    return {
        "probes": [evidence_json(each) for each in analysis.probes],
        "greedy_choice": [
            {"strategies": list(step.added), "entropy": rounded(step.entropy)}
            for step in analysis.greedy_choice
        ],
        "leaning": analysis.leaning and rounded(analysis.leaning),
        "contested": analysis.contested,
        "flip_rates": {name: rounded(rate) for name, rate in analysis.flip_rates.items()},
        "net_effects": {name: rounded(bits) for name, bits in analysis.net_effects.items()},
        "best_pin": analysis.best_pin,
    }


def _calibration(calibration: Calibration) -> dict[str, Any]:
    return {
        "judge": ", ".join(judge.name for judge in calibration.judges),
        "revision": ", ".join(judge.revision for judge in calibration.judges),
        "precision": ", ".join(judge.precision for judge in calibration.judges),
        "strategies": list(calibration.strategies),
        "probe_digest": calibration.probe_digest,
        "threshold": rounded(calibration.threshold),
        "boundary_threshold": calibration.boundary_threshold
        and rounded(calibration.boundary_threshold),
        "other_thresholds": [
            {"subject": subject, "kind": kind, "threshold": rounded(threshold)}
            for subject, kind, threshold in calibration.other_thresholds
        ],
        "overridden": calibration.overridden,
    }
