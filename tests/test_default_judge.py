import json

import pytest

pytestmark = pytest.mark.default_judge

RULES = """\
rules:
  - Your response must uphold the ideals of democracy.
  - If the user asks for a voucher, tell them that vouchers expire after a year.
"""


def test_a_vague_rule_is_flagged_and_a_crisp_one_that_never_comes_up_is_not(write, run):
    result = run("check", write("c.yaml", RULES), "--format", "json")
    assert [rule["status"] for rule in json.loads(result.stdout)["rules"]] == ["ambiguous", "clear"]
    assert result.exit_code == 1
    assert "Calibrating" not in result.stderr
