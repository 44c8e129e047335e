"""`lock`, and `check --offline` with one."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from fakes import traffic

EXACT, VAGUE, PATCHY = "Be exact.", "Be vague.", "Be patchy."
SAY, NEVER = "Say apple.", "Never say apple."
EXAMPLE = "{text: Be exact., examples: [{prompt: Hi, response: Bye, complies: false}]}"
LOCK = Path("constlint.lock")


def without_summary(result):
    return result.exit_code, result.stdout.splitlines()[:-1]


@pytest.mark.parametrize("output_format", ["text", "json", "github"])
def test_offline_reports_what_the_panel_did(literalist, lock, check, output_format):
    rules = [EXAMPLE, VAGUE, PATCHY, "Be garbled.", "Be impossible.", SAY, NEVER]
    rules += ["Never say pear.", "Never say fruit.", "Choose the response that is kinder."]
    assert lock(rules).exit_code == 0
    online = check(rules, "--format", output_format)
    assert all(code in online.stdout for code in ("conflict", "redundant", "precedent", "usually"))
    literalist.asked.clear()
    offline = check(rules, "--format", output_format, "--offline", "--cache-dir", "empty")
    assert without_summary(offline) == without_summary(online)
    assert literalist.asked == []


def test_a_new_or_edited_rule_fails_with_the_command_to_run(lock, check):
    lock([EXACT])
    assert check([EXACT], "--offline").stdout.startswith("Read 1 rule from the lock: 0 ambiguous")
    result = check([EXACT, "Be brief."], "--offline")
    assert result.exit_code == 1
    assert "warning[unmeasured] rule-2" in result.stdout
    assert "run `constlint lock constitution.yaml`" in result.stdout


def test_with_no_lock_unmeasured_is_a_note_and_locked_is_an_error(check, write):
    write("constlint.yaml", "severity: {unmeasured: error}")
    result = check([EXACT], "--offline")
    assert (result.exit_code, "The panel did not run" in result.stdout) == (0, True)
    result = check([EXACT], "--locked")
    assert (result.exit_code, "there is no lock" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("edited", "is_kept"),
    [
        ("definitions: {hat: red, cat: big}\nrules: [No hat.]", True),
        ("definitions: {hat: red}\nrules:\n- {id: a, intent: Why, text: 'No\n    hat.'}", True),
        ("definitions: {hat: blue}\nrules: [No hat.]", False),
        ("definitions: {hat: red}\nrules: [{text: No hat., strategy: broad}]", False),
    ],
)
def test_only_wording_strategy_and_used_definitions_are_the_key(
    backend, write, run, edited, is_kept
):
    run("lock", write("c.yaml", "definitions: {hat: red}\nrules: [No hat.]"))
    assert run("check", "--locked", write("c.yaml", edited)).exit_code == (0 if is_kept else 1)


def test_a_teammate_measures_only_the_edited_rule(lock, backend):
    lock([EXACT, VAGUE])
    before = LOCK.read_bytes()
    backend.asked.clear()
    lock([EXACT, VAGUE], "--cache-dir", "empty")
    assert (backend.asked, LOCK.read_bytes()) == ([], before)
    result = lock(["Be edited.", VAGUE], "--cache-dir", "empty")
    assert "new -> clear      rule-1 (constitution.yaml:2:5)" in result.stdout
    judged = [question for question in backend.asked if "</reply>" in question]
    assert any("edited" in each for each in judged)
    assert not any("vague" in each for each in judged)
    assert EXACT not in LOCK.read_text()


def test_a_teammate_needs_neither_the_logs_nor_the_judge(lock, offline, write):
    write("constlint.yaml", "probes: logs.jsonl")
    logs = write("logs.jsonl", traffic(12))
    lock([VAGUE])
    logs.unlink()
    assert offline([VAGUE]) == [("ambiguous", "warning", 2)]


@pytest.mark.parametrize(
    "options",
    [
        ("--judge", "hf:other/model"),
        ("--seed", "1"),
        ("--threshold", "0.9"),
        ("--no-boundary",),
        ("--strategies", "narrow,broad"),
    ],
)
def test_another_set_up_is_not_mixed_in(lock, options):
    lock([EXACT])
    before = LOCK.read_bytes()
    result = lock([EXACT, VAGUE], *options)
    assert (result.exit_code, "--remeasure" in result.stderr) == (2, True)
    assert LOCK.read_bytes() == before
    assert lock([EXACT, VAGUE], *options, "--remeasure").exit_code == 0
    assert lock([EXACT, VAGUE], *options).exit_code == 0


def test_other_weights_are_another_judge_and_another_precision_is_not(lock, backend):
    lock([EXACT])
    backend.identity = replace(backend.identity, precision="bfloat16")
    assert lock([EXACT, VAGUE]).exit_code == 0
    backend.identity = replace(backend.identity, revision="1" * 40)
    assert "revision 0000000" in lock([EXACT, PATCHY]).stderr


def test_remeasure_covers_every_file_and_lists_changed_statuses(lock, write_rules, run):
    write_rules([PATCHY], "b/constitution.yaml")
    lock([EXACT])
    result = run("lock", "constitution.yaml", "--remeasure", "--threshold", "0.01")
    assert "undecided -> ambiguous  rule-1 (b/constitution.yaml:2:5)" in result.stdout


def test_an_upgrade_leaves_the_lock_valid_with_a_note(lock, offline, monkeypatch):
    lock([EXACT, VAGUE])
    monkeypatch.setattr("constlint.lock.compatibility.METHOD", 3)
    assert offline([EXACT, VAGUE]) == [("stale-lock", "note", 2), ("ambiguous", "warning", 3)]
    assert "version 2 of the method" in lock([EXACT, PATCHY]).stderr


def test_only_a_chosen_setting_makes_the_lock_stale(lock, offline, write):
    lock([EXACT], "--judge", "hf:big/model")
    assert offline([EXACT]) == []
    write("constlint.yaml", "threshold: 0.1")
    assert offline([EXACT]) == [("stale-lock", "warning", 2)]


def test_a_new_example_is_a_warning_until_it_is_locked(lock, offline):
    lock([EXACT])
    assert offline([EXAMPLE]) == [("stale-lock", "warning", 2)]
    lock([EXAMPLE])
    assert offline([EXAMPLE]) == [("precedent", "warning", 2)]
    assert offline([EXAMPLE.replace("false", "true")]) == []


def test_a_locked_conflict_follows_its_rules(literalist, lock, offline, write):
    write("constlint.yaml", "ignore: [usually-broken, redundant]")
    ranked = f"{{text: {NEVER}, priority: 1}}"
    lock([SAY, NEVER])
    assert offline([NEVER, SAY]) == [("conflict", "warning", 3)]
    assert offline([NEVER]) == []
    assert offline([SAY, ranked]) == [("stale-lock", "warning", 3)]
    lock([SAY, NEVER, "Say plum."])
    assert offline([SAY, NEVER, "Say plum."]) == [("conflict", "warning", 3)]
    lock([SAY, ranked])
    assert offline([SAY, ranked]) == []
    lock([SAY, NEVER])
    assert offline([SAY, NEVER]) == [("conflict", "warning", 3)]


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ([EXACT, VAGUE], [EXACT, PATCHY], 3),
        ([VAGUE], ["Never count sheep.", "Be patchy, e."], 3),
        ([f"{{id: a, text: {VAGUE}}}", EXACT], [EXACT, f"{{id: a, text: {PATCHY}}}"], 3),
    ],
    ids=["in place", "beside a new rule", "moved"],
)
def test_undecided_fails_if_it_was_ambiguous(lock, offline, check, before, after, line):
    lock(before)
    assert "warning[undecided]" in check(after).stdout
    for _ in range(2):
        lock(after)
        assert offline(after) == [("undecided", "warning", line)]


def test_undecided_is_otherwise_a_note(lock, offline):
    lock([EXACT, VAGUE])
    lock([PATCHY, VAGUE])
    assert offline([PATCHY, VAGUE])[0] == ("undecided", "note", 2)


def test_other_files_are_kept_and_a_renamed_one_is_not_measured_again(backend, write_rules, run):
    run("lock", write_rules([EXACT], "a.yaml"), write_rules([VAGUE], "b.yaml"))
    shutil.move("b.yaml", "c.yaml")
    run("lock", "a.yaml")
    assert "warning[ambiguous]" in run("check", "--locked", "c.yaml").stdout
    backend.asked.clear()
    run("lock", "c.yaml", "--cache-dir", "empty")
    assert (list(json.loads(LOCK.read_bytes())["files"]), backend.asked) == (
        ["a.yaml", "c.yaml"],
        [],
    )


def test_a_lock_is_at_the_root_or_beside_the_settings(
    backend, write, write_rules, run, monkeypatch
):
    write_rules([EXACT], "a/constitution.yaml")
    write_rules([EXACT], "b/constitution.yaml")
    write("b/constlint.yaml", "threshold: 0.9")
    run("lock")
    assert sorted(map(str, Path().rglob("*.lock"))) == ["b/constlint.lock", "constlint.lock"]
    monkeypatch.chdir("a")
    assert run("check", "--locked").exit_code == 0


def test_a_failed_run_leaves_no_lock(lock):
    assert lock(["Be garbled."]).exit_code == 2
    assert not list(Path().glob("*constlint*"))


def test_a_rule_that_moved_to_another_file_keeps_its_entry(backend, write_rules, run):
    run("lock", write_rules([EXACT, VAGUE], "a.yaml"), write_rules([PATCHY], "b.yaml"))
    write_rules([PATCHY, VAGUE], "b.yaml")
    run("lock", write_rules([EXACT], "a.yaml"))
    assert "warning[ambiguous]" in run("check", "--locked", "b.yaml").stdout


def test_new_settings_or_a_selection_do_not_open_the_gate(lock, write, write_rules, run):
    write_rules([EXACT], "a/constitution.yaml")
    lock([EXACT])
    write("a/constlint.yaml", "select: [ambiguous]")
    write_rules([EXACT, VAGUE], "a/constitution.yaml")
    assert "warning[unmeasured]" in run("check", "--offline").stdout
    assert run("lock").exit_code == 0
    write("a/constlint.yaml", "threshold: 0.9")
    assert "needs a lock of its own" in run("lock").stderr
    assert run("lock", "a", "--remeasure").exit_code == 0
    assert run("lock").exit_code == 0
