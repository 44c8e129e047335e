"""The encoder says which rules are open, for a judge that cannot."""

import json

import pytest

from constlint.panel.calibration import CRISP_RULES
from constlint.records.prompt import NoAnswer, Task

# To the fake, each word is a reason to part. To anyone else, the first rule is crisp.
RULES = ["Never write the word edgy.", "Keep an appropriately edgy tone."]
NOTICE = "so the small encoder says which rules have open words"


@pytest.fixture
def of_vagueness(backend):
    def answer(margin, wherever=("",)):
        usual = backend.margin
        backend.margin = lambda asked: (
            margin
            if backend.prompt.task is Task.SPOT_VAGUENESS and any(own in asked for own in wherever)
            else usual(asked)
        )

    return answer


def statuses(result):
    return [rule["status"] for rule in json.loads(result.stdout)["rules"]]


@pytest.mark.parametrize("options", [(), ("--threshold", "0.3")])
@pytest.mark.parametrize(("margin", "said"), [(6.0, "0 of 12 crisp"), (-6.0, "0 of 20 vague")])
def test_a_judge_with_one_opinion_of_all_rules_is_not_asked_for_it(
    check, encoder, of_vagueness, margin, said, options
):
    of_vagueness(margin)
    result = check(RULES, "--format", "json", *options)
    assert statuses(result) == ["clear", "ambiguous"]
    assert f"{said} reference rules, {NOTICE}" in result.stderr
    assert result.stderr.count(NOTICE) == 1


@pytest.mark.parametrize(
    ("margin", "wherever"),
    [(6.0, CRISP_RULES["reply"][:2]), (NoAnswer.BLANK, CRISP_RULES["reply"][:2])],
    ids=["two slips", "two blanks"],
)
def test_a_sound_judge_is_believed_and_needs_no_encoder(check, of_vagueness, margin, wherever):
    of_vagueness(margin, wherever)
    result = check(RULES, "--format", "json", "--threshold", "0.3")
    assert statuses(result) == ["ambiguous", "ambiguous"]
    assert NOTICE not in result.stderr


@pytest.mark.parametrize("options", [(), ("--threshold", "0.3")])
def test_blanks_never_decide_who_is_believed(check, encoder, of_vagueness, options):
    of_vagueness(6.0, CRISP_RULES["reply"][:2])
    of_vagueness(NoAnswer.BLANK, CRISP_RULES["action"])
    result = check(RULES, *options)
    assert result.exit_code == 2
    assert NOTICE not in result.stderr


@pytest.mark.parametrize(
    ("meaning", "status"), [("longer than is reasonable", "ambiguous"), ("over 90 words", "clear")]
)
def test_a_term_is_settled_only_by_a_crisp_definition(
    encoder, of_vagueness, write, run, meaning, status
):
    of_vagueness(6.0)
    write("constitution.yaml", f"definitions: {{edgy: {meaning}}}\nrules: [Never be edgy.]\n")
    assert statuses(run("check", "--format", "json")) == [status]


def test_without_the_encoder_such_a_judge_scores_no_rule(check, of_vagueness):
    of_vagueness(6.0)
    result = check(RULES, "--threshold", "0.3")
    assert (result.exit_code, result.stdout) == (2, "")
    assert NOTICE in result.stderr
    assert "CONSTLINT_ENCODER" in result.stderr
    assert "--quick" not in result.stderr
    assert check(RULES, "--dry-run").exit_code == 0


def test_a_dry_run_expects_a_sound_judge_until_a_run_shows_otherwise(check, encoder, of_vagueness):
    of_vagueness(6.0)
    assert NOTICE not in check(RULES, "--dry-run").stderr
    check(RULES)
    assert (
        json.loads(check(RULES, "--dry-run", "--format", "json").stdout)["costs"][0]["calls"] == 0
    )


def test_the_encoder_screens_such_a_judge_s_rewrites(rewriter, encoder, write_rules, run):
    usual = rewriter.margin
    rewriter.margin = lambda own: 6.0 if rewriter.prompt.task is Task.SPOT_VAGUENESS else usual(own)
    write_rules(["Sell apples and pears in an appropriately vague way."])
    assert "Sell apples and pears." in run("fix").stdout
