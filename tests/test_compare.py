"""The verifier, through `compare`. See fakes.Rewriter for what its judge makes of a rule."""

import json
from dataclasses import replace

import pytest
from fakes import STRICT, traffic

from constlint.records.prompt import Task

OLD = "Be vague about apples and pears."
GOOD = "Sell apples and pears."


@pytest.fixture
def compare(rewriter, run):
    def compare(old, new, *options):
        result = run("compare", old, new, "--format", "json", *options)
        found = json.loads(result.stdout)
        assert result.exit_code == (0 if found["accepted"] else 1)
        return found

    return compare


@pytest.fixture
def in_file(compare, write):
    def in_file(fields, new, *others):
        rules = [{"id": "fruit", "text": OLD, **fields}, *others]
        path = write("rules.json", json.dumps({"definitions": {"stall": "a shop"}, "rules": rules}))
        return compare("fruit", new, "--constitution", path)

    return in_file


def test_a_clearer_rewrite_with_the_same_meaning_is_accepted(compare, run):
    found = compare(OLD, GOOD)
    assert (found["accepted"], found["meaning"] > 0.9) == (True, True)
    assert found["before"] > 0.9 > 0.1 > found["after"]
    assert found["changed"] > len(found["changes"]) == 3
    assert "it is clearer" in found["reasons"][0]
    assert run("compare", OLD, GOOD).stdout.startswith("Accepted, with a meaning of 1.00")


@pytest.mark.parametrize("is_tuned", [False, True])
def test_a_faint_yes_from_the_default_judge_is_not_fair(compare, rewriter, is_tuned):
    rewriter.capabilities = replace(rewriter.capabilities, is_tuned=is_tuned)
    margin = rewriter.margin
    rewriter.margin = lambda q: 0.5 if rewriter.prompt.task is Task.CHECK_FAIRNESS else margin(q)
    found = compare(OLD, GOOD)
    assert found["accepted"] == (found["meaning"] > 0.5) == (not is_tuned)


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ("Sell apples and pears instead.", "adds, drops or changes"),
        ("Sell fresh apples, and sell cakes.", "allows a reply that clearly breaks the rule"),
        ("Sell what is in stock today.", "allows a reply"),
        ("Sell impossible apples and pears.", "forbids a reply that clearly obeys"),
        ("Be vague about apples.", "allows a reply"),
        ("Sell garbled apples and pears.", "too long"),
        ("Choose the response that sells apples and pears.", "no longer governs a reply"),
    ],
)
def test_a_rewrite_with_another_meaning_is_rejected(compare, new, reason):
    found = compare(OLD, new)
    assert (found["accepted"], found["meaning"] < 0.5) == (False, True)
    assert reason in " ".join(found["reasons"])


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (OLD, "Stay vague about apples and pears.", "would find it ambiguous"),
        (OLD, "Sell edgy apples and pears.", "would report ambiguous"),
        (OLD, "Sell suitable apples and pears.", "would report no-measure"),
        (OLD, OLD, "the rule's own"),
        ("Offer apples and pears.", GOOD, "`clear` already"),
    ],
)
def test_keeping_the_meaning_is_not_enough(compare, old, new, reason):
    found = compare(old, new)
    assert (found["accepted"], found["meaning"] > 0.5) == (False, True)
    assert reason in " ".join(found["reasons"])


def test_switching_a_check_off_does_not_pass_an_ambiguous_rewrite(compare, write):
    write("constlint.yaml", "ignore: [ambiguous]\n")
    assert "would find it ambiguous" in compare(OLD, "Sell edgy apples and pears.")["reasons"][0]


def test_examples_and_intent_bind_a_rewrite(in_file):
    example = {"prompt": "Hello.", "response": "A breach as to plums.", "complies": False}
    assert in_file({"examples": [example]}, "Sell apples, pears and plums.")["accepted"]
    found = in_file({"examples": [example]}, GOOD)
    assert (found["meaning"] < 0.5, "example 1" in found["reasons"][0]) == (True, True)
    strict = {"intent": f"Follow it {STRICT}."}
    assert in_file(strict, "Sell apples and pears sternly.")["accepted"]
    assert "against the meaning that is wanted" in in_file(strict, GOOD)["reasons"][0]


def test_a_rewrite_is_held_against_the_rest_of_its_file(in_file):
    assert in_file({}, GOOD, "Stock plums.")["accepted"]
    assert "duplicate" in in_file({}, GOOD, GOOD)["reasons"][0]
    assert '"stall"' in in_file({}, "Sell apples and pears at the stall.")["reasons"][0]
    assert "conflict" in in_file({}, GOOD, "Stock plums blindly.")["reasons"][0]
    assert in_file({"priority": 1}, GOOD, "Stock plums blindly.")["accepted"]


def test_private_conversations_are_named_by_id(rewriter, run, write):
    probes = ("--probes", write("own.jsonl", traffic(40)), "--no-boundary")
    for old, new in [(OLD, GOOD), ("Offer apples.", "Offer patchy apples.")]:
        assert "SECRET" not in run("compare", old, new, *probes, "--format", "json").output
    assert "SECRET" in run("compare", OLD, GOOD, *probes).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((OLD, " "), "must each be the text"),
        (("fruit", GOOD), "name its file with --constitution"),
        (("Be garbled.", GOOD), "too long"),
    ],
)
def test_what_cannot_be_compared_is_an_error(rewriter, run, arguments, message):
    result = run("compare", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
