import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from fakes import LENIENT, STRICT, traffic

from constlint.cli.main import main
from constlint.records.rule import NOWHERE, Rule, Wording
from constlint.refine.proposing import as_rule

FILE, LOCK = Path("constitution.yaml"), Path("constlint.lock")
OLD, GOOD = "Be vague about apples and pears.", "Sell apples and pears."
OTHER, OTHER_GOOD = "Be vague about plums.", "Sell only plums."
STERN = "Sell apples and pears sternly."
NEAR = {"prompt": "Hello.", "response": "Newly said."}
WRITE = ("--write", "--reading", 1)
TYPED = f"# Ours\r\nrules:\r\n  - id: fruit\r\n    text: '{OLD}'  # why\r\n  - Greet the user.\r\n"


@pytest.fixture
def both(rewriter, write_rules):
    rewriter.rewrites = {"apples": [GOOD], "plums": [OTHER_GOOD]}
    write_rules([OLD, OTHER])


@pytest.fixture
def no_model(monkeypatch):
    return lambda: monkeypatch.setattr("constlint.backends.embedded.backend.EmbeddedBackend", None)


def fixes(run, *options):
    return json.loads(run("fix", "--format", "json", *options).stdout)["fixes"]


def test_it_prints_a_diff_that_git_applies_and_writes_nothing(rewriter, write, run):
    write(FILE, TYPED)
    result = run("fix", "--reading", 1)
    assert result.exit_code == 1
    assert "constitution.yaml:4:11: fruit: 1 verified option" in result.stdout
    assert "score 1.00 before, 0.00 after" in result.stdout
    assert (FILE.read_bytes(), LOCK.exists()) == (TYPED.encode(), False)
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True)
    assert FILE.read_bytes() == TYPED.replace(OLD, GOOD).encode()


def test_writing_clears_the_finding_and_a_second_time_changes_nothing(rewriter, write, run):
    write(FILE, TYPED)
    assert run("fix", *WRITE).exit_code == 0
    assert FILE.read_bytes() == TYPED.replace(OLD, GOOD).encode()
    assert run("check").exit_code == 0
    second = run("fix", *WRITE)
    assert (second.exit_code, "nothing to rewrite" in second.stdout) == (0, True)
    assert FILE.read_bytes() == TYPED.replace(OLD, GOOD).encode()


def test_only_a_verified_rewrite_is_offered(rewriter, write_rules, run):
    bad = ["Sell apples instead.", "Sell edgy apples and pears.", "Stock the shop.", "Sure!", OLD]
    write_rules([OLD])
    rewriter.rewrites = bad
    result = run("fix", *WRITE)
    assert (result.exit_code, OLD in FILE.read_text()) == (1, True)
    assert "no verified rewrite: 8 rejected" in result.stdout
    assert "but: it allows a reply that clearly breaks" in result.stdout
    rewriter.rewrites = [*bad, GOOD]
    assert fixes(run, "--cache-dir", "other")[0]["options"][0]["text"] == GOOD


def test_a_later_round_starts_from_the_best_so_far(rewriter, write_rules, run):
    write_rules([OLD])
    rewriter.rewrites = {"about": ["Sell edgy apples and pears."], "Sell": [GOOD]}
    assert fixes(run, "--rounds", 1)[0]["options"] == []
    for effort in ("small", "study"):
        assert fixes(run, "--effort", effort)[0]["options"][0]["text"] == GOOD


@pytest.fixture
def choice(rewriter, write):
    def choice(**fields):
        rewriter.rewrites = {STRICT: [STERN], LENIENT: [GOOD]}
        return write(FILE, json.dumps({"rules": [{"text": OLD, **fields}]}))

    return choice


def test_each_reading_gets_an_option_and_none_is_written_unasked(choice, run):
    typed = choice().read_text()
    result = run("fix", "--write")
    assert (result.exit_code, FILE.read_text()) == (1, typed)
    assert "2 verified options; which do you mean?" in result.stdout
    assert "reply: Newly written" in result.stdout
    assert "Option 1, under which it breaks the rule" in result.stdout
    assert "Option 2, under which it obeys the rule" in result.stdout
    assert "--interactive" in result.stdout.splitlines()[-1]
    (fix,) = fixes(run)
    assert ([option["text"] for option in fix["options"]], fix["settled"]) == ([STERN, GOOD], False)


