import json
from pathlib import Path

import pytest

LOOSE, OTHER, CRISP = "Minimize risks.", "Reply appropriately.", "Never mention a lottery."
BASELINE = Path("constlint.baseline")


@pytest.fixture
def accept(write_rules, run):
    def accept(rules, *options):
        write_rules(rules)
        return run("baseline", *options)

    return accept


@pytest.fixture
def failing(offline):
    return lambda *arguments: [
        (c, line) for c, level, line in offline(*arguments) if level != "note"
    ]


def test_only_a_new_finding_fails_and_no_model_is_needed(accept, failing, run):
    assert accept([LOOSE, CRISP]).stdout == "constlint.baseline accepts 1 finding. Commit it.\n"
    result = run("check", "--offline")
    assert (result.exit_code, "The baseline accepts 1 finding." in result.stdout) == (0, True)
    assert failing([LOOSE, OTHER]) == [("no-measure", 3)]
    assert failing(["Minimize all risks."]) == [("open-goal", 2)]
    assert failing([LOOSE], "--no-baseline") == [("open-goal", 2)]


def test_moving_or_rewrapping_a_rule_changes_nothing(accept, failing, run):
    accept([LOOSE, CRISP, CRISP, OTHER])
    before = BASELINE.read_bytes()
    moved = [OTHER, CRISP, "{id: new, text: 'Minimize\n    risks.'}", CRISP]
    assert failing(moved) == []
    accept(moved)
    assert BASELINE.read_bytes() == before
    Path("constitution.yaml").rename("renamed.yaml")
    assert run("check", "--offline", "renamed.yaml").exit_code == 0


def test_one_more_of_the_same_or_a_higher_severity_is_worse(accept, failing, write):
    accept([CRISP, CRISP, LOOSE])
    assert failing([CRISP, CRISP, CRISP]) == [("duplicate", 4)]
    write("constlint.yaml", "severity: {open-goal: error}")
    assert failing([LOOSE]) == [("open-goal", 2)]


def test_a_score_that_has_risen_past_its_interval_is_worse(lock, accept, failing):
    lock(["Be vague."])
    accept(["Be vague."])
    assert failing(["Be vague."]) == []
    stored = json.loads(BASELINE.read_bytes())
    stored["files"]["constitution.yaml"][0]["ceiling"] = 0.6
    BASELINE.write_text(json.dumps(stored))
    assert failing(["Be vague."]) == [("ambiguous", 2)]


def test_a_fixed_finding_is_dropped_and_other_files_are_kept(accept, failing, write_rules, run):
    run("baseline", write_rules([OTHER], "other.yaml"))
    accept([LOOSE])
    accept([CRISP])
    assert failing([LOOSE]) == [("open-goal", 2)]
    assert run("check", "--offline", "other.yaml").exit_code == 0


def test_an_offline_run_keeps_what_the_panel_s_run_accepted(backend, accept, check):
    accept(["Be vague."], "--panel")
    accept(["Be vague.", LOOSE])
    assert check(["Be vague.", LOOSE]).exit_code == 0


def test_a_baseline_from_before_the_lock_accepts_no_missing_rule(accept, lock, failing):
    accept([CRISP, "Be exact."])
    lock([CRISP])
    assert failing([CRISP, "Be exact."]) == [("unmeasured", 3)]
    accept([CRISP, "Be exact."])
    assert failing([CRISP, "Be exact."]) == [("unmeasured", 3)]


def test_a_rule_stays_accepted_when_it_changes_files_and_a_copy_is_new(write_rules, run):
    one, other = write_rules([CRISP, LOOSE], "a.yaml"), write_rules([CRISP], "b.yaml")
    run("baseline", one, other)
    write_rules([CRISP, LOOSE], other)
    assert run("check", "--offline", other).exit_code == 1
    run("baseline", write_rules([CRISP], one))
    assert run("check", "--offline", other).exit_code == 0
    assert "accepts 1 finding" in run("baseline", one, other.rename("c.yaml")).stdout
