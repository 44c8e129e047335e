"""The converted weights that an integer precision keeps on disk, and the checks before loading."""

import threading
from types import SimpleNamespace

import pytest
from plain_transformers import TINY, in_order, questions
from random_judge import save_random_judge

from constlint.backends.backend import Setup
from constlint.backends.embedded.arithmetic import slice_wide_steps
from constlint.backends.embedded.backend import EmbeddedBackend
from constlint.backends.embedded.int8 import INTEGER_PRECISIONS
from constlint.backends.embedded.machine import best_precision
from constlint.records.errors import ConstlintError
from constlint.records.settings import Access

pytestmark = pytest.mark.skipif(best_precision() not in INTEGER_PRECISIONS, reason="needs AVX2")
EMBEDDED = "constlint.backends.embedded"
ASKED = questions(probes=1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_random_judge(tmp_path_factory.mktemp("judge"), "llama", "cpu", **TINY)


@pytest.fixture
def said():
    return []


@pytest.fixture
def margins(model, tmp_path, said):
    def margins(**access):
        setup = Setup(said.append, Access(cache_dir=tmp_path, **access))
        return in_order(EmbeddedBackend(model, setup).score(ASKED))

    return margins


def conversions(said):
    return sum(message.startswith("Converting") for message in said)


def test_later_runs_read_the_file_and_answer_alike(margins, said):
    assert margins() == margins()
    assert conversions(said) == 1


def test_the_kernel_for_avx2_gives_the_same_margins(margins, monkeypatch):
    by_kernel = []
    for capability in ("AVX512", "AVX2", "AVX2"):
        monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda own=capability: own)
        by_kernel.append(margins(precision="int7"))
    product, converted, read = by_kernel
    assert converted == read == pytest.approx(product, abs=0.01)


def test_slicing_the_wide_steps_changes_no_margin(margins, monkeypatch):
    whole = margins()
    sliced = f"{EMBEDDED}.tree_model.slice_wide_steps"
    monkeypatch.setattr(sliced, lambda model, _: slice_wide_steps(model, 7))
    assert margins() == pytest.approx(whole, abs=0.01)


def test_a_cut_file_and_a_killed_run_s_draft_are_replaced(margins, said, tmp_path):
    expected = margins()
    (kept,) = (tmp_path / "weights").glob("*-int*")
    kept.write_bytes(kept.read_bytes()[:-1])
    (draft := kept.with_name(".constlint-killed.tmp")).touch()
    assert margins() == margins() == expected
    assert (conversions(said), draft.exists()) == (2, False)


def test_a_full_disk_costs_only_time(margins, said, tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(f"{EMBEDDED}.packed_file.disk_usage", lambda _: SimpleNamespace(free=0))
        unsaved = margins()
    assert "the disk is nearly full" in said[-1]
    assert not list((tmp_path / "weights").glob("*-int*"))
    assert unsaved == margins()


def test_a_run_waits_for_another_that_is_converting(margins, said, monkeypatch):
    from constlint.backends.embedded.packed_file import PackedFile

    write, second = PackedFile._write, threading.Thread(target=margins)

    def slowly(file, products):
        second.start()
        second.join(2)
        write(file, products)

    monkeypatch.setattr(PackedFile, "_write", slowly)
    margins()
    second.join()
    assert (conversions(said), sum("Loading" in message for message in said)) == (1, 2)


def test_a_model_that_does_not_fit_is_refused(margins, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(ConstlintError, match=r"needs about 1.2 GB of memory, and 0.1 GB is free"):
        margins()


def test_what_a_container_already_uses_is_not_free(margins, monkeypatch, tmp_path):
    (tmp_path / "memory.max").write_text("4000000000\n")
    (tmp_path / "memory.stat").write_text("anon 3500000000\nfile 400000000\n")
    monkeypatch.setattr(f"{EMBEDDED}.machine._GROUP", tmp_path)
    with pytest.raises(ConstlintError, match=r"0.5 GB is free"):
        margins()


def test_a_torch_with_no_integer_kernel_is_named_as_the_cause(margins, monkeypatch):
    monkeypatch.setattr("torch.ops.onednn", object())
    with pytest.raises(ConstlintError, match="torch has no exact int7 sums"):
        margins(precision="int7")


def test_sums_that_are_wrong_are_not_used(margins, monkeypatch):
    monkeypatch.setattr(f"{EMBEDDED}.int8.sums_are_exact", lambda precision: False)
    with pytest.raises(ConstlintError, match="use --precision float32"):
        margins(precision="int7")


def test_integers_need_the_cpu(margins):
    with pytest.raises(ConstlintError, match="only on the CPU"):
        margins(precision="int8", device="cuda")
