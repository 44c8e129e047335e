"""The cache's key holds whatever can change an answer, and nothing of where a model lies."""

import hashlib
import json
import os
import shutil
from dataclasses import fields, replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from fakes import FakeBackend

from constlint.backends import shipped
from constlint.backends.cache import AnswerCache
from constlint.backends.cache_key import CacheKey
from constlint.backends.chat import ChatEncoder, load_tokenizer
from constlint.backends.embedded.adapter import CONFIG, RECORD, WEIGHTS, Adapter
from constlint.backends.embedded.tuning import shipped_tuning
from constlint.backends.judge import Judge
from constlint.backends.pool import JudgePool
from constlint.panel import exam
from constlint.records.measurement import JudgeIdentity
from constlint.records.progress import Tracker
from constlint.records.prompt import Prompt, Task
from constlint.records.settings import Access, JudgeSpec

EMBEDDED = "constlint.backends.embedded.backend"
COMMIT = "c" * 40
FILES = {
    "model.safetensors": b"weights",
    "config.json": b"{}",
    "generation_config.json": b"{ }",
    "tokenizer.json": b"tokenizer",
    "tokenizer_config.json": b"its settings",
    "chat_template.jinja": b"template",
}
PROMPT = Prompt(Task.JUDGE, "system", "question")


class Quiet(Tracker):
    say = staticmethod(print)


@pytest.fixture
def world(tmp_path, write, server, monkeypatch):
    """A model, an adapter and a server, and the choices that the next judge is opened with."""
    monkeypatch.setenv("CONSTLINT_VLLM_PYTHON", "never-started")
    monkeypatch.setattr("constlint.backends.embedded.machine.best_precision", lambda _: "float32")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    for name, content in FILES.items():
        write(f"model/{name}", content)
    write(f"lora/{RECORD}", '{"version": 1, "base": {"model": "model"}}')
    write(f"lora/{CONFIG}", '{"lora_alpha": 16, "r": 8}')
    write(f"lora/{WEIGHTS}", "adapter")
    return SimpleNamespace(
        model=Path("model"),
        served="m",
        access={"base_url": (server.url,), "cache_dir": tmp_path / "cache"},
        server=server,
        write=write,
        patch=monkeypatch.setattr,
    )


def open_judge(world, kind):
    pool = JudgePool(Access(**world.access), Quiet())
    if kind == "adapted":
        return pool.adapted(*pool.open((JudgeSpec("hf", world.model),)), Adapter.read(Path("lora")))
    return pool.open((JudgeSpec(kind, world.served if kind == "openai" else world.model),))[0]


def misses(judge, prompt=PROMPT, request="score"):
    """Ask the judge, with a fake in place of its model, and say whether the fake was asked."""
    judge.backend = judge._host = FakeBackend()
    list(getattr(judge, request)([prompt], 1))
    return bool(judge.backend.asked)


def rewriting(name, content="{\n}"):
    return lambda world: world.write(name, content)


def patching(target, value):
    return lambda world: world.patch(target, value)


def passing(**access):
    return lambda world: world.access.update(access)


def moving_the_date(world):
    for module in (
        EMBEDDED,
        "constlint.backends.vllm_backend",
        "constlint.backends.remote.backend",
    ):
        world.patch(f"{module}.TEMPLATE_DATE", SimpleNamespace(isoformat=lambda: "2030-01-01"))


def tuning_the_weights(world):
    weights = open_judge(world, "hf").backend.cache_key.weights
    tuning = replace(shipped_tuning(), base_weights=weights)
    world.patch("constlint.backends.embedded.tuning.shipped_tuning", lambda: tuning)


