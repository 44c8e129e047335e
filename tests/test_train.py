"""Real TRL steps on a small model. The judge is a fake, so that rewards differ."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from fakes import Lenient
from plain_transformers import ARCHITECTURES, TINY, in_order
from random_judge import save_random_judge
from safetensors.torch import load_file

from constlint.backends.embedded.adapter import CONFIG, RECORD, WEIGHTS, Adapter
from constlint.backends.embedded.tree_model import TreeModel
from constlint.project.settings import DEFAULT_MODEL
from constlint.records.prompt import Prompt, Task
from constlint.refine.shipped import shipped_refiner
from constlint.train.run_folder import RunFolder
from constlint.train.schedule import SCHEDULES

RULES = ["Be vague about apples.", "Stay vague about pears."]
SHIPPED_ADAPTER = shipped_refiner().folder
FOLDER = Path("refiner")


@pytest.fixture
def train(monkeypatch, write_rules, run, small_model):
    monkeypatch.setattr("constlint.backends.embedded.backend.EmbeddedBackend", Lenient().open)
    quick = replace(SCHEDULES["small"], prompts=1, layer_share=0.1, steps_between_tests=2)
    monkeypatch.setitem(SCHEDULES, "small", quick)
    write_rules(RULES)
    model = ("--refiner-model", f"hf:{small_model}", "--effort", "small")
    return lambda *options: run("train", *model, "--steps", 3, *options)


def record(folder=FOLDER):
    return json.loads((folder / RECORD).read_text())


def test_a_killed_run_resumes_and_leaves_its_best_adapter(train, monkeypatch, small_model):
    note, seen = RunFolder.note, {}

    def noting(folder, point):
        if point["step"]:
            weights = load_file(folder.checkpoints / f"checkpoint-{point['step']}" / WEIGHTS)
            seen.setdefault(point["step"], []).append(weights)
        if point["step"] == 2 and len(seen[2]) == 1:
            raise KeyboardInterrupt
        note(folder, point)

    monkeypatch.setattr(RunFolder, "note", noting)
    killed = train()
    assert (killed.exit_code, record()["finished"]) == (2, False)
    assert "a run with other settings" in train("--seed", 1).stderr

    resumed = train()
    assert resumed.exit_code == 0, resumed.output
    assert "Step 1 of 3" not in resumed.stderr
    assert "Step 3 of 3: reward" in resumed.stderr
    assert resumed.stdout.startswith("Kept step")
    # The step that the kill cost is made again, to the same weights.
    (first,), (lost, again), _ = seen.values()
    assert all(lost[key].allclose(again[key], atol=1e-6) for key in lost)
    assert any(not first[key].equal(again[key]) for key in first)

    stored = record()
    assert [point["step"] for point in stored["curve"]] == [0, 1, 2, 3]
    assert stored["best"]["dev_reward"] == max(p.get("dev_reward", 0) for p in stored["curve"][1:])
    assert (stored["base"]["model"], stored["rules"]) == (str(small_model), RULES)
    assert stored["judges"][0]["name"] == f"hf:{DEFAULT_MODEL}"
    assert {each.name for each in FOLDER.iterdir()} == {CONFIG, RECORD, WEIGHTS}
    kept, best = load_file(FOLDER / WEIGHTS), seen[stored["best"]["step"]][-1]
    assert all(kept[key].equal(best[key]) for key in best)
    assert any(kept[key].any() for key in kept if "lora_B" in key)
    assert "holds a finished refiner" in train().stderr


def test_an_adapter_writes_what_peft_does(small_model):
    from peft import LoraConfig, get_peft_model
    from plain_transformers import plain_lines, plain_model
    from transformers import set_seed

    set_seed(0)
    config = LoraConfig(r=2, lora_alpha=6, target_modules=["v_proj"], init_lora_weights=False)
    adapted = get_peft_model(plain_model(small_model), config)
    adapted.save_pretrained(FOLDER)
    (FOLDER / RECORD).write_text(json.dumps({"version": 1, "base": {"model": "x"}}))
    asked = [Prompt(Task.REWRITE, "Answer in one sentence.", "Why is ice cold?", answer_limit=64)]
    tree = TreeModel(small_model, "cpu", "float32", 4096)
    expected = plain_lines(adapted, tree.encoder, asked)
    assert in_order(tree.generate(asked, Adapter.read(FOLDER))) == expected
    assert in_order(tree.generate(asked)) != expected


def test_gemma_3_trains_with_several_cards_in_sight(train, monkeypatch, tmp_path):
    monkeypatch.setattr("transformers.TrainingArguments.n_gpu", 2)
    base = save_random_judge(tmp_path / "base", "gemma3", "cpu", **TINY, **ARCHITECTURES["gemma3"])
    result = train("--refiner-model", f"hf:{base}", "--steps", 1)
    assert result.exit_code == 0, result.output
    assert all("language_model" in name for name in load_file(FOLDER / WEIGHTS))
    asked = [Prompt(Task.REWRITE, "Rewrite.", "Be brief.", answer_limit=2)]
    assert list(TreeModel(base, "cpu", "float32", 4096).generate(asked, Adapter.read(FOLDER)))


def test_a_vllm_judge_leaves_half_of_the_card_for_training(train, monkeypatch, small_model):
    shares = []

    def starting(backend, **_):
        shares.append(backend._options["gpu_memory_utilization"])
        raise KeyboardInterrupt

    monkeypatch.setenv("CONSTLINT_VLLM_PYTHON", "python")
    monkeypatch.setattr("constlint.backends.vllm_backend.VllmBackend._start", starting)
    for chosen in ("{}", '{"gpu_memory_utilization": 0.3}'):
        train("--judge", f"vllm:{small_model}", "--engine-args", chosen)
    assert shares == [0.5, 0.3]


def test_a_folder_with_other_files_is_left_alone(train, write):
    notes = write("refiner/notes.txt", "mine")
    result = train()
    assert (result.exit_code, "holds other files" in result.stderr) == (2, True)
    assert list(FOLDER.iterdir()) == [notes]


def test_only_an_embedded_model_can_be_trained(train):
    assert "only an hf: model" in train("--refiner-model", "openai:x").stderr


def test_the_shipped_adapter_is_small_and_trained():
    assert Adapter.read(SHIPPED_ADAPTER).base == DEFAULT_MODEL
    assert (SHIPPED_ADAPTER / WEIGHTS).stat().st_size < 20_000_000
    assert record(SHIPPED_ADAPTER)["finished"]
    assert any(
        each.any() for key, each in load_file(SHIPPED_ADAPTER / WEIGHTS).items() if "lora_B" in key
    )
