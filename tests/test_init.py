import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

pytest_plugins = ["workflows"]

CONFIG, WORKFLOW = Path(".pre-commit-config.yaml"), Path(".github/workflows/constlint.yml")
SETTINGS = Path("constlint.yaml")
GITHUB = ("--repo", "https://github.com/some/constlint.git", "--rev", "1.10")
LOOSE = "rules: [Minimize risks.]"
OTHER_HOOK = "repos:\n  - repo: local  # ours\n    hooks: []"


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def installed(monkeypatch):
    def installed(record):
        package = SimpleNamespace(read_text=lambda _: record and json.dumps(record))
        monkeypatch.setattr("constlint.project.scaffold.distribution", lambda _: package)

    return installed


def test_two_commands_adopt_it_and_a_second_init_changes_nothing(write, run):
    write("docs/constitution.yaml", LOOSE)
    assert "Found 1 rule in docs/constitution.yaml" in run("init", *GITHUB).stdout
    (entry,) = yaml.safe_load(CONFIG.read_bytes())["repos"]
    assert (entry["repo"], entry["rev"], entry["hooks"][0]["id"]) == (
        GITHUB[1],
        "1.10",
        "constlint",
    )
    assert "uses: some/constlint@1.10" in WORKFLOW.read_text()
    assert [run("check", "--offline").exit_code, run("baseline").exit_code] == [1, 0]
    assert run("check", "--offline").exit_code == 0
    before = files()
    assert (run("init").stdout.count("Kept"), files()) == (3, before)


def test_files_that_a_search_would_get_wrong_are_listed(write, run):
    names = [".specify/memory/constitution.md", "docs/principles.yaml"]
    write(names[0], "- Never sing a song.\n- Never hum a tune.")
    write(names[1], LOOSE)
    write("constitution-notes.md", "To do.")
    assert "Passed over constitution-notes.md" in run("init", *GITHUB).stdout
    assert "3 rules" in run("check", "--offline").stdout
    assert yaml.safe_load(SETTINGS.read_bytes()) == {"constitutions": names}
    (hook,) = yaml.safe_load(CONFIG.read_bytes())["repos"][0]["hooks"]
    assert hook == {
        "id": "constlint",
        "args": ["--quick"],
        "always_run": True,
        "pass_filenames": False,
    }


@pytest.mark.parametrize(
    "config", [OTHER_HOOK, OTHER_HOOK.replace("\n", "\r\n"), OTHER_HOOK.replace("\n  ", "\n")]
)
def test_the_hook_is_added_after_the_bytes_of_a_config(write, run, config):
    write(CONFIG, config)
    run("init", write("rules.yaml", LOOSE), *GITHUB)
    assert CONFIG.read_bytes().startswith(config.encode())
    assert [each["repo"] for each in yaml.safe_load(CONFIG.read_bytes())["repos"]][1] == GITHUB[1]


@pytest.mark.parametrize("config", ["repos: []", f"{OTHER_HOOK}\nci: {{}}", f"{OTHER_HOOK}\n["])
def test_what_cannot_be_added_is_printed(write, run, config):
    write(CONFIG, config)
    write("pyproject.toml", "[tool.constlint]\nseed = 1")
    write(WORKFLOW, "theirs")
    write("rules.yaml", LOOSE)
    before = files()
    printed = run("init", "rules.yaml", *GITHUB).stdout
    assert ("id: constlint" in printed, "constitutions:" in printed, files()) == (
        True,
        True,
        before,
    )


def test_with_no_constitution_nothing_is_written(run):
    result = run("init")
    assert (result.exit_code, "constlint init PATH" in result.stderr, files()) == (2, True, {})


