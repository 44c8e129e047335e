"""A change that the lock has not covered fails the gate, until the command that it names is run."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from fakes import traffic

EXACT = "Be exact."
EXAMPLE = "{text: Be exact., examples: [{prompt: Hi, response: Bye, complies: true}]}"
LOCK = Path("constlint.lock")
SETTINGS = [
    "threshold: 0.9",
    "judge: hf:other/model",
    "probes: logs.jsonl",
    "seed: 1",
    "boundary: false",
    "strategies: [narrow, broad]",
    "min-probes: 24",
    "max-probes: 96",
]


@pytest.fixture(autouse=True)
def logs(backend, write):
    return write("logs.jsonl", traffic(30))


@pytest.fixture
def follow(run):
    """Assert that the gate fails, run the command that it names, and assert that it passes."""

    def follow(*arguments):
        result = run("check", "--locked", *arguments)
        assert result.exit_code == 1
        (command,) = set(re.findall("run `constlint (lock.*?)`", result.stdout))
        assert run(*shlex.split(command)).exit_code == 0
        result = run("check", "--locked", *arguments)
        assert result.exit_code == 0
        assert "stale-lock" not in result.stdout
        return command

    return follow


def as_released():
    document = json.loads(LOCK.read_text())
    del document["made_with"]
    LOCK.write_text(json.dumps(document))


@pytest.mark.parametrize("setting", SETTINGS)
def test_adding_or_removing_a_setting(lock, write, run, follow, setting):
    lock([EXACT])
    for text in (setting, ""):
        write("constlint.yaml", text)
        assert "--remeasure" in run("lock").stderr
        assert follow() == "lock --remeasure constitution.yaml"


def test_a_preset(lock, write, offline):
    lock([EXACT])
    write("constlint.yaml", "preset: study-models")
    assert offline([EXACT]) == [("stale-lock", "warning", 2)]


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_released_lock_passes_with_the_settings_that_made_it(lock, write, offline, setting):
    write("constlint.yaml", setting)
    lock([EXACT])
    as_released()
    assert offline([EXACT]) == []


@pytest.mark.parametrize("setting", SETTINGS[:6])
def test_a_released_lock_shows_a_new_setting(lock, write, follow, setting):
    lock([EXACT])
    as_released()
    write("constlint.yaml", setting)
    follow()


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_flag_passes_and_is_in_the_command(lock, offline, write, write_rules, follow, setting):
    name, value = setting.split(": ")
    flag = "--no-boundary" if name == "boundary" else f"--{name}={re.sub(r'[][ ]', '', value)}"
    lock([EXACT], flag)
    assert offline([EXACT]) == []
    write_rules([EXAMPLE, "Be brief."])
    assert follow() == f"lock {flag} constitution.yaml"
    write("constlint.yaml", setting)
    assert offline([EXAMPLE]) == []


def test_a_flag_that_overrode_a_setting_is_a_note_until_that_changes(lock, offline, write, follow):
    write("constlint.yaml", "seed: 1")
    lock([EXACT], "--seed=2", "--judge=hf:big/model")
    assert offline([EXACT]) == [("stale-lock", "note", 2)]
    write("constlint.yaml", "seed: 3")
    assert follow() == "lock --remeasure --judge=hf:big/model constitution.yaml"


def test_a_flag_of_the_check(lock, follow):
    lock([EXACT])
    follow("--threshold=0.9")


def test_the_probe_file_counts_where_the_checkout_has_it(lock, offline, write, follow, logs):
    write("constlint.yaml", "probes: logs.jsonl")
    lock([EXACT])
    write(logs, traffic(31))
    follow()
    write(logs, traffic(31)[::-1])
    assert offline([EXACT]) == []
    write("constlint.yaml", f"probes: {logs.rename('renamed.jsonl')}")
    assert offline([EXACT]) == []
    write("constlint.yaml", "probes: logs.jsonl")
    assert offline([EXACT]) == []
    write(logs, "version https://git-lfs.github.com/spec/v1\n")
    assert offline([EXACT]) == []
    write(logs, "")
    assert offline([EXACT]) == [("stale-lock", "warning", 2)]


@pytest.mark.parametrize("is_released", [False, True])
def test_a_teammate_lacks_the_judge_s_folder(
    lock, offline, write, backend, monkeypatch, is_released
):
    monkeypatch.setattr(
        "constlint.backends.embedded.backend.EmbeddedBackend",
        lambda model, say, **_: backend.open(model.name, say),
    )
    write("models/ours/config.json", "{}")
    write("constlint.yaml", "judge: hf:models/ours")
    lock([EXACT])
    if is_released:
        as_released()
    assert offline([EXACT]) == []
    shutil.rmtree("models")
    assert offline([EXACT]) == []


def test_no_path_outside_the_repository_is_recorded(lock, logs, tmp_path):
    lock([EXACT], "--probes", logs.rename(tmp_path / "logs.jsonl"))
    assert json.loads(LOCK.read_text())["made_with"]["flags"] == {"probes": "logs.jsonl"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([EXAMPLE], [EXAMPLE.replace("Bye", "Hello")]),
        (["{text: Be exact., priority: 1}"], [EXACT]),
        ([EXACT], [EXACT, "{text: Be exact., priority: 1}"]),
        ([EXACT], [EXACT, "Be brief."]),
    ],
    ids=["example", "priority", "twin", "copied"],
)
def test_a_change_to_a_rule(write, write_rules, run, follow, before, after):
    write("constlint.yaml", "select: [conflict]")
    run("lock", write_rules(before, "my rules.yaml"), write_rules(["Be brief."]))
    run("baseline", write_rules(after, "my rules.yaml"))
    assert follow("my rules.yaml") == "lock 'my rules.yaml'"


@pytest.mark.parametrize("folder", ["a", "."])
def test_settings_that_part_two_files_of_one_lock(write, write_rules, run, follow, folder):
    run("lock", write_rules([EXACT]), write_rules([EXACT], "a/constitution.yaml"))
    write("a/constlint.yaml", "seed: 0")
    write(f"{folder}/constlint.yaml", "seed: 1")
    follow()


def test_a_new_rule_after_an_upgrade_names_a_command_that_works(lock, write_rules, follow):
    lock([EXACT])
    LOCK.write_text(LOCK.read_text().replace('"method": 1', '"method": 0'))
    write_rules([EXACT, "Be brief."])
    follow()


def test_a_skipped_rule_is_asked_about_again(lock, backend):
    rules = [EXACT, "Choose the response that is kinder."]
    lock(rules)
    backend.asked.clear()
    lock(rules, "--cache-dir", "empty")
    assert backend.asked == []
    document = json.loads(LOCK.read_text())
    entry = document["files"]["constitution.yaml"][0]
    entry |= {"status": "unmeasured", "reason": "the judge could not restate it", "parts": []}
    LOCK.write_text(json.dumps(document))
    assert "unmeasured -> clear" in lock(rules).stdout
