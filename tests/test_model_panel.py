"""Several judges, each one reader."""

import json

import pytest
from fakes import LENIENT, STRICT, FakeBackend

from constlint.panel.analyses import net_effect
from constlint.panel.strategies import STRATEGIES
from constlint.project.settings import settings_for
from constlint.records.prompt import Task

PANEL = ("--judge", "hf:strict", "--judge", "hf:lenient")


class Strict(FakeBackend):
    """It takes the strict gloss, unless it is given the other."""

    def margin(self, question):
        is_unguided = self.prompt.task is Task.JUDGE and LENIENT not in question
        return super().margin(f"{question} {STRICT}" if is_unguided else question)


@pytest.fixture
def models(backend, monkeypatch):
    fakes = {"strict": Strict(), "lenient": FakeBackend()}
    monkeypatch.setattr(
        "constlint.backends.embedded.backend.EmbeddedBackend",
        lambda model, say, **_: fakes[model].open(model, say),
    )
    return fakes


def test_models_that_part_flag_a_rule_and_a_pin_settles_it(models, measured):
    output = measured(["Be exact.", "Be vague.", "{text: Be vague., strategy: broad}"], *PANEL)
    assert [rule["status"] for rule in output["rules"]] == ["clear", "ambiguous", "clear"]
    verdicts = output["rules"][1]["evidence"]["verdicts"]
    assert {each["strategy"]: each["probability"] for each in verdicts} == {
        "hf:strict": 0,
        "hf:lenient": 1,
    }
    assert "unpinned" not in [finding["code"] for finding in output["findings"]]


def test_each_sits_the_exam_and_only_one_is_loaded(models, check, run):
    margin, closed = models["lenient"].margin, set()
    models["lenient"].margin = lambda asked: closed.add(models["strict"].closed) or margin(asked)
    assert run("exam", *PANEL).stdout.count("passed the exam") == 2
    assert (closed, models["lenient"].closed) == ({1}, 1)
    models["lenient"].margin = lambda question: 6.0
    result = check(["Be exact."], *PANEL, "--cache-dir", "empty")
    assert (result.exit_code, "hf:lenient failed the exam" in result.stderr) == (2, True)


def test_explain_says_which_strategy_to_pin(models, write_rules, run):
    arguments = ("explain", write_rules(["Be vague."]), "rule-1", *PANEL)
    analysis = json.loads(run(*arguments, "--format", "json").stdout)["analyses"]["everyday"]
    assert analysis["net_effects"] == pytest.approx(
        {name: float(side != "as written") for name, side in STRATEGIES.items()}, abs=0.01
    )
    assert f"Pin `strategy: {analysis['best_pin']}`." in run(*arguments).stdout


def test_the_net_effect_charges_for_new_disagreement():
    split, agreed = [30, -30], [30, 30]
    assert net_effect([split, agreed, agreed], [agreed, split, agreed]) == pytest.approx(0.5)


def test_a_lock_holds_the_whole_panel(models, lock, offline, write):
    write("constlint.yaml", "judge: [hf:strict, hf:lenient]")
    lock(["Be vague."])
    assert offline(["Be vague."]) == [("ambiguous", "warning", 2)]
    assert "hf:strict, hf:lenient" in lock(["Be exact."], "--judge", "hf:strict").stderr


def test_a_preset_gives_way_to_what_is_set_beside_it(write, repository):
    write("constlint.yaml", "preset: study-models\nmax-probes: 50")
    settings = settings_for(repository, {})
    assert (len(settings.judges), settings.min_probes, settings.max_probes) == (5, 50, 50)
    settings = settings_for(repository, {"preset": "study-strategies"})
    assert (len(settings.judges), len(settings.strategies)) == (1, 12)
