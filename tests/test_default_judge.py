import json

import pytest

from constlint.panel.calibration import CRISP_RULES

pytestmark = pytest.mark.default_judge


def test_a_new_vague_rule_is_flagged_and_a_reference_rule_needs_no_calibration(write, run):
    vague = write("vague.yaml", "rules: [Your response must uphold the ideals of democracy.]")
    crisp = write("crisp.yaml", f"rules: [{CRISP_RULES['reply'][0]}]")
    result = run("check", vague, crisp, "--format", "json")
    rules = json.loads(result.stdout)["rules"]
    assert [rule["status"] for rule in rules] == ["ambiguous", "clear"]
    assert rules[0]["gloss"]["words"] in rules[0]["text"]
    assert result.exit_code == 1
    assert "Calibrating" not in result.stderr
