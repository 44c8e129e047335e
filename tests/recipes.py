"""A few steps of the default judge's recipe."""

from pathlib import Path

from constlint.backends.backend import Setup
from constlint.backends.model_files import find_model
from constlint.train.teaching import Recipe

DATA = Path(__file__).parent.parent / "training"


def recipe_for(syllabus, model):
    files = find_model(model, Setup(print))
    return Recipe("small", files, syllabus, [DATA / "teachers"], [], 700, 400, 400)
