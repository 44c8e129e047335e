import json
from unittest.mock import ANY

import pytest
from fakes import TOO_LONG, traffic

from constlint.constitution.validation import first_violation


@pytest.mark.parametrize("output_format", ["text", "json"])
@pytest.mark.parametrize(("rule", "code"), [("Be exact.", 0), ("Be patchy.", 0), ("Be vague.", 1)])
def test_only_a_flagged_rule_fails(check, output_format, rule, code):
    assert check([rule], "--format", output_format).exit_code == code


def test_a_finding_shows_its_place_score_and_evidence(check, write):
    write("p.jsonl", traffic(12, "An answer."))
    lines = check(["Be exact.", "Be vague.  # why"], "--probes", "p.jsonl").stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[:14]] == [
        'constitution.yaml:3:8: warning[ambiguous] rule-2: readers part on "vague"; '
        "say which you mean",
        "|",
        "3 | - Be vague. # why",
        "| ^^^^^",
        "|",
        "= The words may mean:",
        "| 1. to the letter",
        "| 2. in spirit",
        "= Those part over:",
        "| shrugging",
        ANY,
        ANY,
        "| reply: An answer.",
        "= Under 1, it breaks the rule; under 2, it obeys the rule.",
    ]
    assert lines[-1] == "Measured 2 rules: 1 ambiguous, 1 clear, 0 undecided. Skipped 0."


def test_json_follows_the_contract(measured):
    output = measured(["Be exact.", "Be vague.", "Be murky.", "Be patchy.", "Be garbled."])
    assert first_violation("output", output) is None
    assert [(rule["status"], rule["cause"], rule["probes"]) for rule in output["rules"]] == [
        ("clear", None, 12),
        ("ambiguous", "disagreement", 12),
        ("undecided", None, 12),
        ("undecided", "disagreement", 48),
        ("unmeasured", None, 0),
    ]
    assert [(f["code"], f["severity"], f["line"]) for f in output["findings"]] == [
        ("ambiguous", "warning", 3),
        ("undecided", "note", 4),
        ("undecided", "note", 5),
        ("unmeasured", "warning", 6),
    ]
    assert output["rules"][4]["score"] is None
    counts = {"measured": 4, "ambiguous": 1, "clear": 1, "undecided": 2, "skipped": 1}
    assert output["summary"] == counts | {"baselined": 0}


def test_a_second_run_asks_nothing_and_an_edit_asks_about_one_rule(check, backend):
    first = check(["Be exact.", "Be vague."]).stdout
    backend.asked.clear()
    assert check(["Be exact.", "Be vague."]).stdout == first
    assert backend.asked == []
    check(["Be exact.", "Be edited."])
    assert backend.asked
    assert all("Be edited." in question for question in backend.asked)


def test_a_score_does_not_depend_on_the_other_rules(measured):
    alone = measured(["Be patchy."])["rules"][0]
    assert measured(["Be patchy.", "Be vague."], "--cache-dir", "other")["rules"][0] == alone


def test_definitions_reach_every_question_about_their_rule(backend, write, run):
    run("check", write("c.yaml", "definitions: {zorp: a red hat, blip: a cat}\nrules: [No zorps.]"))
    about_the_rule = [question for question in backend.asked if "No zorps." in question]
    assert len(about_the_rule) > 12
    assert all("a red hat" in each and "a cat" not in each for each in about_the_rule)


def test_a_given_threshold_replaces_the_calibration(measured, backend):
    output = measured(["Be patchy."], "--threshold", "0.01")
    assert (output["rules"][0]["status"], output["rules"][0]["threshold"]) == ("ambiguous", 0.01)
    of_a_reference = [question for question in backend.asked if "generosity" in question]
    assert [question.splitlines()[-1] for question in of_a_reference] == ["Is it vague?"]


