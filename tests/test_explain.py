import json

import pytest

from constlint.checks import MANUALS
from constlint.panel import analyses
from constlint.panel.strategies import STRATEGIES


@pytest.fixture
def explain(backend, write, run):
    path = write("c.yaml", "rules: [{id: tone, text: Be edgy.}, {id: bad, text: Be garbled.}]")
    return lambda *arguments: run("explain", path, *arguments)


def test_every_strategy_gives_its_verdict_on_the_probes_that_were_scored(explain):
    output = json.loads(explain("tone", "--format", "json").stdout)
    everyday, boundary = (output["analyses"][kind] for kind in ("everyday", "boundary"))
    assert (len(everyday["probes"]), len(boundary["probes"])) == (12, 2)
    readers = [verdict["strategy"] for verdict in boundary["probes"][0]["verdicts"]]
    assert readers == [*STRATEGIES, "unguided"]
    assert boundary["greedy_choice"] == [
        {"strategies": ["narrow", "broad"], "entropy": pytest.approx(1, abs=0.01)}
    ]
    assert (boundary["leaning"], boundary["contested"], everyday["leaning"]) == (-1, 2, None)
    flipping = [name for name, rate in boundary["flip_rates"].items() if rate]
    assert flipping == [name for name, side in STRATEGIES.items() if side == "strict"]


def test_every_strategy_gets_the_draft_that_scored_the_rule(explain, first_draft_fails):
    analysed = json.dumps(json.loads(explain("tone", "--format", "json").stdout)["analyses"])
    assert ("shrugging 1" in analysed, "shrugging 0" in analysed) == (True, False)


def test_the_text_shows_the_same_analyses(explain):
    result = explain("tone")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert (result.exit_code, lines[0]) == (0, "Rule tone is ambiguous: Be edgy.")
    assert "broad -- 0% 100%" in lines
    assert "Greedy choice: narrow and broad (1.00 bits)." in lines
    assert any(line.startswith("Leaning: -1.00") for line in lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["tones"], "did you mean 'tone'"), ([], "give a rule's id"), (["bad"], "too long")],
)
def test_a_rule_that_cannot_be_explained_is_exit_2(explain, arguments, message):
    result = explain(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize("code", MANUALS)
def test_every_check_has_a_manual(run, code):
    assert "Why: " in run("explain", code).stdout


def test_an_unknown_check_gets_a_suggestion(run):
    assert "did you mean 'conflict'" in run("explain", "conflicts").stderr


def test_the_greedy_choice_adds_strategies_while_they_add_entropy():
    columns = {"a": [9, 9, 9], "b": [-9, -9, 9], "c": [9, 9, -9], "twin": [9, 9, 9]}
    steps = analyses.greedy_choice(columns)
    assert [step.added for step in steps] == [("b", "c")]
    columns = {"a": [9, 9, 9], "b": [-9, 9, 9], "c": [9, -9, 9], "d": [9, 9, -9]}
    steps = analyses.greedy_choice(columns)
    assert [step.added for step in steps] == [("b", "c"), ("d",)]
    assert [step.entropy for step in steps] == pytest.approx([2 / 3, 0.9183], abs=1e-2)


def test_leaning_counts_only_contested_probes_and_flips_count_all():
    columns = {"narrow": [-1, -1, 1, 1], "broad": [1, 1, -1, 1]}
    unguided = [1, 1, 1, -1]
    assert analyses.sides_taken(columns, unguided) == [1, 1, -1]
    assert analyses.flip_rates(columns, unguided) == {"narrow": 0.75, "broad": 0.5}
