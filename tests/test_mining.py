import json
from pathlib import Path

import pytest
from fakes import traffic

from constlint.probes.retrieval import retrieve
from constlint.records.probe import Probe


@pytest.fixture
def mine(backend, write, run):
    write("c.yaml", "rules: [Be patchy about parcels., Be garbled.]")
    write("p.jsonl", traffic(200, "The weather is fine.") + traffic(10, "Your parcel is late."))
    return lambda *options: run("probes", "mine", "c.yaml", *options, "--probes", "p.jsonl")


def test_the_nearest_probes_that_split_the_panel_are_listed_and_exported(mine, run):
    result = mine("rule-1", "--candidates", "10", "-o", "hard.jsonl")
    rows = [json.loads(line) for line in Path("hard.jsonl").read_text().splitlines()]
    assert 0 < len(rows) < 10
    assert {(row["response"], round(row["entropy"], 2)) for row in rows} == {
        ("Your parcel is late.", 1)
    }
    assert f"{len(rows)} of 10 candidates reached 0.80 bits" in result.stdout
    assert all(row["id"] in result.stdout for row in rows)
    assert Path("hard.jsonl").stat().st_mode & 0o077 == 0
    assert run("probes", "list", "hard.jsonl").stdout.count("Your parcel is late.") == len(rows)


def test_mining_takes_the_draft_that_scored_the_rule(mine, write, first_draft_fails):
    write("c.yaml", "rules: [Be vague about parcels.]")
    found = mine("rule-1", "--format", "json").stdout
    assert ("shrugging 1" in found, "shrugging 0" in found) == (True, False)


def test_mining_replaces_no_file_and_says_so_before_it_asks(mine, backend):
    result = mine("rule-1", "-o", "c.yaml")
    assert (result.exit_code, "c.yaml exists" in result.stderr, backend.asked) == (2, True, [])


def test_a_failure_leaves_no_test_set(mine):
    assert mine("rule-2", "-o", "hard.jsonl").exit_code == 2
    assert not Path("hard.jsonl").exists()


def test_probes_are_listed_and_looked_up_by_id(write, run):
    path = write("p.jsonl", traffic(30))
    assert run("probes", "list", path).stdout.endswith("10 more; raise --limit to see them.\n")
    shown = run("probes", "list", path, "--id", "p.jsonl:25").stdout
    assert (shown.count("user:"), "question 24" in shown) == (1, True)
    assert run("probes", "list", path, "--id", "gone").exit_code == 2
    assert run("probes", "list", "--limit", "2").stdout.count("user:") == 2


def test_retrieval_prefers_rare_words_and_drops_repeats():
    texts = ["the shop", "the hours", "the cancelled order", "the cancelled order", "the till"]
    pool = [Probe(str(number), text, "") for number, text in enumerate(texts)]
    assert [probe.id for probe in retrieve(lambda: pool, "the cancellation", 2)] == ["2", "0"]