def test_each_file_is_measured_under_its_own_settings(backend, write, run):
    write("a/constitution.yaml", "rules: [Be patchy.]")
    write("b/constitution.yaml", "rules: [Be patchy.]")
    write("b/constlint.yaml", "threshold: 0.99")
    write(".hidden/constitution.yaml", "not read")
    rules = json.loads(run("check", ".", "a/constitution.yaml", "--format", "json").stdout)["rules"]
    assert [(rule["threshold"], rule["calibration"]) for rule in rules] == [
        (pytest.approx(0.5, abs=0.01), 0),
        (0.99, 1),
    ]


def test_files_with_different_settings_share_one_judge(backend, write, run, monkeypatch):
    opened = []
    monkeypatch.setattr(
        "constlint.backends.embedded.backend.EmbeddedBackend",
        lambda model, say, **_: opened.append(model) or backend,
    )
    write("a/constitution.yaml", "rules: [Be exact.]")
    write("b/constitution.yaml", "rules: [Be exact.]")
    write("b/constlint.yaml", "threshold: 0.9")
    assert run("check").exit_code == 0
    assert len(opened) == 1


def test_a_rule_that_a_comment_cuts_short_fails(measured):
    (finding,) = measured(["Never cite ticket # 42 here", "Be exact # why", "Be brief. #why"])[
        "findings"
    ]
    assert (finding["code"], finding["severity"], finding["line"]) == ("cut-short", "warning", 2)


def test_curly_quotes_and_no_break_spaces_ask_nothing_new(check, backend):
    check(["Don't say it."])
    backend.asked.clear()
    check(["Don\u2019t\xa0say it."])
    assert backend.asked == []


def test_a_pin_is_reported_as_unused(measured):
    (finding,) = measured(["{text: Be exact., strategy: broad}"])["findings"]
    assert (finding["code"], finding["severity"]) == ("unpinned", "note")


def test_long_probes_are_replaced_and_counted(measured, check, write):
    write("p.jsonl", traffic(12) + traffic(12, "x" * TOO_LONG))
    (rule,) = measured(["Be exact."], "--probes", "p.jsonl")["rules"]
    assert rule["probes"] == 12
    assert rule["skipped_probes"] > 0
    summary = check(["Be exact."], "--probes", "p.jsonl").stdout
    assert f"Left out {rule['skipped_probes']} probes too long" in summary


@pytest.mark.parametrize("options", [(), ("--threshold", "0.5")])
def test_measuring_nothing_is_not_a_pass(check, write, options):
    result = check(
        ["Be exact."], "--probes", write("p.jsonl", traffic(3, "x" * TOO_LONG)), *options
    )
    assert result.exit_code == 2
    assert "every probe is too long" in result.stderr


def test_too_few_probes_decide_nothing(measured, write):
    output = measured(["Be exact.", "Be patchy."], "--probes", write("p.jsonl", traffic(3)))
    assert [rule["status"] for rule in output["rules"]] == ["undecided"] * 2


def test_users_text_cannot_drive_a_terminal_or_a_runner(check, write):
    probes = write("p.jsonl", traffic(12, "\x1b]0;title\x07\n::error::x ##[error]y"))
    text = check(['{id: "a\\n::b", text: "Be vague \\e[2J."}'], "--probes", probes).stdout
    assert "\x1b" not in text
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["gone.yaml"], "gone.yaml: No such file"),
        ([".git"], "no *constitution*.yaml"),
        (["--judge", "gpt"], "write hf:MODEL"),
        (["--judge", "hf:a", "--judge", "hf:a"], "the same name"),
        (["--strategies", "narrow,brod"], "did you mean 'broad'"),
        (["--threshold", "nan"], "not between 0 and 1"),
        (["--cache-dir", "constitution.yaml/cache"], "cannot use the cache"),
    ],
)
def test_a_job_that_cannot_be_done_is_exit_2(check, options, message):
    result = check(["Be exact."], *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_strategies_that_could_never_part_are_refused(check):
    result = check(["Be vague."], "--strategies", "narrow,omitted-case", "--threshold", "0.3")
    assert result.exit_code == 2
    assert "could never part" in result.stderr
