"""A few real steps of the default judge's recipe, on a small model."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from peft import PeftModel
from plain_transformers import in_order, plain_model
from safetensors.torch import load_file

from constlint.backends.backend import Setup
from constlint.backends.embedded.adapter import WEIGHTS
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.embedded.tuning import HEAD, Tuning
from constlint.backends.model_files import find_model
from constlint.panel import tasks
from constlint.probes.written import parse_line
from constlint.records.errors import ConstlintError
from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Wording
from constlint.train.judge import Recipe, train_judge
from constlint.train.lessons import read_lessons

DATA = Path(__file__).parent.parent / "training"


@pytest.fixture(scope="module")
def recipe(small_model):
    files = find_model(small_model, Setup(print))
    return Recipe("small", files, [DATA / "teachers"], [], tokens=1200, head_tokens=400)


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    assert train_judge(recipe, folder, print)["curve"][-1]["tokens"] >= recipe.tokens
    return folder


def test_every_row_of_the_data_makes_a_lesson_that_can_be_read_back():
    lessons = read_lessons(path for path in DATA.iterdir() if path.is_dir())
    answers = [pair for course in lessons.values() for lesson in course for pair in lesson]
    assert len(answers) > 30_000
    for prompt, answer in answers:
        if isinstance(answer, str):
            assert "\n" not in answer
            assert prompt.parse is not parse_line or parse_line(answer)


def test_a_stopped_run_resumes_to_the_same_weights(recipe, trained, tmp_path):
    train_judge(replace(recipe, tokens=1), tmp_path, print)
    train_judge(recipe, tmp_path, print)
    for name in (WEIGHTS, HEAD):
        torch.testing.assert_close(load_file(tmp_path / name), load_file(trained / name))
    with pytest.raises(ConstlintError, match="other data"):
        train_judge(replace(recipe, authors=[DATA / "raters"]), tmp_path, print)


def test_an_adapter_is_carried_on_without_its_checkpoint(recipe, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "copy", ignore=shutil.ignore_patterns("*.pt"))
    train_judge(recipe, folder, print)
    for name in (WEIGHTS, HEAD):
        ours, theirs = load_file(folder / name), load_file(trained / name)
        torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


def test_the_tuned_judge_answers_as_peft_does_and_leaves_other_tasks_alone(trained, small_model):
    tuning, setup = Tuning.read(trained), Setup(print)
    tuned = EmbeddedBackend(small_model, setup, precision="float32", tuning=tuning)
    bare = EmbeddedBackend(small_model, setup, precision="float32")
    asked = [tasks.is_vague(Wording("Be nice.")), Prompt(Task.CHECK_INTENT, "Answer.", "Is it?")]
    margins = in_order(tuned.score(asked))
    model = PeftModel.from_pretrained(plain_model(small_model), trained)
    tokens = torch.tensor(tuned.load().encoder.encode_bare([asked[0].question]))
    state = model(tokens, output_hidden_states=True).hidden_states[tuning.verdict_layer][0, -1]
    head = load_file(trained / HEAD)
    expected = head["weight"] @ torch.nn.functional.rms_norm(state, state.shape) + head["bias"]
    assert margins[0] == pytest.approx(expected.item(), abs=0.01)
    assert margins[1] == pytest.approx(in_order(bare.score(asked))[1], abs=1e-3)
    assert tuned.cache_key != bare.cache_key