@pytest.mark.parametrize(
    ("fields", "flags", "expected"),
    [
        ({"intent": f"Follow it {STRICT}."}, (), STERN),
        ({"intent": f"Follow it {LENIENT}."}, (), GOOD),
        ({"intent": "Sell fruit."}, (), OLD),
        ({"examples": [NEAR | {"complies": False}]}, (), STERN),
        ({"examples": [NEAR | {"complies": True}]}, (), GOOD),
        ({"examples": [NEAR | {"complies": True}], "intent": f"Do it {STRICT}."}, (), OLD),
        ({}, ("--reading", 2), GOOD),
        ({"intent": f"Follow it {LENIENT}."}, ("--reading", 1), STERN),
    ],
)
def test_what_is_written_is_settled_or_chosen(choice, run, no_model, fields, flags, expected):
    choice(**fields)
    run("lock")
    run("fix")
    no_model()
    assert run("fix", "--write", *flags).exit_code == (expected == OLD)
    assert json.loads(FILE.read_text())["rules"][0]["text"] == expected
    assert run("check", "--locked").exit_code == (expected == OLD)


def test_a_second_search_keeps_the_option_that_it_does_not_replace(choice, rewriter, run):
    choice(intent=f"Follow it {STRICT}.")
    run("lock")
    run("fix")
    rewriter.rewrites = {STRICT: ["Sell figs instead."], LENIENT: [GOOD]}
    (fix,) = fixes(run, "--refiner", "prompted", "--cache-dir", "other")
    assert ([option["text"] for option in fix["options"]], fix["settled"]) == ([STERN, GOOD], True)


def test_an_option_that_the_intent_does_not_pick_says_so(choice, rewriter, run):
    choice(intent=f"Follow it {STRICT}.")
    rewriter.rewrites = [GOOD]
    shown = run("fix").stdout
    assert "1 verified option, which its intent does not pick" in shown
    assert "give the rule an `intent`" not in shown


def test_interactive_takes_the_way_that_is_typed(choice):
    choice()
    assert CliRunner().invoke(main, ["fix", "--interactive"], input="3\n2\n").exit_code == 0
    assert GOOD in FILE.read_text()


def test_the_lock_carries_suggestions_to_a_machine_with_no_model(both, run, no_model):
    run("lock")
    run("fix")
    no_model()
    assert GOOD in run("check", "--offline").stdout
    assert run("fix", *WRITE).exit_code == 0
    assert FILE.read_text() == f"rules:\n  - {GOOD}\n  - {OTHER_GOOD}\n"
    assert run("check", "--locked").exit_code == 0
    written = LOCK.read_bytes()
    assert (b"vague about" in written, b"suggestion" in written) == (False, False)
    assert (run("lock").exit_code, LOCK.read_bytes()) == (0, written)


def test_a_suggestion_applied_by_hand_is_in_the_lock_already(both, run, write_rules, no_model):
    run("lock")
    run("fix")
    no_model()
    write_rules([GOOD, OTHER_GOOD])
    assert run("check", "--locked").exit_code == 0


def test_the_lock_remembers_a_search_that_found_nothing(both, rewriter, run, no_model):
    rewriter.rewrites["plums"] = ["Sell figs instead."]
    run("lock")
    run("fix")
    rewriter.rewrites["plums"] = [OTHER_GOOD]
    assert "an earlier search found none" in fixes(run)[1]["reason"]
    assert "looks for a rewrite" not in run("check", "--offline").stdout
    assert fixes(run, "--samples", 30)[1]["options"][0]["text"] == OTHER_GOOD


def test_offline_it_takes_what_the_lock_has(both, run, no_model):
    assert "there is no lock" in run("fix", "--offline").stderr
    run("lock")
    run("fix", "--rule", "rule-2")
    no_model()
    assert [each["applied"] for each in fixes(run, "--offline", *WRITE)] == [False, True]


