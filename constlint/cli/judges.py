"""Open the judge that the settings name."""

from pathlib import Path

from platformdirs import user_cache_path

from constlint.backends.cache import AnswerCache
from constlint.backends.embedded import EmbeddedJudge
from constlint.backends.judge import Judge
from constlint.cli.progress import ProgressLine
from constlint.panel.shipped import shipped_answers


def open_judge(model: str | Path, cache_dir: Path | None, progress: ProgressLine) -> Judge:
    backend = EmbeddedJudge(model, progress.say)
    cache = AnswerCache(cache_dir or user_cache_path("constlint"), progress.say)
    return Judge(backend, cache, progress, shipped_answers(backend.identity))
