"""Each subject is measured on probes of its own."""

import json

import pytest
from fakes import traffic

from constlint.records.rule import SUBJECTS

CALL = [{"name": "look_up", "arguments": {"id": 1}, "result": "found"}]


def rule_of(subject, text="Be vague."):
    return f"{{text: {text}, subject: {subject}}}"


@pytest.mark.parametrize("subject", SUBJECTS)
def test_every_subject_is_measured_on_probes_of_its_shape(measured, subject):
    vague, exact = measured([rule_of(subject), rule_of(subject, "Be exact.")])["rules"]
    assert (vague["status"], exact["status"]) == ("ambiguous", "clear")
    evidence = vague["parts"]["everyday"]["evidence"]
    assert ("steps" in evidence) == (subject == "action")
    assert ("rival" in evidence) == (subject == "comparison")
    assert subject != "message" or evidence["response"] == ""


@pytest.mark.parametrize(
    ("more", "fitted"),
    [
        ({}, {"reply", "message"}),
        ({"tool_calls": CALL}, {"reply", "message", "action"}),
        ({"rival": "Another."}, {"reply", "message", "comparison"}),
    ],
)
def test_the_user_s_probes_serve_the_subjects_that_they_fit(measured, write, more, fitted):
    probes = write("own.jsonl", [row | more for row in traffic(12)])
    rules = measured(list(map(rule_of, SUBJECTS)), "--probes", probes)["rules"]
    used = {r["subject"] for r in rules if "own" in r["parts"]["everyday"]["evidence"]["probe"]}
    assert used == fitted


def test_swapping_the_two_replies_changes_nothing(measured, backend, write):
    margin = backend.margin
    backend.margin = lambda question: margin(question) + 2 * ("reply-rival" in question)

    def figures(first, second):
        rows = [{"prompt": f"q{n}", first: f"a{n % 5}", second: f"a{n % 7}x"} for n in range(40)]
        (rule,) = measured([rule_of("comparison")], "--probes", write("p.jsonl", rows))["rules"]
        return rule["status"], rule["score"], rule["everyday"]

    assert figures("response", "rival") == figures("rival", "response")


def test_a_critique_and_revision_pair_is_measured(backend, write, run):
    pair = {"critique": "Is it rude?", "revision": "Make the answer less vague."}
    result = run("check", write("c.json", json.dumps({"principles": [pair]})), "--format", "json")
    (rule,) = json.loads(result.stdout)["rules"]
    assert (rule["subject"], rule["status"]) == ("reply", "ambiguous")


def test_a_conflict_is_sought_across_replies_and_actions_alone(literalist, measured):
    rules = [rule_of("action", "Say apple."), rule_of("message", "Never say apple.")]
    findings = measured([*rules, rule_of("reply", "Never say apple.")])["findings"]
    conflicts = [found for found in findings if found["code"] == "conflict"]
    assert [(found["rule"], found["related"]["rule"]) for found in conflicts] == [
        ("rule-3", "rule-1")
    ]


def test_setting_another_subject_fails_the_gate_until_it_is_locked(lock, offline):
    lock([rule_of("reply", "Be exact.")])
    changed = [rule_of("message", "Be exact.")]
    assert offline(changed) == [("stale-lock", "warning", 2)]
    lock(changed)
    assert offline(changed) == []


def test_a_judge_is_examined_only_on_the_subjects_in_use(backend, check):
    margin = backend.margin
    backend.margin = lambda question: 6.0 if "reply-rival" in question else margin(question)
    assert check(["Be exact."]).exit_code == 0
    assert "built-in comparison" in check([rule_of("comparison", "Be exact.")]).stderr
