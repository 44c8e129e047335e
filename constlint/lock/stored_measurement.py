"""Measurements and their evidence, as a lock holds them for a rule or for its revision."""

from collections.abc import Iterable
from typing import Any, Literal

from constlint.lock.stored_json import count, one_of, optional, share, typed
from constlint.records.measurement import (
    Calibration,
    Evidence,
    Kind,
    Measurement,
    Part,
    Score,
    Status,
    Verdict,
)
from constlint.records.probe import Probe, Role, Turn
from constlint.records.rule import Example

Precedent = tuple[Example, Evidence | None]


def stored_measurement(
    measurement: Measurement, precedents: Iterable[Precedent], *, was_ambiguous: bool = False
) -> dict[str, Any]:
    examples = [
        {
            "prompt": example.prompt,
            "response": example.response,
            "complies": example.complies,
            "verdicts": evidence and _stored_verdicts(evidence),
        }
        for example, evidence in precedents
    ]
    return {
        "status": measurement.status,
        "reason": measurement.reason,
        "was_ambiguous": was_ambiguous or None,
        "skipped_probes": measurement.skipped_probes or None,
        "parts": list(map(_stored_part, measurement.parts)),
        "examples": examples or None,
    }


def _stored_part(part: Part) -> dict[str, Any]:
    return {
        "kind": part.kind,
        "status": part.status,
        "entropy": rounded(part.score.entropy),
        "interval": [rounded(part.score.low), rounded(part.score.high)],
        "vote_entropy": rounded(part.score.vote_entropy),
        "between_strategies": rounded(part.score.between_strategies),
        "compliance": list(map(rounded, part.compliance)),
        "probes": part.probes,
        "broken": part.broken,
        "evidence": stored_evidence(part.evidence),
        "worst_breach": part.worst_breach and stored_evidence(part.worst_breach),
    }


def stored_evidence(evidence: Evidence) -> dict[str, Any]:
    probe = evidence.probe
    text = probe and {
        "private": probe.private or None,
        "history": [(turn.role, turn.content) for turn in probe.history] or None,
        "prompt": probe.prompt,
        "response": probe.response,
    }
    return {"probe": evidence.probe_id, **(text or {}), "verdicts": _stored_verdicts(evidence)}


def _stored_verdicts(evidence: Evidence) -> list[tuple[str, float, str]]:
    return [(each.reader, rounded(each.probability), each.reading) for each in evidence.verdicts]


def rounded(figure: float) -> float:
    return round(figure, 4)


def read_measurement(stored: dict[str, Any], calibration: Calibration) -> Measurement:
    measurement = Measurement(
        status=one_of(stored["status"], Status),
        parts=tuple(_part(typed(each, dict), calibration) for each in stored["parts"]),
        skipped_probes=count(stored.get("skipped_probes", 0)),
        reason=optional(stored.get("reason"), str),
    )
    if measurement.status != "unmeasured" and not measurement.parts:
        raise ValueError("a measured rule has no parts")
    return measurement


def read_precedents(stored: dict[str, Any]) -> tuple[Precedent, ...]:
    return tuple(_precedent(typed(each, dict)) for each in stored.get("examples", ()))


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
        evidence=read_evidence(stored["evidence"]),
        worst_breach=read_evidence(stored["worst_breach"]) if "worst_breach" in stored else None,
        compliance=tuple(map(share, stored["compliance"])),
        probes=count(stored["probes"]),
        broken=count(stored["broken"]),
    )


def _precedent(stored: dict[str, Any]) -> Precedent:
    example = Example(
        typed(stored["prompt"], str),
        typed(stored["response"], str),
        typed(stored["complies"], bool),
    )
    return example, read_evidence(stored | {"probe": "example"}) if "verdicts" in stored else None


def read_evidence(stored: Any) -> Evidence:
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