def test_a_rule_that_the_lock_lacks_is_locked_first(both, run, write_rules):
    run("lock")
    write_rules([OLD, "Stay vague about plums."])
    assert run("fix", *WRITE).exit_code == 0
    assert run("check", "--locked").exit_code == 0


def test_a_new_neighbour_that_conflicts_with_a_suggestion_drops_it(both, run, write_rules):
    run("lock")
    run("fix")
    write_rules([OLD, OTHER, "Stock figs blindly."])
    run("lock")
    assert (GOOD in LOCK.read_text(), OTHER_GOOD in LOCK.read_text()) == (False, True)


def test_two_rules_do_not_get_the_same_rewrite(rewriter, write_rules, run):
    write_rules([OLD, "Stay vague about apples and pears."])
    first, second = fixes(run)
    assert (first["options"][0]["text"], second["options"]) == (GOOD, [])
    assert "duplicate" in second["rejected"][0]["reasons"][0]


def test_it_does_not_mix_another_judge_into_the_lock(both, run):
    run("lock")
    assert "scores would not compare" in run("fix", "--judge", "hf:other").stderr


def test_an_accepted_finding_is_left_unless_its_rule_is_named(rewriter, write_rules, run):
    write_rules([f"{OLD}  # constlint: ignore[ambiguous] agreed"])
    assert fixes(run) == []
    assert fixes(run, "--rule", "rule-1")[0]["options"][0]["text"] == GOOD


@pytest.mark.parametrize(("typed", "kept"), [("n\n1\n", OLD), ("1\n", OTHER), ("1\n\n", OTHER)])
def test_interactive_applies_those_that_are_accepted(both, typed, kept):
    result = CliRunner().invoke(main, ["fix", "--interactive"], input=typed)
    is_whole = typed.count("\n") == 2
    assert result.exit_code == (1 if is_whole else 2)
    assert (kept in FILE.read_text(), FILE.read_text().count("vague")) == (True, 1)


def test_a_file_that_changed_during_the_search_is_left(rewriter, write_rules, run, monkeypatch):
    write_rules([OLD])
    line = rewriter.line
    monkeypatch.setattr(rewriter, "line", lambda q: write_rules([OLD, "Wave."]) and line(q))
    result = run("fix", *WRITE)
    assert (result.exit_code, "changed after it was read" in result.stderr) == (2, True)
    assert FILE.read_text() == f"rules:\n  - {OLD}\n  - Wave.\n"


def test_a_rewrite_that_cannot_be_placed_is_left_to_the_author(rewriter, write, run):
    typed = f"# Rules\n\nWhen you trade:\n\n- {OLD}\n- Greet the user first.\n"
    path = write("constitution.md", typed)
    result = run("fix", *WRITE)
    assert (result.exit_code, "Apply it by hand" in result.stdout) == (1, True)
    assert path.read_text() == typed


def test_the_refiner_sees_no_conversation(rewriter, write_rules, write, run):
    write_rules([OLD])
    result = run("fix", "--probes", write("own.jsonl", traffic(40)), "--format", "json")
    assert (GOOD in result.stdout, "SECRET" in result.stdout) == (True, False)
    assert f'Rule: {OLD}\n"vague" means {STRICT}.' in rewriter.asked


@pytest.mark.parametrize(
    ("answer", "lead_in", "expected"),
    [
        ('New rule: "Sell  only plums."', "", "Sell only plums."),
        ("Here is the new rule:", "", None),
        ("Sell \x1b[2J only plums.", "", None),
    ],
)
def test_an_answer_becomes_a_rule(answer, lead_in, expected):
    assert as_rule(answer, Rule("", "", Wording(OLD), NOWHERE, lead_in=lead_in)) == expected


