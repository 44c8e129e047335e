"""CUDA against plain transformers on the CPU, with random weights. Nothing is downloaded."""

from pathlib import Path

import numpy as np
import pytest
import torch
from fakes import Lenient
from plain_transformers import ARCHITECTURES, TINY, in_order, plain_margins, plain_model, questions
from random_judge import save_random_judge
from recipes import recipe_for
from safetensors.torch import load_file, save_file

from constlint.backends.embedded.adapter import CONFIG, WEIGHTS, Adapter
from constlint.backends.embedded.tree_model import TreeModel
from constlint.backends.embedded.tuning import HEAD, Tuning
from constlint.records.prompt import Prompt, Task
from constlint.train.lessons import JUDGING, WRITING
from constlint.train.teaching import teach

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.fixture(scope="module", params=ARCHITECTURES)
def folder(request, tmp_path_factory):
    options = TINY | ARCHITECTURES[request.param]
    return save_random_judge(tmp_path_factory.mktemp("judge"), request.param, "cpu", **options)


@pytest.fixture(scope="module")
def asked():
    return questions(probes=120)


def test_float32_margins_equal_the_cpus(folder, asked):
    tree = TreeModel(folder, "cuda", "float32", token_limit=4096)
    expected = plain_margins(plain_model(folder), tree.encoder, asked)
    assert in_order(tree.score(asked)) == pytest.approx(expected, abs=2e-3)
    assert tree.tokens_computed > tree.width


def test_bfloat16_margins_err_no_more_than_plain_bfloat16_does(folder, asked):
    tree = TreeModel(folder, "cuda", "bfloat16", token_limit=4096)
    exact = np.array(plain_margins(plain_model(folder), tree.encoder, asked))
    plain = plain_margins(plain_model(folder, "cuda", torch.bfloat16), tree.encoder, asked)
    error = np.abs(in_order(tree.score(asked)) - exact).mean()
    assert error < 1.25 * np.abs(plain - exact).mean()
    assert error < 0.1 * exact.std()


@pytest.mark.parametrize(("precision", "shortfall"), [("float32", 2e-3), ("bfloat16", 0.5)])
def test_each_generated_token_is_the_cpus_best_or_nearly(folder, asked, precision, shortfall):
    tree = TreeModel(folder, "cuda", precision, token_limit=4096)
    prompts = [
        Prompt(Task.JUDGE, each.system, each.question, answer_limit=8) for each in asked[:12]
    ]
    # Random weights never end a line, so the tokens are taken on their way to being decoded.
    written = {}
    tree.encoder.decode = lambda tokens: written.setdefault(id(tokens), tokens) and ""
    list(tree.generate(prompts))
    model = plain_model(folder)
    for start, tokens in zip(sorted(tree.encoder.encode(prompts)), written.values(), strict=True):
        logits = model(torch.tensor([start + tokens[:-1]]), logits_to_keep=len(tokens)).logits[0]
        assert (logits.max(1).values - logits[range(len(tokens)), tokens]).max() < shortfall


def random_tuning(folder, model):
    """Adapters for the first layer, and heads that read it."""
    torch.manual_seed(0)
    rows, columns = model.model.layers[0].mlp.down_proj.weight.shape
    layer, adapters = "base_model.model.model.layers.0.mlp.down_proj", {}
    for skill in ("judging", "writing"):
        (own := folder / skill).mkdir()
        factors = {"A": torch.randn(2, columns), "B": torch.randn(rows, 2)}
        save_file({f"{layer}.lora_{k}.weight": v for k, v in factors.items()}, own / WEIGHTS)
        (own / CONFIG).write_text('{"r": 2, "lora_alpha": 1}')
        adapters[skill] = Adapter.of(own, "")
    save_file({"weight": torch.randn(2, rows), "bias": torch.zeros(2)}, folder / HEAD)
    return Tuning(adapters, "", 1, folder / HEAD)


def test_a_tuned_judge_scores_and_writes_as_on_the_cpu(tmp_path, asked):
    folder = save_random_judge(tmp_path / "judge", "llama", "cpu", **TINY)
    tuning = random_tuning(tmp_path, plain_model(folder))
    chat = Prompt(Task.WRITE_CLEAR_CASE, "Write.", "A chat.", (("One?", "Yes."),), answer_limit=6)
    margins, texts = [], []
    for device in ("cpu", "cuda"):
        tree, written = TreeModel(folder, device, "float32", 4096, tuning), []
        tree.encoder.decode = lambda tokens, written=written: written.append(tokens[-1]) or ""
        margins.append(in_order(tree.score(asked[:40])))
        list(tree.generate([chat]))
        list(tree.generate([chat]))  # this grows from the first one's tree
        texts.append(written)
    assert margins[1] == pytest.approx(margins[0], abs=0.01)
    assert texts[1] == texts[0] == 2 * texts[0][:6]


def test_the_command_line_uses_the_card_in_bfloat16(tmp_path, run):
    folder = save_random_judge(tmp_path / "judge", "llama", "cpu", **TINY)
    result = run("exam", "--judge", f"hf:{folder}")
    assert "on cuda in bfloat16" in result.stderr
    assert (result.exit_code, "failed the exam" in result.stderr) == (2, True)


def test_a_refiner_trains_on_the_card(tmp_path, monkeypatch, write_rules, run):
    monkeypatch.setattr("constlint.backends.embedded.backend.EmbeddedBackend", Lenient().open)
    # Random weights write no rule, so they are rewarded for something that they can learn.
    monkeypatch.setattr(
        "constlint.train.grpo.Grpo._rewarded",
        lambda grpo, completion_ids, **_: (
            vars(grpo).update(_earned=[0.0]) or [float(tokens[0] % 2) for tokens in completion_ids]
        ),
    )
    base = save_random_judge(tmp_path / "base", "llama", "cpu", **TINY)
    write_rules(["Be vague about apples."])
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.max_memory_allocated()
    result = run("train", "--refiner-model", f"hf:{base}", "--steps", 2)
    assert result.exit_code == 0, result.output
    assert torch.cuda.max_memory_allocated() > before
    weights = load_file(Path("refiner", WEIGHTS))
    assert any(weights[key].any() for key in weights if "lora_B" in key)


def test_a_judge_that_is_taught_on_the_card_runs_there(tmp_path, asked):
    options = TINY | {"num_hidden_layers": 4}
    base = save_random_judge(tmp_path / "base", "llama", "cpu", **options)
    for syllabus in (JUDGING, WRITING):
        teach(recipe_for(syllabus, base), tmp_path / syllabus.skill, print)
    exact, rounded = (
        np.array(in_order(TreeModel(base, *way, 4096, Tuning.read(tmp_path)).score(asked)))
        for way in (("cpu", "float32"), ("cuda", "bfloat16"))
    )
    assert np.abs(rounded - exact).mean() < 0.2 * exact.std()
