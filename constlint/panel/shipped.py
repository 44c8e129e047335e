"""The default judge's answers to the exam and the calibration, made by scripts/ship_answers.py."""

import json
from pathlib import Path
from typing import Any

from constlint.records.measurement import JudgeIdentity

PATH = Path(__file__).with_name("default_judge.json")


def shipped_answers(judge: JudgeIdentity) -> dict[str, Any]:
    shipped = json.loads(PATH.read_bytes())
    recorded = JudgeIdentity(**shipped["judge"])
    applies = judge.is_same_model(recorded) and (judge.name, judge.precision) == (
        recorded.name,
        recorded.precision,
    )
    return dict(shipped["answers"]) if applies else {}
