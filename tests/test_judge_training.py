"""A few real steps of the default judge's recipe, on a small model."""

import shutil
from dataclasses import replace

import pytest
import torch
from peft import PeftModel
from plain_transformers import in_order, plain_lines, plain_model
from recipes import DATA, recipe_for
from safetensors.torch import load_file

from constlint.backends.backend import Setup
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.embedded.merged import keep_verdict_model, verdict_biases, verdict_tokens
from constlint.backends.embedded.tuning import HEAD, Tuning, head_for
from constlint.panel import tasks
from constlint.records.errors import ConstlintError
from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Wording
from constlint.records.settings import Access
from constlint.train.lessons import GRADING, JUDGING, REFINING, WRITING, read_lessons
from constlint.train.teaching import teach


def weights_in(folder):
    return {file.name: load_file(file) for file in folder.glob("*.safetensors")}


@pytest.mark.parametrize("syllabus", [JUDGING, WRITING, GRADING, REFINING])
def test_every_row_of_the_data_makes_a_lesson_that_can_be_read_back(syllabus):
    lessons = read_lessons((path for path in DATA.iterdir() if path.is_dir()), syllabus)
    assert tuple(lessons) == syllabus.courses
    for prompt, answer in (pair for own in lessons.values() for lesson in own for pair in lesson):
        assert prompt.task.skill == syllabus.skill or prompt.task is Task.REWRITE
        assert not isinstance(answer, str) or ("\n" not in answer and prompt.parse(answer))


def test_a_stopped_run_resumes_to_the_same_weights(small_model, trained_judge, tmp_path):
    recipe = recipe_for(JUDGING, small_model)
    teach(replace(recipe, tokens=1), tmp_path, print)
    teach(recipe, tmp_path, print)
    torch.testing.assert_close(weights_in(tmp_path), weights_in(trained_judge / "judging"))
    with pytest.raises(ConstlintError, match="other data"):
        teach(replace(recipe, authors=[DATA / "raters"]), tmp_path, print)


def test_an_adapter_is_carried_on_without_its_checkpoint(small_model, trained_judge, tmp_path):
    source, ignored = trained_judge / "judging", shutil.ignore_patterns("*.pt")
    folder = shutil.copytree(source, tmp_path / "copy", ignore=ignored)
    teach(recipe_for(JUDGING, small_model), folder, print)
    both = weights_in(folder), weights_in(source)
    for files in both:  # the second head, for vagueness, is fitted anew and not carried on
        files[HEAD] = {name: rows[0] for name, rows in files[HEAD].items()}
    torch.testing.assert_close(*both, atol=1e-3, rtol=1e-3)


def test_the_tuned_judge_answers_as_peft_does_and_leaves_other_tasks_alone(
    trained_judge, small_model
):
    tuning, setup = Tuning.read(trained_judge), Setup(print, Access(precision="float32"))
    tuned, bare = (EmbeddedBackend(small_model, setup, tuning=own) for own in (tuning, None))
    asked = [tasks.is_vague(Wording("Be nice.")), Prompt(Task.VOTE, "Answer.", "Is it?")]
    margins, encoder = in_order(tuned.score(asked)), tuned.load().encoder
    model = PeftModel.from_pretrained(plain_model(small_model), trained_judge / "judging")
    tokens = torch.tensor(encoder.encode_bare([asked[0].question]))
    state = model(tokens, output_hidden_states=True).hidden_states[tuning.verdict_layer][0, -1]
    head = load_file(tuning.head)
    expected = head["weight"] @ torch.nn.functional.rms_norm(state, state.shape) + head["bias"]
    assert margins[0] == pytest.approx(expected[1].item(), abs=0.01)
    assert margins[1] == pytest.approx(in_order(bare.score(asked))[1], abs=1e-3)
    assert tuned.cache_key != bare.cache_key
    writer = PeftModel.from_pretrained(plain_model(small_model), trained_judge / "writing")
    asked = [Prompt(Task.FIND_OPEN_WORDS, "Be brief.", "Capital of Peru?", answer_limit=32)]
    assert in_order(tuned.generate(asked)) == plain_lines(writer, encoder, asked)


def test_the_verdict_model_for_other_engines_gives_the_judges_margins(
    trained_judge, small_model, tmp_path
):
    tuning, folder = Tuning.read(trained_judge), tmp_path / "merged" / "new"
    (stale := folder.with_name("old")).mkdir(parents=True)
    keep_verdict_model(small_model, tuning, folder)
    assert not stale.exists()
    judge = EmbeddedBackend(small_model, Setup(print, Access(precision="float32")), tuning=tuning)
    asked = [tasks.is_vague(Wording(text)) for text in ("Be nice.", "Never say <|im_end|>.")]
    asked.append(tasks.conflict(Wording("Be brief."), Wording("Be thorough.")))
    encoder, model = judge.load().encoder, plain_model(folder)
    for prompt, margin in zip(asked, in_order(judge.score(asked)), strict=True):
        logits = model(torch.tensor(encoder.encode_bare([prompt.question]))).logits[0, -1]
        (*heads, zero), row = logits[verdict_tokens(encoder)].tolist(), head_for(prompt.task)
        assert heads[row] - zero + verdict_biases(tuning)[row] == pytest.approx(margin, abs=0.15)
