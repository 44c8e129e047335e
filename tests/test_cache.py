import sqlite3
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from constlint.backends import cache as cache_module
from constlint.backends.cache import AnswerCache
from constlint.backends.judge import Judge
from constlint.records.errors import ConstlintError
from constlint.records.progress import Tracker
from constlint.records.prompt import Prompt, Task

PROMPTS = [Prompt(Task.JUDGE, "system", f"question {number}") for number in range(10)]


def ask(backend, folder, prompts=PROMPTS):
    judge = Judge(backend, AnswerCache(folder, print), Tracker())
    return list(judge.score(prompts, len(prompts)))


def test_each_distinct_prompt_is_asked_once_and_answered_in_order(backend, tmp_path, monkeypatch):
    monkeypatch.setattr("constlint.backends.judge._BATCH", 7)
    backend.margin = lambda question: float(question[-1])
    assert ask(backend, tmp_path, PROMPTS * 2) == [*range(10)] * 2
    assert len(backend.asked) == 10


def test_an_interrupted_run_resumes(backend, tmp_path):
    def until_interrupted(_):
        if len(backend.asked) == 4:
            raise KeyboardInterrupt
        return 1.0

    backend.margin = until_interrupted
    with pytest.raises(KeyboardInterrupt):
        ask(backend, tmp_path)
    backend.margin = lambda _: 2.0
    assert sorted(ask(backend, tmp_path)) == [1.0] * 4 + [2.0] * 6


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"junk" * 500,
        lambda content: content[:4096],
        lambda content: content[:4096] + b"\xff" * (len(content) - 4096),
        lambda content: content.replace(b"1.5", b"1.x"),
    ],
)
def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    warnings = []
    cache = AnswerCache(tmp_path, warnings.append)
    cache.put({"a": 1.5})
    (path,) = tmp_path.glob("*.sqlite3")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.get(["a"]) == {}
    cache.put({"a": 2.5})
    assert cache.get(["a"]) == {"a": 2.5}
    assert len(warnings) == 1


def test_a_locked_cache_is_reported_and_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "_SECONDS_TO_WAIT_FOR_ANOTHER_RUN", 0)
    cache = AnswerCache(tmp_path, print)
    cache.put({"a": 1})
    other = sqlite3.connect(next(tmp_path.glob("*.sqlite3")))
    other.execute("BEGIN EXCLUSIVE")
    with pytest.raises(ConstlintError, match="locked"):
        cache.put({"b": 2})
    other.close()
    assert cache.get(["a"]) == {"a": 1}


def put_many(folder, name):
    for number in range(40):
        AnswerCache(folder, print).put({f"{name}{number}": number, f"shared{number}": number})


def test_two_processes_lose_nothing(tmp_path):
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        list(pool.map(put_many, [tmp_path] * 2, "ab"))
    expected = {f"{name}{number}": number for name in ("a", "b", "shared") for number in range(40)}
    assert AnswerCache(tmp_path, print).get(expected) == expected
