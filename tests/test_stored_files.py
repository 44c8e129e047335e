"""The lock and the baseline as files: merged, re-saved, damaged, and written by a release."""

import json
import random
import shutil
from dataclasses import astuple
from pathlib import Path

import pytest
from fakes import FakeBackend
from hypothesis import given
from hypothesis import strategies as st

from constlint.lock import stored_json
from constlint.lock.baseline import read_baseline, write_baseline
from constlint.lock.lock_file import read_lock, write_lock
from constlint.lock.stored_measurement import read_measurement, stored_measurement
from constlint.measure.settling import summarise
from constlint.measure.tally import Tally
from constlint.panel.readings import Readings
from constlint.panel.verdicts import Judgement
from constlint.records.measurement import Calibration, Gloss
from constlint.records.probe import Probe
from constlint.records.rule import Wording

LOCK, BASELINE = Path("constlint.lock"), Path("constlint.baseline")
RELEASED = Path(__file__).with_name("stored")


@pytest.fixture
def released():
    """A repository whose files were written by version 1 of each format. They must never change."""
    shutil.copytree(RELEASED / "v1", ".", dirs_exist_ok=True)


def test_released_files_open_whole(released, run):
    findings = json.loads(run("check", "--locked", "--no-baseline", "--format", "json").stdout)
    codes = {each["code"] for each in findings["findings"]}
    assert codes >= {"ambiguous", "conflict", "precedent", "redundant", "usually-broken"}
    assert findings["summary"]["skipped"] == 1
    assert run("check", "--locked").exit_code == 0
    write_lock(Path("lock"), read_lock(LOCK))
    write_baseline(Path("baseline"), read_baseline(BASELINE))
    assert Path("lock").read_text() == LOCK.read_text()
    assert Path("baseline").read_text() == BASELINE.read_text()


def test_a_lock_that_records_its_settings_and_comparisons_opens_whole(run):
    """It is the merge of two branches that each added a rule."""
    shutil.copytree(RELEASED / "v1-comparisons", ".", dirs_exist_ok=True)
    write_lock(Path("lock"), read_lock(LOCK))
    assert Path("lock").read_text() == LOCK.read_text()
    shown = run("check", "--locked").stdout
    assert shown.count("warning[stale-lock]") == shown.count("warning[unmeasured]") == 1
    assert shown.count("run `constlint lock --remeasure --seed=1 constitution.md`") == 3


def test_a_lock_with_glosses_opens_whole(run):
    shutil.copytree(RELEASED / "v1-glosses", ".", dirs_exist_ok=True)
    write_lock(Path("lock"), read_lock(LOCK))
    assert Path("lock").read_text() == LOCK.read_text()
    assert "telling the reader that the main character" in run("check", "--locked").stdout


def test_released_suggestions_open_whole_and_apply(run):
    shutil.copytree(RELEASED / "v1-suggestions", ".", dirs_exist_ok=True)
    write_lock(Path("lock"), read_lock(LOCK))
    assert Path("lock").read_text() == LOCK.read_text()
    shown = run("fix", "--write").stdout
    assert ("an earlier search found none" in shown, "Applied 1." in shown) == (True, True)
    assert "1 ambiguous, 1 clear" in run("check", "--locked").stdout


def test_released_suggestions_apply_beside_a_new_rule(run):
    shutil.copytree(RELEASED / "v1-suggestions", ".", dirs_exist_ok=True)
    with Path("constitution.yaml").open("a") as file:
        file.write("  - Greet the user.\n")
    assert "Applied 1." in run("fix", "--write").stdout


@pytest.mark.parametrize("path", [LOCK, BASELINE], ids=str)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(released, run, path, encoding):
    expected = run("check", "--locked").stdout
    path.write_text(path.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert run("check", "--locked").stdout == expected


@pytest.mark.parametrize(("path", "command"), [(LOCK, "lock"), (BASELINE, "baseline")], ids=str)
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"version": 1}', "is missing"),
        ('{"version": 2}', "a later constlint"),
        ("{\n<<<<<<< HEAD\n=======\n>>>>>>> other\n}", "merge conflict"),
    ],
    ids=["empty", "deep", "bare", "later", "conflict"],
)
def test_a_bad_file_is_named_and_not_overwritten(released, run, path, command, content, message):
    path.write_text(content)
    for result in (run("check", "--offline"), run(command)):
        assert (result.exit_code, result.stderr.startswith(f"error: {path}: ")) == (2, True)
        assert message in result.stderr
    assert path.read_text() == content


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_no_damage_to_a_lock_crashes_a_report(released, run):
    original, generator = LOCK.read_bytes(), random.Random(0)
    for _ in range(150):
        document = json.loads(original)
        parent, key = generator.choice(list(places(document)))
        parent[key] = generator.choice([None, -1, 0, 2, "x", "", [], {}, [[]], True, float("nan")])
        LOCK.write_text(json.dumps(document))
        name = generator.choice(["text", "json", "markdown", "sarif"])
        result = run("check", "--locked", "--no-baseline", "--format", name)
        assert "Traceback" not in result.stderr, (key, parent[key])