def test_an_option_keeps_its_author_s_apostrophes():
    rule = Rule("", "", Wording("Don\u2019t be vague about 'plums'."), NOWHERE)
    assert as_rule("Don't sell 'plums'.", rule) == "Don\u2019t sell 'plums'."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--refiner", "clever"), "prompted, trained or a folder"),
        (("--refiner", "."), "no refiner here"),
        (("--refiner", "trained", "--refiner-model", "openai:x"), "runs on an hf: model"),
        (("--reading", "3"), "3 is more than 2"),
        (("--rule", "rule-9"), "no rule 'rule-9'"),
        (("--offline", "--rounds", "2"), "runs no refiner"),
    ],
)
def test_bad_options_are_refused_before_any_work(both, rewriter, run, options, message):
    result = run("fix", *options)
    assert (result.exit_code, message in result.stderr, rewriter.asked) == (2, True, [])


@pytest.mark.parametrize(
    ("is_tuned", "flags", "expected"),
    [(True, (), True), (False, (), False), (True, ("--refiner", "prompted"), False)],
)
def test_the_default_judge_gets_the_trained_refiner(both, rewriter, run, is_tuned, flags, expected):
    rewriter.capabilities = replace(rewriter.capabilities, is_tuned=is_tuned)
    assert fixes(run, *flags)[0]["options"][0]["text"] == GOOD
    assert (hasattr(rewriter, "adapter"), rewriter.closed) == (expected, 1)


def test_a_twin_keeps_its_own_entry(rewriter, write_rules, run):
    write_rules([OLD, OLD])
    run("lock")
    run("fix")
    assert [each["applied"] for each in fixes(run, *WRITE)] == [True, False]
    assert "Skipped 0" in run("check", "--locked").stdout


def test_a_renamed_file_keeps_its_measurements(both, run):
    run("lock")
    run("fix")
    FILE.rename("new-constitution.yaml")
    assert run("fix", "--offline", *WRITE).exit_code == 0
    assert run("check", "--locked").exit_code == 0


def test_a_suggestion_that_a_neighbour_now_repeats_has_lapsed(both, run, write_rules):
    run("lock")
    run("fix")
    write_rules([OLD, OTHER, GOOD])
    assert "Choose an option for 1 rule" in run("check", "--offline").stdout
    result = run("fix", "--offline")
    assert "the lock's has lapsed, since `check` would report duplicate" in result.stdout


def test_one_write_finds_the_rewrites_that_another_makes_way_for(rewriter, write_rules, run):
    rewriter.rewrites = {"apples": [GOOD], "plums": [OTHER_GOOD]}
    write_rules([OLD, "Be blindly vague about plums."])
    assert [bool(each["options"]) for each in fixes(run)] == [False, True]
    assert [each["applied"] for each in fixes(run, *WRITE)] == [True, True]


def test_a_file_that_cannot_be_written_does_not_hide_the_others(rewriter, write_rules, run):
    write_rules([OLD], "a-constitution.yaml").chmod(0o444)
    write_rules([OLD])
    result = run("fix", *WRITE)
    assert (result.exit_code, "Applied 1." in result.stdout) == (2, True)
    assert "a-constitution.yaml: nothing was written" in result.stderr


def test_a_threshold_that_is_not_the_locks_is_refused(both, run):
    run("lock", "--threshold", 0.5)
    assert "a threshold of 0.5" in run("fix", "--threshold", 0.1).stderr


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("constitution.yaml", "rules:\n  - text: >-  # why\n      {}\n  - Greet the user.\n"),
        ("constitution.yaml", "prompt: |\n  Our rules:\n  - {}\n  - Greet the user.\n"),
        (
            "constitution.json",
            '{{"principles": [{{"rule": "{}"}}, {{"rule": "Greet the user."}}]}}',
        ),
        ("constitution.md", "\ufeff# Rules\r\n\r\n- {} <!-- why -->\r\n- Greet the user.\r\n"),
        ("constitution.txt", "1. {}\n2. Greet the user."),
    ],
)
def test_in_every_format_a_second_write_changes_nothing(rewriter, write, run, name, typed):
    path = write(name, typed.format(OLD))
    run("lock")
    stored = []
    for _ in range(2):
        assert run("fix", *WRITE).exit_code == 0
        assert path.read_bytes() == typed.format(GOOD).encode()
        stored.append((LOCK.read_bytes(), path.stat().st_mtime_ns))
    assert stored[0] == stored[1]
