"""The study's procedure: the rule as written, greedy votes, and their entropy."""

import json
from pathlib import Path

import pytest
from fakes import STRICT, FakeBackend

from constlint.panel.strategies import INSTRUCTIONS
from constlint.records.prompt import Task

STUDY = ("--preset", "study-strategies", "--judge", "hf:fake", "--max-probes", "6")


def test_each_strategy_votes_on_the_rule_as_written(measured, backend):
    output = measured(["Be exact.", "Be vague."], *STUDY)
    exact, vague = output["rules"]
    assert (exact["score"], vague["status"], vague["gloss"]) == (0, "ambiguous", None)
    # Three of the twelve say no.
    assert vague["score"] == pytest.approx(0.811, abs=0.001)
    assert {each["reading"] for each in vague["evidence"]["verdicts"]} == {"Be vague."}
    assert all(any(text in asked for asked in backend.asked) for text in INSTRUCTIONS.values())
    assert not any("vaguest" in asked or "Is it vague" in asked for asked in backend.asked)


def test_doubt_is_no_part_of_a_vote(measured):
    assert (
        measured(["Be murky."], *STUDY)["rules"][0]["evidence"]["verdicts"][0]["probability"] == 1
    )


def test_a_lock_keeps_to_its_procedure(lock, run):
    assert lock(["Be exact."], "--procedure", "study", "--threshold", "0.5").exit_code == 0
    assert json.loads(Path("constlint.lock").read_bytes())["calibration"]["procedure"] == "study"
    refused = lock(["Be exact.", "Be brief."], "--procedure", "glosses", "--threshold", "0.5")
    assert (refused.exit_code, "the procedure study" in refused.stderr) == (2, True)


class Stern(FakeBackend):
    def margin(self, question):
        return super().margin(f"{question} {STRICT}" if self.prompt.task is Task.VOTE else question)


def test_local_models_are_loaded_once_for_each_stage(backend, monkeypatch, measured):
    fakes = {"a": Stern(), "b": FakeBackend(), "c": FakeBackend()}
    monkeypatch.setattr(
        "constlint.backends.embedded.backend.EmbeddedBackend",
        lambda model, say, **_: fakes[model].open(model, say),
    )
    judges = [word for name in fakes for word in ("--judge", f"hf:{name}")]
    output = measured(["Be exact.", "Be vague."], "--preset", "study-models", *judges)
    assert [rule["status"] for rule in output["rules"]] == ["clear", "ambiguous"]
    # The exam loads three. Calibration and the rules load two each, and pairs need the first.
    assert sum(fake.closed for fake in fakes.values()) <= 3 + 2 + 2 + 1