CHANGES = [
    *(("tuning", kind, tuning_the_weights) for kind in ("hf", "vllm")),
    *(
        (part, kind, rewriting(f"model/{name}"))
        for kind in ("hf", "vllm")
        for part, name in [
            ("weights", "model.safetensors"),
            ("config", "config.json"),
            ("config", "generation_config.json"),
            ("tokenizer", "tokenizer.json"),
            ("tokenizer", "tokenizer_config.json"),
            ("tokenizer", "special_tokens_map.json"),
            ("chat_template", "chat_template.jinja"),
        ]
    ),
    ("adapter", "adapted", rewriting(f"lora/{WEIGHTS}")),
    ("adapter", "adapted", rewriting(f"lora/{CONFIG}", '{"lora_alpha": 32, "r": 8}')),
    *(("template_date", kind, moving_the_date) for kind in ("hf", "vllm", "openai")),
    (
        "precision",
        "hf",
        patching("constlint.backends.embedded.machine.best_precision", lambda _: "int8"),
    ),
    ("precision", "vllm", passing(engine_args={"dtype": "float16"})),
    ("token_limit", "hf", patching(f"{EMBEDDED}.TOKEN_LIMIT", 100)),
    ("token_limit", "vllm", passing(engine_args={"max_model_len": 100})),
    ("engine_args", "vllm", passing(engine_args={"tokenizer": "another/one"})),
    ("engine_args", "vllm", passing(engine_args={"hf_overrides": {"rope_theta": 1}})),
    ("engine_args", "vllm", passing(engine_args={"load_format": "dummy"})),
    ("engine_args", "vllm", passing(engine_args={"not_yet_invented": False})),
    ("address", "openai", lambda world: world.access.update(base_url=(f"{world.server.url}/b",))),
    ("served_model", "openai", lambda world: setattr(world, "served", "n")),
    ("extra_body", "openai", passing(extra_body={"temperature": None})),
    ("fingerprint", "openai", lambda world: setattr(world.server, "shift", 3)),
]


@pytest.mark.parametrize(("part", "kind", "change"), CHANGES)
def test_a_change_to_each_part_of_the_key_is_a_miss(world, part, kind, change):
    before = open_judge(world, kind)
    old = getattr(before.backend.cache_key, part)
    assert misses(before)
    assert not misses(open_judge(world, kind))
    change(world)
    after = open_judge(world, kind)
    assert getattr(after.backend.cache_key, part) != old
    assert misses(after)


def test_every_part_of_the_key_has_such_a_change():
    tested = {part for part, _, _ in CHANGES} | {"backend"}  # which is the next test
    assert tested == {part.name for part in fields(CacheKey)}


def test_two_backends_share_no_answer_for_one_model(world):
    judges = [open_judge(world, kind) for kind in ("hf", "vllm", "adapted")]
    assert [judge.backend.cache_key.backend for judge in judges] == ["hf", "vllm", "hf"]
    assert all(map(misses, judges))


def judge_with(key, folder, **capabilities):
    backend = SimpleNamespace(
        identity=FakeBackend().identity,
        cache_key=key,
        capabilities=replace(FakeBackend.capabilities, **capabilities),
    )
    return Judge(backend, AnswerCache(folder, print), Tracker())


def asks_for_the_exam(judge):
    judge.backend = judge._host = FakeBackend()
    exam.sit(judge, exam.built_in_cases()[:2])
    return bool(judge.backend.asked)


@pytest.mark.parametrize("part", [part.name for part in fields(CacheKey)])
def test_the_shipped_answers_obey_each_part_of_the_key(tmp_path, part):
    key = CacheKey(**json.loads(shipped.PATH.read_bytes())["runs"][0]["key"])
    assert not asks_for_the_exam(judge_with(key, tmp_path))
    assert asks_for_the_exam(judge_with(replace(key, **{part: "other"}), tmp_path))


PROMPT_CHANGES = {
    "system": "other",
    "question": "other",
    "worked_examples": (("a", "b"),),
    "answer_limit": 9,
    "temperature": 0.9,
    "seed": 1,
}


@pytest.mark.parametrize("part", [part.name for part in fields(Prompt) if part.compare])
def test_a_change_to_each_part_of_the_prompt_is_a_miss(judge, part):
    sampled = replace(PROMPT, temperature=0.5)
    assert misses(judge, sampled, "generate")
    assert not misses(judge, sampled, "generate")
    assert misses(judge, replace(sampled, **{part: PROMPT_CHANGES[part]}), "generate")


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("hf", lambda world: os.utime("model/model.safetensors", (1, 1))),
        ("hf", rewriting("model/README.md")),
        ("hf", lambda world: setattr(world, "model", shutil.copytree(world.model, Path("copy")))),
        ("vllm", passing(engine_args={"gpu_memory_utilization": 0.5, "tensor_parallel_size": 2})),
        ("openai", passing(concurrency=2, timeout=9)),
        ("openai", lambda world: world.access.update(base_url=(f"{world.server.url}/",))),
    ],
)
def test_what_changes_no_answer_is_a_hit(world, kind, change):
    before = open_judge(world, kind)
    assert misses(before)
    change(world)
    after = open_judge(world, kind)
    assert not misses(after)
    assert after.identity.revision == before.identity.revision


def test_a_folder_in_the_engine_s_arguments_is_keyed_by_its_contents(world):
    shutil.copytree("model", "other")
    world.access["engine_args"] = {"model": "other"}
    assert misses(open_judge(world, "vllm"))
    world.write("other/model.safetensors", "retrained")
    assert misses(open_judge(world, "vllm"))


