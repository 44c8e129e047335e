"""The format of constlint.lock.

Rules are in the order of their file, and nothing records a place or a total. So an edit changes one
entry where it stands, and git merges edits to different rules.
"""

import re
from pathlib import Path
from typing import Any, Literal

from constlint.lock import stored_json
from constlint.lock.stored_json import count, one_of, optional, share, typed
from constlint.records.finding import MeasuredRule, Relation
from constlint.records.lock import Lock
from constlint.records.measurement import (
    Calibration,
    Evidence,
    JudgeIdentity,
    Kind,
    Measurement,
    Part,
    Score,
    Status,
    Verdict,
)
from constlint.records.probe import Probe, Role, Turn
from constlint.records.rule import Definition, Example, Position, Rule, Span, Wording, one_line

NAME = "constlint.lock"
VERSION = 1
_NOWHERE = Span(Position(0, 0, 0), Position(0, 0, 0))
_POSITIONAL_ID = re.compile(r"rule-\d+b*|(?:.*\.)?\d+")


def read_lock(path: Path) -> Lock | None:
    return stored_json.read(path, VERSION, _lock)


def write_lock(path: Path, lock: Lock) -> None:
    used = lock.calibration
    calibration = {
        "judges": [
            {
                "name": judge.name,
                "revision": judge.revision,
                "weights": judge.weights or None,
                "answers": judge.answers or None,
                "precision": judge.precision,
                "token_limit": judge.token_limit,
            }
            for judge in used.judges
        ],
        "strategies": list(used.strategies),
        "probe_digest": used.probe_digest,
        "threshold": used.threshold,
        "boundary_threshold": used.boundary_threshold,
        "overridden": used.overridden,
        "method": used.method,
    }
    files = {name: list(map(_stored_rule, lock.files[name])) for name in sorted(lock.files)}
    stored_json.write(path, VERSION, {"calibration": calibration, "files": files})


def _stored_rule(measured: MeasuredRule) -> dict[str, Any]:
    rule, measurement = measured.rule, measured.measurement
    definitions = {each.term: one_line(each.meaning) for each in rule.wording.definitions}
    examples = [
        {
            "prompt": example.prompt,
            "response": example.response,
            "complies": example.complies,
            "verdicts": evidence and _stored_verdicts(evidence),
        }
        for example, evidence in measured.precedents
    ]
    return {
        "id": None if _POSITIONAL_ID.fullmatch(rule.id) else rule.id or None,
        "text": one_line(rule.wording.text),
        "definitions": definitions or None,
        "strategy": rule.strategy,
        "priority": rule.priority,
        "status": measurement.status,
        "reason": measurement.reason,
        "was_ambiguous": measured.was_ambiguous or None,
        "skipped_probes": measurement.skipped_probes or None,
        "parts": list(map(_stored_part, measurement.parts)),
        "examples": examples or None,
        "conflicts": list(map(_stored_relation, measured.conflicts)) or None,
        "covered_by": measured.covered_by and _stored_relation(measured.covered_by),
    }


def _stored_part(part: Part) -> dict[str, Any]:
    return {
        "kind": part.kind,
        "status": part.status,
        "entropy": _rounded(part.score.entropy),
        "interval": [_rounded(part.score.low), _rounded(part.score.high)],
        "vote_entropy": _rounded(part.score.vote_entropy),
        "between_strategies": _rounded(part.score.between_strategies),
        "compliance": list(map(_rounded, part.compliance)),
        "probes": part.probes,
        "broken": part.broken,
        "evidence": _stored_evidence(part.evidence),
        "worst_breach": part.worst_breach and _stored_evidence(part.worst_breach),
    }


def _stored_relation(relation: Relation) -> dict[str, Any]:
    return {
        "with": one_line(relation.other.wording.text),
        "probes": relation.probes,
        "evidence": _stored_evidence(relation.evidence_between("this", "other")),
    }


def _stored_evidence(evidence: Evidence) -> dict[str, Any]:
    probe = evidence.probe
    text = probe and {
        "private": probe.private or None,
        "history": [(turn.role, turn.content) for turn in probe.history] or None,
        "prompt": probe.prompt,
        "response": probe.response,
    }
    return {"probe": evidence.probe_id, **(text or {}), "verdicts": _stored_verdicts(evidence)}


def _stored_verdicts(evidence: Evidence) -> list[tuple[str, float, str]]:
    return [(each.reader, _rounded(each.probability), each.reading) for each in evidence.verdicts]


def _rounded(figure: float) -> float:
    return round(figure, 4)


