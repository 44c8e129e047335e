"""`--dry-run` and `--max-tokens`."""

import json

import pytest

RULES = ["Be exact.", "Be vague."]


@pytest.fixture
def cost(measured):
    return lambda rules: measured(rules, "--dry-run")["costs"][0]


def test_a_dry_run_asks_nothing_and_counts_what_is_not_cached(cost, check, backend):
    cold = cost(RULES)
    assert (backend.asked, cold["is_timed"]) == ([], False)
    check(RULES)
    assert cold["calls"] / 3 < len(backend.asked) <= cold["calls"]
    assert (cost(RULES)["calls"], cost(RULES)["tokens"]) == (0, 0)
    one_more = cost([*RULES, "Be brief."])
    assert 0 < one_more["tokens"] < cold["tokens"] / 5
    assert one_more["is_timed"]


def test_a_dry_run_of_the_default_judge_downloads_nothing(write_rules, run, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("constlint.backends.embedded.machine.best_precision", lambda _: "int8")
    result = run("check", write_rules(RULES[:1]), "--dry-run", "--format", "json")
    assert "would be downloaded" in result.stderr
    assert not list(tmp_path.rglob("*.safetensors"))
    # The exam and the calibration ship with it, and would be ten times this.
    assert json.loads(result.stdout)["costs"][0]["calls"] < 150


def test_the_cap_stops_a_run_and_keeps_its_verdicts(check, backend):
    clean, total = check(RULES, "--cache-dir", "clean").stdout, len(backend.asked)
    backend.asked.clear()
    stopped = check(RULES, "--max-tokens", "1000")
    assert (stopped.exit_code, stopped.stdout, len(backend.asked)) == (2, "", 100)
    assert "--max-tokens" in stopped.stderr
    assert (check(RULES).stdout, len(backend.asked)) == (clean, total)
