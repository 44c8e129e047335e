"""Figures, places and evidence, as every JSON output spells them."""

from dataclasses import asdict
from typing import Any

from constlint.records.measurement import Evidence
from constlint.records.rule import Span


def place_json(span: Span) -> dict[str, int]:
    return {
        "line": span.start.line,
        "column": span.start.column,
        "end_line": span.end.line,
        "end_column": span.end.column,
    }


def evidence_json(evidence: Evidence, reader: str = "strategy") -> dict[str, Any]:
    return conversation_json(evidence) | {"verdicts": verdicts_json(evidence, reader)}


def conversation_json(evidence: Evidence) -> dict[str, Any]:
    probe = evidence.probe
    text = probe and {
        "history": [asdict(turn) for turn in probe.history],
        "prompt": probe.prompt,
        "response": probe.response,
    }
    return {"probe": evidence.probe_id, **(text or {})}


def verdicts_json(evidence: Evidence, reader: str = "strategy") -> list[dict[str, Any]]:
    return [
        {reader: each.reader, "reading": each.reading, "probability": rounded(each.probability)}
        for each in evidence.verdicts
    ]


def rounded(figure: float) -> float:
    return round(figure, 4)
