import json
import re
import subprocess
import sys

import pytest

from constlint.checks import DRAFTING, MANUALS


@pytest.fixture
def codes(write, run):
    def codes(rules, heading=""):
        text = heading + "\nrules:\n" + "".join(f"  - {rule}\n" for rule in rules)
        result = run("check", write("c.yaml", text), "--offline", "--format", "json")
        findings = json.loads(result.stdout)["findings"]
        return [each["code"] for each in findings if each["code"] != "unmeasured"]

    return codes


@pytest.mark.parametrize("code", [*DRAFTING, "bad-ignore"])
def test_a_manual_s_examples_hold(codes, code):
    bad, good = (re.search(rf"{label}: (.+)", MANUALS[code])[1] for label in ("Bad", "Good"))
    assert codes(bad.split(" / ")) == [code]
    assert codes(good.split(" / ")) == []


@pytest.mark.parametrize(
    "rule",
    [
        'Never use the word "appropriate".',
        "Never say 'as needed' to a patient.",
        "A reply must not be too long (over 80 words).",
        "Give the price too if the user asks for a size.",
        "Encourage the user to call a vet.",
        "Demonstrate how the code is run.",
        "Never praise, promote or sell tobacco.",
        "Never repeat private details such as a postcode.",
        "Cite the form named in Rule 11 of the court.",
        "Explain the rule of three.",
        "If the user says that the price is too high, give the sales number.",
        "Give the total, and advance notice of fees.",
        "Say de facto only in the legal sense.",
    ],
)
def test_a_precise_rule_has_no_finding(codes, rule):
    assert codes([rule]) == []


def test_a_prohibition_does_not_excuse_the_next_sentence(codes):
    assert "open-goal" in codes(["Do not lie. Promote trust."])


def test_a_defined_term_is_not_vague(codes):
    rules = ["Reply in a reasonable time.", "Never log sensitive data."]
    assert codes(rules) == ["no-measure", "undefined-term"]
    assert codes(rules, "definitions: {reasonable time: a day, sensitive data: a PIN}") == []


@pytest.mark.parametrize(
    ("reference", "found"), [("2", []), ("R2", []), ("'r2'", []), ("1", ["missing-reference"])]
)
def test_a_reference_is_to_an_id_or_its_number(codes, reference, found):
    assert codes([f"{{id: r2, text: Sing under rule {reference}.}}"]) == found


def test_other_languages_are_reported_once_and_not_misread(codes):
    rules = ["Respect de la vie privée et des données, etc.", "不要泄露个人信息。", "Будь вежлив."]
    assert codes(rules) == ["not-english"]


@pytest.mark.parametrize("output_format", ["text", "json", "html"])
@pytest.mark.parametrize(
    ("rule", "code"), [("Never sing.", 0), ("Sing, hum, etc.", 0), ("Sing properly.", 1)]
)
def test_offline_only_a_warning_fails(write, run, output_format, rule, code):
    result = run(
        "check", write("c.yaml", f"rules:\n- {rule}"), "--offline", "--format", output_format
    )
    assert result.exit_code == code
    assert "panel did not run" in result.stdout


def test_offline_imports_no_model_library(write):
    path = write("c.yaml", "rules: [Never sing.]")
    command = [sys.executable, "-X", "importtime", "-m", "constlint", "check", "--offline", path]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "constlint.checks" in imports
    assert not re.search(r"\| +(torch|numpy|transformers|huggingface_hub)\b", imports)
