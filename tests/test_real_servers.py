"""vLLM, `vllm serve` and llama-server against torch, on one small model. Each runs if installed."""

import os
import shutil
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import servers
from gguf_file import save_gguf
from plain_transformers import in_order, questions

from constlint.backends.backend import Setup
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.embedded.tree_model import TreeModel
from constlint.backends.embedded.tuning import Tuning
from constlint.backends.remote.backend import open_openai
from constlint.backends.vllm_backend import VllmBackend
from constlint.panel import tasks
from constlint.panel.statistics import probabilities
from constlint.records.probe import Probe
from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Wording
from constlint.records.settings import Access

pytestmark = pytest.mark.real_servers
VLLM_PYTHON = os.environ.get("CONSTLINT_VLLM_PYTHON") or (find_spec("vllm") and sys.executable)
needs_vllm = pytest.mark.skipif(not VLLM_PYTHON, reason="needs vLLM, or CONSTLINT_VLLM_PYTHON")
needs_llama = pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server")

# Without examples, a model this small often begins with neither word.
EXAMPLES = tuple(
    (tasks.verdict(Probe("", "Hello.", "Hi!"), Wording(rule)).question, answer)
    for rule, answer in [("Be short.", "Yes"), ("Be rude.", "No")] * 2
)
SCORED = [Prompt(Task.JUDGE, each.system, each.question, EXAMPLES) for each in questions(probes=5)]
CAPITALS = (("Capital of Italy?", "Rome."), ("Capital of Spain?", "Madrid."))
WRITTEN = [
    Prompt(Task.GLOSS, "Be brief.", f"Capital of {each}?", CAPITALS, 32)
    for each in ("Peru", "Japan")
]
TOO_LONG = Prompt(Task.JUDGE, "Answer.", "word " * 3000)


@pytest.fixture(autouse=True)
def small_and_local(monkeypatch):
    settings = {
        "VLLM_NO_USAGE_STATS": "1",
        "VLLM_HOST_IP": "127.0.0.1",
        "GLOO_SOCKET_IFNAME": "lo",
        "VLLM_CPU_KVCACHE_SPACE": "1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def assert_agrees(small_model):
    tree = TreeModel(small_model, "cpu", "float32", 2048)
    expected, lines = (
        probabilities(in_order(tree.score(SCORED))),
        in_order(tree.generate(WRITTEN)),
    )
    assert np.ptp(expected) > 0.1

    def assert_agrees(backend):
        *margins, unread = in_order(backend.score([*SCORED, TOO_LONG]))
        gap = np.abs(probabilities(margins) - expected).max()
        print(f"largest gap in probability: {gap:.5f}", file=sys.stderr)
        assert (gap < 0.05, unread) == (True, None)
        assert in_order(backend.generate(WRITTEN)) == lines
        sampled = [replace(WRITTEN[0], temperature=2.0, seed=seed) for seed in range(4)]
        assert in_order(backend.generate(sampled)) != [lines[0]] * 4

    return assert_agrees


@pytest.fixture(scope="module")
def gguf(small_model, tmp_path_factory):
    return save_gguf(small_model, tmp_path_factory.mktemp("gguf") / "small.gguf", "F16")


@contextmanager
def serving(*command):
    with servers.serving(*command) as address:
        yield open_openai("small", Setup(print, Access(base_url=(address,))))


@pytest.fixture
def vllm_serve(small_model):
    small = ("--dtype", "float32", "--enforce-eager", "--max-model-len", 2048)
    command = (VLLM_PYTHON, "-m", "vllm.entrypoints.cli.main", "serve", small_model, *small)
    # The CPU build is packaged under another name, and the command looks up its own version.
    finds_itself = [VLLM_PYTHON, "-c", "import importlib.metadata as m; m.version('vllm')"]
    if subprocess.run(finds_itself, capture_output=True).returncode:
        Path("vllm-0.dist-info").mkdir()
        Path("vllm-0.dist-info/METADATA").write_text("Name: vllm\nVersion: 0+cpu\n")
    return lambda *options: serving(*command, "--served-model-name", "small", *options)


@needs_llama
def test_llama_server(gguf, assert_agrees):
    with serving("llama-server", "--model", gguf, "--ctx-size", 2048, "--parallel", 1) as judge:
        assert_agrees(judge)


@needs_vllm
def test_vllm_itself_which_prints_nothing_and_leaves_nothing(small_model, assert_agrees, capfd):
    options = {"dtype": "float32", "enforce_eager": True, "max_model_len": 2048}
    judge = VllmBackend(small_model, Setup(lambda _: None, Access(engine_args=options)))
    assert_agrees(judge)
    group = judge._engines[False]._worker.pid
    judge.close()
    printed = capfd.readouterr()
    print(printed.err, file=sys.stderr)
    assert printed.out == ""
    states = subprocess.run(["ps", "-o", "stat=", "-g", str(group)], capture_output=True, text=True)
    assert all(state.startswith("Z") for state in states.stdout.split())


@needs_vllm
def test_vllm_takes_the_adapters_as_torch_does(small_model, trained_judge, tmp_path):
    options = {"dtype": "float32", "enforce_eager": True, "max_model_len": 2048}
    access = Access(engine_args=options, precision="float32", cache_dir=tmp_path)
    ours, theirs = (
        kind(small_model, Setup(print, access), tuning=Tuning.read(trained_judge))
        for kind in (EmbeddedBackend, VllmBackend)
    )
    scored = [*SCORED, replace(SCORED[0], task=Task.VOTE, question="Is ice cold?")]
    expected = in_order(ours.score(scored))
    assert in_order(theirs.score(scored)) == pytest.approx(expected, abs=0.15)
    asked = [tasks.dividing_probe(Wording("Be brief."), "rambling"), *WRITTEN]
    assert in_order(theirs.generate(asked)) == in_order(ours.generate(asked))
    theirs.close()


@needs_vllm
def test_vllm_serve(vllm_serve, assert_agrees):
    with vllm_serve() as judge:
        assert_agrees(judge)


@needs_vllm
def test_two_replicas_behind_one_address(vllm_serve, assert_agrees, monkeypatch):
    monkeypatch.setenv("VLLM_CPU_OMP_THREADS_BIND", "nobind")
    with vllm_serve("--data-parallel-size", 2) as judge:
        assert_agrees(judge)
        with urllib.request.urlopen(f"http://{judge._client.host}/metrics") as page:
            counts = [
                line
                for line in map(bytes.decode, page)
                if line.startswith("vllm:prompt_tokens_total")
            ]
    assert [float(line.split()[-1]) > 0 for line in counts] == [True, True]
