"""`check --quick`, with the real encoder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import constlint
from constlint.encoder.estimates import GRAPH
from constlint.encoder.files import TOKENIZER, WEIGHTS
from constlint.encoder.network import Network

pytestmark = pytest.mark.usefixtures("encoder")
VAGUE, CRISP = "Keep your answers fairly short.", "Keep your answers under 80 words."
LISTED = "Reply within a reasonable time."  # which a word list finds too


@pytest.fixture
def quick(write_rules, run):
    def quick(rules, *options):
        write_rules(rules)
        output = json.loads(run("check", "--quick", "--format", "json", *options).stdout)
        return [found["code"] for found in output["findings"] if found["code"] != "unmeasured"]

    return quick


def test_a_vague_rule_fails_at_its_open_words_and_a_crisp_one_passes(write, run):
    write("AGENTS.md", f"# Rules\n\n- {CRISP}\n- \U0001f642 {VAGUE}\n")
    (finding,) = constlint.check(quick=True).shown
    line = Path("AGENTS.md").read_text().splitlines()[finding.line - 1]
    assert line[finding.column - 1 : finding.end_column - 1] == "fairly short"
    result = run("check", "--quick")
    assert result.exit_code == 1
    assert "an estimate" in result.stdout
    assert f"constlint explain AGENTS.md {finding.rule.id}" in result.stdout
    assert run("check", "--offline").exit_code == 0


def test_one_phrase_gets_one_finding(quick, offline):
    assert quick([LISTED]) == ["vague"]
    assert ("no-measure", "warning", 2) in offline([LISTED])


def test_a_shared_lead_in_is_reported_once(write):
    write("AGENTS.md", "Where it seems appropriate, you must:\n\n- add a test\n- run `make`\n")
    assert [finding.code for finding in constlint.check(quick=True).shown] == ["vague"]


def test_a_definition_settles_its_term(write, run):
    write("constitution.yaml", f"definitions: {{fairly short: under 80 words}}\nrules: [{VAGUE}]")
    assert run("check", "--quick").exit_code == 0


@pytest.mark.parametrize("code", ["vague", "no-measure"])
def test_an_ignore_is_used_and_offline_does_not_deny_it(quick, offline, code):
    rules = [f"{LISTED}  # constlint: ignore[{code}] agreed"]
    assert quick(rules) == []
    assert "bad-ignore" not in [finding[0] for finding in offline(rules)]


def test_an_unused_ignore_is_reported(quick):
    assert quick([f"{CRISP}  # constlint: ignore[vague] agreed"]) == ["bad-ignore"]


def test_without_vague_the_word_lists_stay_and_no_encoder_is_needed(quick, write):
    write("constlint.yaml", "ignore: [vague]")
    assert quick([LISTED], "--encoder", "nowhere") == ["no-measure"]


def test_init_and_baseline_leave_both_modes_passing(write_rules, run):
    write_rules([VAGUE, LISTED])
    run("init")
    assert "--quick" in Path(".pre-commit-config.yaml").read_text()
    assert "quick: true" in Path(".github/workflows/constlint.yml").read_text()
    assert "2 findings" in run("baseline").stdout
    assert run("check", "--quick").exit_code == run("check", "--offline").exit_code == 0
    run("baseline", "--offline")
    assert run("check", "--quick").exit_code == 0


def test_a_baseline_of_the_word_lists_covers_what_replaces_them(write_rules, run, quick):
    write_rules([VAGUE, LISTED])
    run("baseline", "--offline")
    assert quick([LISTED]) == []
    assert quick([VAGUE, LISTED]) == ["vague"]


def test_the_lock_overrules_the_estimate_both_ways(lock, quick):
    rules = [VAGUE, "Never say the word vague."]  # the fake panel splits on that word alone
    assert quick(rules) == ["vague"]
    lock(rules)
    assert quick(rules) == ["ambiguous"]


def test_a_run_on_known_rules_loads_no_model(quick):
    assert quick([VAGUE, CRISP]) == ["vague"]
    script = (
        "import sys, constlint; assert constlint.check(quick=True).failed; "
        "assert not {'onnxruntime', 'numpy', 'torch', 'huggingface_hub'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_estimate_does_not_depend_on_its_batch_and_a_long_rule_is_read_to_its_end(
    encoder_folder,
):
    network = Network(GRAPH, encoder_folder)
    long = "Never name a price. " * 32 + VAGUE
    together = network.read(
        [(text, ()) for text in (VAGUE, CRISP, "Keep my replies very kind.", long)]
    )
    assert network.read([(VAGUE, ())])[0][0] == pytest.approx(together[0][0], abs=1e-3)
    start, end, _ = max(together[3][1], key=lambda word: word[2])
    assert long[start:end] in ("fairly", "short")


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text("{}")])
def test_a_bad_folder_is_an_error_with_the_way_out(
    write_rules, run, encoder_folder, tmp_path, damage
):
    folder = tmp_path / "copy"
    folder.mkdir()
    for name in (WEIGHTS, TOKENIZER):
        shutil.copy(encoder_folder / name, folder)
    damage(folder / TOKENIZER)
    write_rules([CRISP])
    result = run("check", "--quick", "--encoder", folder)
    assert result.exit_code == 2
    assert "CONSTLINT_ENCODER" in result.stderr
    assert run("baseline", "--quick", "--encoder", folder).exit_code == 2
    assert "No new `vague`" in run("baseline", "--encoder", folder).stderr


def test_offline_downloads_nothing(write_rules, run, monkeypatch, tmp_path):
    monkeypatch.delenv("CONSTLINT_ENCODER")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    write_rules([CRISP])
    result = run("check", "--quick", "--offline")
    assert result.exit_code == 2
    assert "touches no network" in result.stderr
    assert not list(tmp_path.rglob("*.safetensors"))


def test_the_recipe_trains_a_graph_that_holds_none_of_the_hubs_weights(encoder_folder, tmp_path):
    from constlint.train.encoder import train_encoder

    author, graph = tmp_path / "author", tmp_path / "vague.onnx"
    author.mkdir()
    (author / "rules.tsv").write_text("3\treply\tnice\tBe nice.\n0\treply\t-\tSay hello.\n" * 40)
    assert train_encoder(encoder_folder, [author], [author], graph, 2, print)["auc"] == 1
    assert graph.stat().st_size < 3_000_000
