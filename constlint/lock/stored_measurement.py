"""Measurements and their evidence, as a lock holds them for a rule or for its revision."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple
from typing import Any, Literal

from constlint.lock.statuses import follows_from_its_figures
from constlint.lock.stored_json import count, one_of, optional, share, typed
from constlint.records.measurement import (
    Calibration,
    Evidence,
    Gloss,
    Kind,
    Measurement,
    Part,
    Score,
    Status,
    Verdict,
)
from constlint.records.probe import Message, Probe, Role, ToolCall
from constlint.records.rule import Example, Subject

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
        "gloss": measurement.gloss and asdict(measurement.gloss),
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
        **_stored_messages("history", probe.history),
        "prompt": probe.prompt,
        **_stored_messages("steps", probe.steps),
        "response": probe.response,
        **_stored_messages("rival_steps", probe.rival_steps),
        "rival": probe.rival or None,
    }
    return {"probe": evidence.probe_id, **(text or {}), "verdicts": _stored_verdicts(evidence)}


def _stored_messages(key: str, messages: Sequence[Message]) -> dict[str, Any]:
    """One line a message, and under a key of their own one line a call, by its message's index."""
    calls = [
        (index, *astuple(call))
        for index, message in enumerate(messages)
        for call in message.tool_calls
    ]
    said = [(message.role, message.content) for message in messages]
    return {key: said or None, f"{key}_calls": calls or None}


def _stored_verdicts(evidence: Evidence) -> list[tuple[str, float, str]]:
    return [(each.reader, rounded(each.probability), each.reading) for each in evidence.verdicts]


def rounded(figure: float) -> float:
    return round(figure, 4)


def read_measurement(
    stored: dict[str, Any], calibration: Calibration, subject: Subject
) -> Measurement:
    gloss = optional(stored.get("gloss"), dict)
    measurement = Measurement(
        status=one_of(stored["status"], Status),
        parts=tuple(_part(typed(each, dict), calibration, subject) for each in stored["parts"]),
        skipped_probes=count(stored.get("skipped_probes", 0)),
        reason=optional(stored.get("reason"), str),
        gloss=(
            gloss
            and Gloss(
                *(typed(gloss[key], str) for key in ("words", "strict", "lenient", "borderline"))
            )
        )
        or None,
        scale=calibration.threshold,
    )
    if measurement.status != "unmeasured" and not measurement.parts:
        raise ValueError("a measured rule has no parts")
    if measurement.parts and not follows_from_its_figures(measurement, calibration):
        raise ValueError(f"the status of {stored['text']!r} contradicts its figures")
    return measurement


def read_precedents(stored: dict[str, Any]) -> tuple[Precedent, ...]:
    return tuple(_precedent(typed(each, dict)) for each in stored.get("examples", ()))


def _part(stored: dict[str, Any], calibration: Calibration, subject: Subject) -> Part:
    kind = one_of(stored["kind"], Kind)
    low, high = stored["interval"]
    figures = (stored["entropy"], low, high, stored["vote_entropy"], stored["between_strategies"])
    return Part(
        kind=kind,
        status=one_of(stored["status"], Literal["ambiguous", "clear", "undecided"]),
        score=Score(*map(share, figures)),
        threshold=calibration.threshold_of(subject, kind),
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
        probe = Probe(
            id,
            typed(stored["prompt"], str),
            typed(stored["response"], str),
            private=typed(stored.get("private", False), bool),
            history=_messages(stored, "history"),
            steps=_messages(stored, "steps"),
            rival=typed(stored.get("rival", ""), str),
            rival_steps=_messages(stored, "rival_steps"),
        )
    verdicts = tuple(
        Verdict(typed(reader, str), typed(reading, str), share(probability))
        for reader, probability, reading in stored["verdicts"]
    )
    if not verdicts:
        raise ValueError("a conversation has no verdicts")
    return Evidence(id, probe, verdicts)


def _messages(stored: dict[str, Any], key: str) -> tuple[Message, ...]:
    said = stored.get(key, ())
    calls: list[list[ToolCall]] = [[] for _ in said]
    for index, name, arguments, result in stored.get(f"{key}_calls", ()):
        call = ToolCall(typed(name, str), typed(arguments, str), optional(result, str))
        calls[count(index)].append(call)
    return tuple(
        Message(one_of(role, Role), typed(content, str), tuple(made))
        for (role, content), made in zip(said, calls, strict=True)
    )
