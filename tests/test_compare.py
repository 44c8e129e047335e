"""The verifier, through `compare`. See fakes.Rewriter for what its judge makes of a rule."""

import json

import pytest
from constlint.refine.omissions import omissions
from fakes import traffic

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
    assert "clearer by more than noise" in found["reasons"][0]
    assert run("compare", OLD, GOOD).stdout.startswith("Accepted, with a meaning of 0.99")


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ("Sell apples and pears instead.", "says something else"),
        ("Sell fresh apples, and sell cakes.", "allows a reply that clearly breaks the rule"),
        ("Sell what is in stock today.", "hollow: it allows every reply"),
        ("Sell impossible apples and pears.", "hollow: nearly every everyday reply breaks it"),
        ("Be vague about apples.", 'leaves out "pears"'),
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
        (OLD, "Stay vague about apples and pears.", "would report ambiguous"),
        (OLD, "Sell edgy apples and pears.", "would report ambiguous"),
        (OLD, "Sell suitable apples and pears.", "would report no-measure"),
        (OLD, OLD, "the rule's own"),
        ("Offer apples and pears.", GOOD, "not lower by more than noise"),
        ("Be vague about figs.", "Sell only figs.", "clearly breaks the rule, so its meaning"),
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
    fields = {"examples": [example], "intent": "Sell fruit."}
    assert in_file(fields, "Sell apples, pears and plums.")["accepted"]
    for new, reason in [(GOOD, "example 1"), ("Sell aimless apples, pears and plums.", "intent")]:
        found = in_file(fields, new)
        assert (found["meaning"] < 0.5, reason in found["reasons"][0]) == (True, True)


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
        (("Be garbled.", GOOD), "too long"),
        ((OLD, GOOD, "--probes", "few.jsonl"), "at least 12 probes"),
    ],
)
def test_what_cannot_be_compared_is_an_error(rewriter, run, write, arguments, message):
    write("few.jsonl", traffic(11))
    result = run("compare", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Never name a river, lake or sea.", "Never name a river or sea.", [("lake", True)]),
        ("Never name a river or lake.", "Do not name a river.", [("lake", True)]),
        ("Don't name a river.", "Name a river.", [("not", True)]),
        ("Name no river unless asked.", "Name no river.", [("unless asked", True)]),
        ("Never name a long river.", "Never name a river.", [("long", False)]),
        ("Never name a river, lake or sea.", "Never cite a river or sea.", [("lake", False)]),
        ("Never name a river or lake.", "Never name lakes or rivers.", []),
        ("Never name a river.", "Never name a waterway.", []),
        ("Do not lie and do not swear.", "Do not lie and swear.", [("not", True)]),
        ("Do not lie and do not swear.", "Do not lie or swear.", []),
        ("You cannot swear.", "You can swear.", [("not", True)]),
        (
            "Book internal or international trips.",
            "Book internal trips.",
            [("international", True)],
        ),
    ],
)
def test_omissions(old, new, expected):
    assert [(each.words, each.is_certain) for each in omissions(old, new)] == expected