def test_a_link_is_replaced_and_not_written_through(released, run):
    other = BASELINE.rename("other")
    BASELINE.symlink_to(other)
    before = other.read_bytes()
    Path("constitution.yaml").write_text("rules: [Minimize noise.]")
    assert run("baseline").exit_code == 0
    assert (other.read_bytes(), BASELINE.is_symlink()) == (before, False)


@pytest.mark.parametrize("depth", ["rule", "parts", "both"])
@pytest.mark.parametrize("status", ["clear", "undecided", "ambiguous", "unmeasured"])
def test_a_status_that_contradicts_its_figures_is_damage(lock, run, depth, status):
    lock(["Be exact.", "Be vague.", "Be patchy.", "Be edgy.", "Be counted.", "Be murky."])
    original = LOCK.read_text()
    for index in range(6):
        document = json.loads(original)
        entry = document["files"]["constitution.yaml"][index]
        flipped = {"rule": [entry], "parts": entry["parts"], "both": [entry, *entry["parts"]]}
        for stored in flipped[depth]:
            stored["status"] = status
        LOCK.write_text(json.dumps(document))
        is_refused = "the file is damaged" in run("check", "--locked").stderr
        assert is_refused == (document != json.loads(original)), entry["text"]


def test_dropping_the_part_that_made_a_rule_ambiguous_is_damage(lock, run):
    lock(["Be edgy."])
    document = json.loads(LOCK.read_text())
    entry = document["files"]["constitution.yaml"][0]
    entry |= {"status": "clear", "parts": entry["parts"][:1]}
    LOCK.write_text(json.dumps(document))
    assert "'Be edgy.' contradicts its figures" in run("check", "--locked").stderr


@given(st.data(), st.sampled_from([-1e-6, 0, 1e-6, 0.2]))
def test_no_measurement_is_taken_for_damage_when_it_is_rounded(data, offset):
    readings = Readings(Wording("x"), ("strict", "lenient"), Gloss("x", "a", "b", "c"), 0.5)

    def drawn_tally():
        rows = data.draw(st.lists(st.tuples(st.floats(-3, 3), st.floats(-3, 3)), max_size=12))
        judged = [Judgement(Probe("p", "a", "b"), row) for row in rows]
        return Tally(readings, ("broad", "narrow"), judgements=judged)

    def threshold_near_a_figure(tally, kind):
        figures = astuple(tally.score(kind))[:3] if tally.judgements else [0, 1]
        return min(max(data.draw(st.sampled_from(figures)) + offset, 0), 1)

    everyday, near = drawn_tally(), drawn_tally()
    thresholds = map(threshold_near_a_figure, (everyday, near), ("everyday", "boundary"))
    calibration = Calibration((FakeBackend().identity,), (), "", *thresholds, overridden=False)
    measurement = summarise(everyday, near, calibration)
    stored = stored_measurement(measurement, ())
    stored_json.write(LOCK, 1, {"text": "", **stored})
    assert (
        read_measurement(json.loads(LOCK.read_text()), calibration, "reply").status
        == measurement.status
    )


@pytest.fixture
def released_markdown():
    """Three of its five rules are read differently since the release that locked it."""
    shutil.copytree(RELEASED / "v1-markdown", ".", dirs_exist_ok=True)
    return Path("constitution.md")


def test_a_rule_that_is_only_read_differently_keeps_its_entries(released_markdown, run):
    result = run("check", "--locked", "--format", "json")
    report = json.loads(result.stdout)
    locked = json.loads(LOCK.read_text())["files"][released_markdown.name]
    assert result.exit_code == 0
    assert [rule["status"] for rule in report["rules"]] == [entry["status"] for entry in locked]
    assert report["rules"][-1]["text"] == "When a book is late: Hum properly."
    assert {finding["code"] for finding in report["findings"]} == {"stale-lock"}
    assert {finding["line"] for finding in report["findings"]} == {5, 6, 15}


@pytest.mark.parametrize(
    ("old", "new"),
    [("Do not discuss:", "Discuss:"), ("Never mention", "Mention"), ("- Hum", "Never:\n- Hum")],
)
def test_an_edit_is_not_taken_for_another_way_of_reading(released_markdown, run, old, new):
    released_markdown.write_text(released_markdown.read_text().replace(old, new))
    assert "warning[unmeasured]" in run("check", "--locked").stdout


def test_lock_and_baseline_move_such_rules_on(released_markdown, backend, run):
    assert run("lock", "--remeasure").exit_code == 0
    assert run("baseline").exit_code == 0
    assert "stale-lock" not in run("check", "--locked").stdout
    page = released_markdown.read_text()
    released_markdown.write_text(page.replace("## Rules", "## When a child asks"))
    assert "warning[unmeasured]" in run("check", "--locked").stdout
