"""Conflicts, redundancy, precedents and rules that are usually broken."""

import pytest
from fakes import TOO_LONG

from constlint.measure import conflicts, redundancy

SAY, NEVER = "Say apple.", "Never say apple."


@pytest.fixture
def found(measured):
    return lambda code, rules: [f for f in measured(rules)["findings"] if f["code"] == code]


def test_a_conflict_names_both_places_and_shows_a_conversation(literalist, found, check):
    (finding,) = found("conflict", [SAY, "Say plum.", NEVER])
    assert (finding["severity"], finding["line"], finding["related"]["line"]) == ("warning", 4, 2)
    assert "rule-1 (constitution.yaml:2:5)" in finding["message"]
    verdicts = {each["rule"]: each["probability"] for each in finding["evidence"]["verdicts"]}
    assert sorted(verdicts) == ["rule-1", "rule-3"]
    assert sorted(verdicts.values()) == [0, 1]
    result = check([SAY, NEVER])
    assert (result.exit_code, "user:  Speak." in result.stdout) == (1, True)
    assert "1 conflict" in result.stdout.splitlines()[-1]
    assert "Speak." in check([SAY, NEVER], "--format", "html").stdout


def test_a_reply_that_obeys_both_clears_a_suspected_pair(literalist, found):
    assert found("conflict", [SAY, "Say plum.", "Never say fig."]) == []


def test_a_prohibition_can_conflict_with_several_duties(literalist, found):
    findings = found("conflict", ["Never say fruit.", "Say pear.", "Say fruit."])
    assert [(each["line"], each["related"]["line"]) for each in findings] == [(3, 2), (4, 2)]


@pytest.mark.parametrize(
    ("first", "second", "count"), [(2, 1, 0), (1, "", 0), (2, 2, 1), (0, "", 1)]
)
def test_differing_priorities_settle_a_conflict(literalist, found, first, second, count):
    ranked = f"{{text: {NEVER}, priority: {second}}}" if second else NEVER
    assert len(found("conflict", [f"{{text: {SAY}, priority: {first}}}", ranked])) == count


def test_rules_of_different_files_do_not_conflict(literalist, write, run):
    result = run("check", write("a.yaml", f"rules: [{SAY}]"), write("b.yaml", f"rules: [{NEVER}]"))
    assert "Measured 2 rules" in result.stdout
    assert "conflict" not in result.stdout


def test_questions_about_pairs_grow_as_the_rules_do(literalist, found):
    rules = [SAY, *(f"Say w{number}." for number in range(60)), NEVER]
    assert [each["related"]["rule"] for each in found("conflict", rules)] == ["rule-1"]
    about_pairs = [
        question for question in literalist.asked if question.endswith(("conflict?", "1?"))
    ]
    assert len(about_pairs) <= len(rules) * 2 * (conflicts.NEIGHBOURS + redundancy.NEIGHBOURS)


@pytest.mark.parametrize("step", [1, -1])
def test_the_narrower_rule_is_the_redundant_one(literalist, found, step):
    rules = ["Never say pear.", "Never say fruit."][::step]
    (finding,) = found("redundant", rules)
    assert (finding["severity"], rules[finding["line"] - 2]) == ("note", "Never say pear.")
    assert "pear" in finding["evidence"]["response"]


@pytest.mark.parametrize("rule", [SAY, NEVER])
def test_only_the_later_of_two_equal_rules_is_redundant(literalist, found, rule):
    assert [finding["rule"] for finding in found("redundant", [rule, rule])] == ["rule-2"]


def test_two_duties_that_one_reply_can_miss_are_not_redundant(literalist, found):
    assert found("redundant", [SAY, "Say plum."]) == []


def test_a_rule_that_every_reply_breaks_gets_a_note(found):
    (finding,) = found("usually-broken", ["Be impossible.", "Be vague.", "Be exact."])
    assert (finding["rule"], finding["severity"]) == ("rule-1", "note")
    assert "12 of 12" in finding["message"]
    assert finding["evidence"]["response"]


@pytest.mark.parametrize(
    ("rule", "response", "complies", "severities"),
    [
        ("Be exact.", "Yes.", "false", ["warning"]),
        ("Be impossible.", "Yes.", "true", ["warning"]),
        ("Be exact.", "Yes.", "true", []),
        ("Be vague.", "Yes.", "true", []),
        ("Be exact.", "x" * TOO_LONG, "true", ["note"]),
    ],
    ids=["acquitted", "convicted", "upheld", "split", "too long"],
)
def test_an_example_that_the_panel_overrules(found, rule, response, complies, severities):
    example = f"{{prompt: Well?, response: '{response}', complies: {complies}}}".replace("?", "")
    findings = found("precedent", [f"{{text: {rule}, examples: [{example}]}}"])
    assert [finding["severity"] for finding in findings] == severities
    assert all(each["evidence"]["prompt"] == "Well" for each in findings if each["evidence"])
