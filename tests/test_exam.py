import json

import pytest

from constlint.backends import shipped
from constlint.backends.backend import Setup
from constlint.backends.cache import AnswerCache
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.judge import Judge
from constlint.measure.sampling import Panel
from constlint.measure.thresholds import calibrate
from constlint.panel import exam
from constlint.panel.vagueness import Vagueness
from constlint.project.settings import DEFAULT_MODEL, DEFAULTS
from constlint.records.progress import Tracker
from constlint.records.settings import Access
from constlint.subjects.sample import draw_sample


def test_a_sound_judge_passes_and_is_not_asked_twice(backend, run):
    assert "passed the exam" in run("exam").stdout
    backend.asked.clear()
    assert run("exam").exit_code == 0
    assert backend.asked == []


@pytest.mark.parametrize("margin", [9.0, -9.0, 0.0, None])
def test_a_judge_with_one_answer_scores_no_rule(backend, write, run, margin):
    backend.margin = lambda _: margin
    result = run("check", write("c.yaml", "rules: [Be exact.]"), "--threshold", "0.5")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "failed the exam" in result.stderr


def test_own_cases_are_marked_apart(backend, write, run):
    case = {"rule": "Be exact.", "prompt": "a", "response": "b"}
    path = write("own.jsonl", [case | {"complies": True}, case | {"complies": False}])
    result = run("exam", "--cases", path, "--format", "json")
    marks = json.loads(result.stdout)["exams"][0]["marks"]
    assert [mark["missed"] for mark in marks if mark["missed"]] == [["own.jsonl:2"]]
    assert result.exit_code == 2
    assert "0 of 1 right on own.jsonl violating cases" in result.stderr


SHIPPED = {run["key"]["precision"]: run for run in json.loads(shipped.PATH.read_bytes())["runs"]}


@pytest.mark.parametrize("precision", SHIPPED)
def test_the_default_judge_ships_every_answer_for_its_exam_and_calibration(
    precision, tmp_path, monkeypatch
):
    # With an empty hub cache, the backend has the key that it expects of the download.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    backend = EmbeddedBackend(
        DEFAULT_MODEL, Setup(print, Access(precision=precision), is_rehearsal=True)
    )
    backend.load = lambda: pytest.fail("run scripts/ship_answers.py")
    judge = Judge(backend, AnswerCache(tmp_path, print), Tracker())
    marks = exam.sit(judge, exam.built_in_cases())
    used = calibrate(
        Panel.of([judge], Vagueness(judge, pytest.fail), DEFAULTS, draw_sample(DEFAULTS)), DEFAULTS
    )
    assert all(mark.passed for mark in marks)
    recorded = [SHIPPED[precision]["reply"][kind]["threshold"] for kind in ("everyday", "boundary")]
    assert [used.threshold, used.boundary_threshold] == pytest.approx(recorded, abs=1e-4)