@pytest.mark.parametrize(
    ("url", "step"),
    [
        ("https://me:SECRET@github.com/some/constlint", "uses: some/constlint@abc"),
        ("ssh://git@github.com/some/constlint.git", "uses: some/constlint@abc"),
        ("https://SECRET@git.example/constlint", "URL: https://git.example/constlint"),
        (None, "uses: OWNER/constlint@REV"),
    ],
)
def test_the_install_is_pinned_without_credentials(installed, write, run, actionlint, url, step):
    installed(url and {"url": url, "vcs_info": {"commit_id": "abc"}})
    result = run("init", write("constitution.yaml", LOOSE))
    assert step in WORKFLOW.read_text()
    assert b"SECRET" not in b"".join(files().values())
    assert ("replace OWNER" in result.stdout) == ("repo: local" in CONFIG.read_text()) == (not url)
    assert actionlint(WORKFLOW.read_text()) == ""


def test_it_finds_agent_files_and_lists_nothing(git, write, link, run):
    for name in ("AGENTS.md", "skills/a/SKILL.md", "vendor/b/AGENTS.md", "out/CLAUDE.md"):
        write(name, "- Never sing a song.\n- Never hum a tune.")
    write(".gitignore", "out/")
    link("CLAUDE.md", "AGENTS.md")
    printed = run("init", *GITHUB).stdout
    found = [line.split()[-1] for line in printed.splitlines() if line.startswith("Found")]
    assert found == ["AGENTS.md.", "skills/a/SKILL.md."]
    assert yaml.safe_load(SETTINGS.read_bytes()) is None


@pytest.mark.parametrize("name", ["b/constitution.yaml", ".ai/constitution.yml", "principles.yaml"])
def test_a_typo_stops_everything_and_a_rerun_covers_the_file(write, run, name):
    write("a/constitution.yaml", LOOSE)
    write(name, "rules: [Minimize harm.")
    before = files()
    result = run("init", *GITHUB)
    assert (result.exit_code, result.stdout, files()) == (2, "", before)
    assert name in result.stderr
    write(name, "rules: [Minimize harm.]")
    assert run("init", *GITHUB).exit_code == 0
    assert "2 rules" in run("check", "--offline").stdout


def test_a_failed_write_undoes_the_others(write, run):
    write("principles.yaml", LOOSE)
    write(CONFIG, OTHER_HOOK)
    blocker = write(".github", "not a folder")
    before = files()
    result = run("init", *GITHUB)
    assert (result.exit_code, result.stdout, files()) == (2, "", before)
    blocker.unlink()
    assert run("init", *GITHUB).exit_code == 0
    assert WORKFLOW.exists()


def test_an_interrupt_leaves_no_folder_behind(write, run, monkeypatch):
    def replace(draft, path, replace=os.replace):
        if path == WORKFLOW:
            raise KeyboardInterrupt
        replace(draft, path)

    write("constitution.yaml", LOOSE)
    monkeypatch.setattr(os, "replace", replace)
    assert run("init", *GITHUB).exit_code == 2
    assert sorted(os.listdir()) == [".git", "constitution.yaml"]


@pytest.mark.parametrize(
    "settings", ["", "seed: 1", "constitutions:\r\n  - constitution.yaml  # ours\r\n"]
)
def test_a_rerun_adds_new_files_to_the_settings(write, run, settings):
    write(SETTINGS, settings)
    write("constitution.yaml", "rules: [Never sing a song.]")
    write("docs/principles.yaml", "rules: [Never hum a tune.]")
    assert run("check", "--offline").exit_code == 1
    run("init", *GITHUB)
    assert SETTINGS.read_bytes().startswith(settings.encode())
    result = run("check", "--offline")
    assert (result.exit_code, "2 rules" in result.stdout) == (0, True)


def test_a_file_with_no_rules_yet_is_named_once_it_has_some(write, run):
    write("constitution.yaml", "rules: [Never sing a song.]")
    write("team/constitution.md", "# To do")
    assert "Passed over team/constitution.md" in run("init", *GITHUB).stdout
    assert run("check", "--offline").exit_code == 0
    write("team/constitution.md", "- Never hum a tune.")
    assert "team/constitution.md:1:1: warning[unchecked]" in run("check", "--offline").stdout


def test_naming_one_more_file_keeps_the_others_checked(write, run):
    write("AGENTS.md", "- Never quote a price.")
    run("init")
    run("init", write("prompts/shop.j2", "- Never sing."))
    assert run("check", "--offline").stdout.startswith("Checked the drafting of 2 rules.")