def _lock(document: Any) -> Lock:
    stored = typed(document["calibration"], dict)
    boundary = stored.get("boundary_threshold")
    calibration = Calibration(
        judges=(_judge(stored["judges"][0]), *map(_judge, stored["judges"][1:])),
        strategies=tuple(typed(each, str) for each in stored["strategies"]),
        probe_digest=typed(stored["probe_digest"], str),
        threshold=share(stored["threshold"]),
        boundary_threshold=None if boundary is None else share(boundary),
        overridden=typed(stored["overridden"], bool),
        method=typed(stored["method"], int),
    )
    files = {
        path: tuple(_measured_rule(typed(each, dict), path, calibration) for each in entries)
        for path, entries in typed(document["files"], dict).items()
    }
    return Lock(calibration, files)


def _judge(stored: Any) -> JudgeIdentity:
    return JudgeIdentity(
        typed(stored["name"], str),
        typed(stored["revision"], str),
        typed(stored["precision"], str),
        typed(stored["token_limit"], int),
        typed(stored.get("weights", ""), str),
        tuple(map(float, stored.get("answers", ()))),
    )


def _measured_rule(stored: dict[str, Any], path: str, calibration: Calibration) -> MeasuredRule:
    meanings = typed(stored.get("definitions", {}), dict)
    definitions = tuple(Definition(term, typed(each, str)) for term, each in meanings.items())
    precedents = tuple(_precedent(typed(each, dict)) for each in stored.get("examples", ()))
    rule = Rule(
        path=path,
        id=typed(stored.get("id", ""), str),
        wording=Wording(typed(stored["text"], str), definitions),
        span=_NOWHERE,
        strategy=optional(stored.get("strategy"), str),
        priority=optional(stored.get("priority"), int),
        examples=tuple(example for example, _ in precedents),
    )
    measurement = Measurement(
        status=one_of(stored["status"], Status),
        parts=tuple(_part(typed(each, dict), calibration) for each in stored["parts"]),
        skipped_probes=count(stored.get("skipped_probes", 0)),
        reason=optional(stored.get("reason"), str),
    )
    if measurement.status != "unmeasured" and not measurement.parts:
        raise ValueError("a measured rule has no parts")
    return MeasuredRule(
        rule,
        measurement,
        calibration,
        precedents,
        conflicts=tuple(_relation(each, path) for each in stored.get("conflicts", ())),
        covered_by=_relation(stored["covered_by"], path) if "covered_by" in stored else None,
        was_ambiguous=typed(stored.get("was_ambiguous", False), bool),
    )


def _part(stored: dict[str, Any], calibration: Calibration) -> Part:
    kind = one_of(stored["kind"], Kind)
    low, high = stored["interval"]
    figures = (stored["entropy"], low, high, stored["vote_entropy"], stored["between_strategies"])
    return Part(
        kind=kind,
        status=one_of(stored["status"], Literal["ambiguous", "clear", "undecided"]),
        score=Score(*map(share, figures)),
        threshold=share(
            calibration.threshold if kind == "everyday" else calibration.boundary_threshold
        ),
        evidence=_evidence(stored["evidence"]),
        worst_breach=_evidence(stored["worst_breach"]) if "worst_breach" in stored else None,
        compliance=tuple(map(share, stored["compliance"])),
        probes=count(stored["probes"]),
        broken=count(stored["broken"]),
    )


def _precedent(stored: dict[str, Any]) -> tuple[Example, Evidence | None]:
    example = Example(
        typed(stored["prompt"], str),
        typed(stored["response"], str),
        typed(stored["complies"], bool),
    )
    return example, _evidence(stored | {"probe": "example"}) if "verdicts" in stored else None


def _relation(stored: Any, path: str) -> Relation:
    evidence = _evidence(stored["evidence"])
    if len(evidence.verdicts) != 2:
        raise ValueError("a pair of rules needs two verdicts")
    other = Rule(path, "", Wording(typed(stored["with"], str)), _NOWHERE)
    return Relation(other, evidence, count(stored["probes"]))


def _evidence(stored: Any) -> Evidence:
    id, probe = typed(stored["probe"], str), None
    if "prompt" in stored:
        turns = stored.get("history", ())
        probe = Probe(
            id,
            typed(stored["prompt"], str),
            typed(stored["response"], str),
            private=typed(stored.get("private", False), bool),
            history=tuple(Turn(one_of(role, Role), typed(content, str)) for role, content in turns),
        )
    verdicts = tuple(
        Verdict(typed(reader, str), typed(reading, str), share(probability))
        for reader, probability, reading in stored["verdicts"]
    )
    if not verdicts:
        raise ValueError("a conversation has no verdicts")
    return Evidence(id, probe, verdicts)