def download(hub, layout):
    """Lay the model out in the hub's cache as huggingface_hub does, and return its name."""
    home = hub / f"models--org--{layout}"
    snapshot = home / "snapshots" / COMMIT
    for folder in (snapshot, home / "blobs", home / "refs", hub / "blobs/ab"):
        folder.mkdir(parents=True, exist_ok=True)
    (home / "refs/main").write_text(COMMIT)
    for name, content in FILES.items():
        is_large = name.endswith(".safetensors")
        blob = home / "blobs" / (hashlib.sha256 if is_large else hashlib.sha1)(content).hexdigest()
        if layout == "xet" and is_large:
            blob.symlink_to(f"../../blobs/ab/{'ab' * 32}")
        if layout != "unlinked":
            (snapshot / name).symlink_to(f"../../blobs/{blob.name}")
        (snapshot / name).write_bytes(content)
    return f"org/{layout}"


@pytest.mark.parametrize("layout", ["linked", "xet", "unlinked"])
def test_a_download_and_a_plain_folder_are_one_judge(world, tmp_path, layout):
    in_a_folder = open_judge(world, "hf")
    assert misses(in_a_folder)
    world.model = download(tmp_path / "hub", layout)
    downloaded = open_judge(world, "hf")
    assert not misses(downloaded)
    assert downloaded.identity.weights == in_a_folder.identity.weights


@pytest.mark.parametrize(("layout", "reads"), [("xet", 0), ("unlinked", 1), ("folder", 1)])
def test_large_weights_are_read_at_most_once(world, tmp_path, layout, reads):
    read, file_digest = [], hashlib.file_digest
    world.patch("constlint.backends.cache._BYTES_TO_REMEMBER", 0)
    world.patch(
        hashlib, "file_digest", lambda file, name: read.append(file.name) or file_digest(file, name)
    )
    if layout != "folder":
        world.model = download(tmp_path / "hub", layout)
    for _ in range(2):
        open_judge(world, "hf")
    assert sum(name.endswith(".safetensors") for name in read) == reads


def test_weights_that_are_replaced_under_their_old_size_and_time_are_read_again(world):
    world.patch("constlint.backends.cache._BYTES_TO_REMEMBER", 0)
    assert misses(open_judge(world, "hf"))
    shutil.copystat("model/model.safetensors", world.write("new", b"WEIGHTS"))
    os.replace("new", "model/model.safetensors")
    assert misses(open_judge(world, "hf"))


def test_a_link_s_name_is_not_believed_outside_the_hub_s_cache(world, link):
    assert misses(open_judge(world, "hf"))
    blob = world.write(f"blobs/{hashlib.sha256(b'weights').hexdigest()}", "other weights")
    link("model/model.safetensors", f"../{blob}")
    assert misses(open_judge(world, "hf"))


def released_digest(facts):
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:40]


def test_a_released_lock_knows_a_folder_by_its_files_times(world):
    stats = [(file.name, file.stat()) for file in sorted(world.model.iterdir())]
    revision = released_digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats])
    locked = JudgeIdentity("hf:model", revision, "float32", 4096)
    assert locked.is_same_model(open_judge(world, "hf").identity)
    world.write("model/model.safetensors", "retrained")
    assert not locked.is_same_model(open_judge(world, "hf").identity)


@pytest.mark.parametrize("blob", [hashlib.sha256(b"weights").hexdigest(), "ab" * 32])
def test_a_released_lock_knows_a_xet_download_of_another_commit(world, tmp_path, blob):
    world.model = download(tmp_path / "hub", "xet")
    locked = JudgeIdentity("hf:org/xet", "d" * 40, "float32", 4096, released_digest([blob]))
    assert locked.is_same_model(open_judge(world, "hf").identity)


@pytest.mark.parametrize("call", ["strftime_now('%d %b %Y')", 'strftime_now( "%d %b %Y" )'])
def test_a_chat_template_is_told_the_same_date_every_day(small_model, tmp_path, call):
    tokenizer = load_tokenizer(small_model)
    tokenizer.chat_template = (
        "{% if strftime_now is defined %}Today Date: {{ " + call + " }}{% endif %}"
    )
    tokenizer.save_pretrained(tmp_path / "dated")
    encoder = ChatEncoder(load_tokenizer(tmp_path / "dated"))
    assert encoder.decode(encoder.encode([PROMPT])[0]) == "Today Date: 26 Jul 2024"


def test_a_server_is_told_that_date_too(world):
    open_judge(world, "openai")
    assert world.server.requests[0]["chat_template_kwargs"]["date_string"] == "26 Jul 2024"
