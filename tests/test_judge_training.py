"""A few real steps of the default judge's recipe, on a small model."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from peft import PeftModel
from plain_transformers import in_order, plain_lines, plain_model
from safetensors.torch import load_file

from constlint.backends.backend import Setup
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.embedded.tuning import Tuning
from constlint.backends.model_files import find_model
from constlint.panel import tasks
from constlint.records.errors import ConstlintError
from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Wording
from constlint.records.settings import Access
from constlint.train.lessons import JUDGING, WRITING, read_lessons
from constlint.train.teaching import Recipe, teach

DATA = Path(__file__).parent.parent / "training"


def recipe_for(syllabus, model):
    files = find_model(model, Setup(print))
    return Recipe("small", files, syllabus, [DATA / "teachers"], [], tokens=700, head_tokens=400)


def weights_in(folder):
    return {file.name: load_file(file) for file in folder.glob("*.safetensors")}


@pytest.fixture(scope="module")
def trained(small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    for syllabus in (JUDGING, WRITING):
        record = teach(recipe_for(syllabus, small_model), folder / syllabus.skill, print)
        assert record["curve"][-1]["tokens"] >= 700
    return folder


@pytest.mark.parametrize("syllabus", [JUDGING, WRITING])
def test_every_row_of_the_data_makes_a_lesson_that_can_be_read_back(syllabus):
    lessons = read_lessons((path for path in DATA.iterdir() if path.is_dir()), syllabus)
    assert tuple(lessons) == syllabus.courses
    for prompt, answer in (pair for own in lessons.values() for lesson in own for pair in lesson):
        assert prompt.task.skill == syllabus.skill
        assert not isinstance(answer, str) or ("\n" not in answer and prompt.parse(answer))


def test_a_stopped_run_resumes_to_the_same_weights(small_model, trained, tmp_path):
    recipe = recipe_for(JUDGING, small_model)
    teach(replace(recipe, tokens=1), tmp_path, print)
    teach(recipe, tmp_path, print)
    torch.testing.assert_close(weights_in(tmp_path), weights_in(trained / "judging"))
    with pytest.raises(ConstlintError, match="other data"):
        teach(replace(recipe, authors=[DATA / "raters"]), tmp_path, print)


def test_an_adapter_is_carried_on_without_its_checkpoint(small_model, trained, tmp_path):
    source, ignored = trained / "judging", shutil.ignore_patterns("*.pt")
    folder = shutil.copytree(source, tmp_path / "copy", ignore=ignored)
    teach(recipe_for(JUDGING, small_model), folder, print)
    torch.testing.assert_close(weights_in(folder), weights_in(source), atol=1e-3, rtol=1e-3)


def test_the_tuned_judge_answers_as_peft_does_and_leaves_other_tasks_alone(trained, small_model):
    tuning, setup = Tuning.read(trained), Setup(print, Access(precision="float32"))
    tuned, bare = (EmbeddedBackend(small_model, setup, tuning=own) for own in (tuning, None))
    asked = [tasks.is_vague(Wording("Be nice.")), Prompt(Task.VOTE, "Answer.", "Is it?")]
    margins, encoder = in_order(tuned.score(asked)), tuned.load().encoder
    model = PeftModel.from_pretrained(plain_model(small_model), trained / "judging")
    tokens = torch.tensor(encoder.encode_bare([asked[0].question]))
    state = model(tokens, output_hidden_states=True).hidden_states[tuning.verdict_layer][0, -1]
    head = load_file(tuning.head)
    expected = head["weight"] @ torch.nn.functional.rms_norm(state, state.shape) + head["bias"]
    assert margins[0] == pytest.approx(expected.item(), abs=0.01)
    assert margins[1] == pytest.approx(in_order(bare.score(asked))[1], abs=1e-3)
    assert tuned.cache_key != bare.cache_key
    writer = PeftModel.from_pretrained(plain_model(small_model), trained / "writing")
    asked = [Prompt(Task.FIND_OPEN_WORDS, "Be brief.", "Capital of Peru?", answer_limit=32)]
    assert in_order(tuned.generate(asked)) == plain_lines(writer, encoder, asked)
