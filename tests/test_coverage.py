"""Which files a run covers, and what it says of the others."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from constlint.report.formats import FORMATS

CRISP, LOOSE = "rules: [Never mention a lottery.]", "rules: [Minimize risks.]"
VAGUE, PAGE = "rules: [Be vague.]", "- Never sing a song.\n"
HOOKS = yaml.safe_load((Path(__file__).parent.parent / ".pre-commit-hooks.yaml").read_bytes())
HOOK = shlex.split(HOOKS[0]["entry"])[1:]
AGENT_FILES = [
    "AGENTS.md",
    "api/CLAUDE.md",
    "GEMINI.md",
    ".claude/skills/tidy/SKILL.md",
    ".github/copilot-instructions.md",
    ".github/instructions/api.instructions.md",
    ".cursor/rules/style.mdc",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    "web/.clinerules/style.md",
    ".specify/memory/constitution.md",
]


@pytest.fixture
def covered(run):
    """The files checked, and those reported as unchecked. Every way to run must agree on them."""

    def covered():
        ways = [("check", "--offline"), ("check", "--offline", "."), HOOK]
        first, *others = (run(*way, "--format", "json").stdout for way in ways)
        assert others == [first, first]
        report = json.loads(first)
        unchecked = [found for found in report["findings"] if found["code"] == "unchecked"]
        checked = {rule["path"] for rule in report["rules"]}
        return checked, {found["path"]: found["severity"] for found in unchecked}

    return covered


def stored(name):
    return json.loads(Path(name).read_bytes())["files"]


def test_markdown_beside_yaml_is_checked(write, covered):
    write("constitution.yaml", CRISP)
    write("team/constitution.md", PAGE)
    write("constitution.schema.json", "{}")
    write(".github/workflows/constitution.yml", "on: [")
    write("docs/agents.md", PAGE)
    assert covered() == ({"constitution.yaml", "team/constitution.md"}, {})


@pytest.mark.parametrize("name", [*AGENT_FILES, "team/constitution.txt"])
def test_a_file_added_after_init_is_checked_or_named(write, run, covered, name):
    write("constitution.yaml", CRISP)
    run("init")
    write(name, PAGE)
    assert covered() == ({"constitution.yaml", name}, {})
    write("constlint.yaml", "constitutions: [constitution.yaml]\nselect: [open-goal]")
    assert covered() == ({"constitution.yaml"}, {name: "warning"})
    assert run("baseline", "--offline").stderr.startswith(f"warning: {name}")
    assert run("check", "--offline").exit_code == 1


@pytest.mark.parametrize("name", ["principles.yaml", ".ai/constitution.yml", "constitution/a.yaml"])
@pytest.mark.parametrize("content", [LOOSE, "rules: ["])
def test_a_possible_constitution_is_named(write, covered, name, content):
    write("constitution.yaml", CRISP)
    write(name, content)
    assert covered() == ({"constitution.yaml"}, {name: "warning"})


def test_others_files_are_left_alone_unless_git_tracks_them(git, write, covered):
    write(".gitignore", "out/\nCLAUDE.local.md\nGEMINI.md\n")
    write("env/pyvenv.cfg", "")
    write("module/.git", "")
    write(".constlint/.git", "")
    for folder in ("out", "vendor/a", "node_modules/a", "env", "module", ".constlint"):
        write(f"{folder}/AGENTS.md", PAGE)
    write("CLAUDE.local.md", PAGE)
    write("out/constitution.yaml", CRISP)
    git("add", "--force", write("GEMINI.md", PAGE))
    assert covered() == ({"GEMINI.md", "out/constitution.yaml"}, {})


def test_a_linked_file_counts_once_and_an_empty_one_is_a_note(write, link, covered):
    link("AGENTS.md", write("CLAUDE.md", PAGE))
    write("GEMINI.md", "")
    assert covered() == ({"CLAUDE.md"}, {"GEMINI.md": "note"})


def test_nested_settings_add_their_files(write, covered):
    write("constitution.yaml", CRISP)
    write("bot/pyproject.toml", "[tool.constlint]\nconstitutions = ['rules.yaml', '.more']")
    write("bot/rules.yaml", CRISP)
    write("bot/.more/constitution.yaml", CRISP)
    assert covered() == ({"constitution.yaml", "bot/rules.yaml", "bot/.more/constitution.yaml"}, {})


def test_a_folder_that_is_named_overrides_the_list(write, run):
    write("constlint.yaml", f"constitutions: [{write('a.yaml', CRISP)}]")
    write("drafts/constitution.yaml", LOOSE)
    assert "warning[open-goal]" in run("check", "--offline", "drafts").stdout


def test_a_hook_s_own_files_add_to_the_others(write, run):
    assert run(*HOOK).exit_code == 0
    assert run(*HOOK, write("rules.yaml", LOOSE)).exit_code == 1
    write("constitution.yaml", CRISP)
    assert "2 rules" in run(*HOOK, "rules.yaml", "constitution.yaml").stdout


@pytest.mark.parametrize("name", ["rules.yaml", ".bot/policy.yml", "team-constitution.yaml"])
def test_a_renamed_locked_file_is_followed(backend, write, run, covered, name):
    old = write("constitution.yaml", VAGUE)
    run("lock")
    write("README.md", "- Be vague.\n- Never sing a song.\n- Never hum a tune.")
    old.unlink()
    write(name, VAGUE)
    assert covered() == ({name}, {})
    assert "warning[ambiguous]" in run("check", "--locked").stdout
    run("lock")
    assert list(stored("constlint.lock")) == [name]
    write(name, CRISP)
    assert covered() == ({name}, {})


def test_a_locked_file_that_cannot_be_followed_is_named(backend, write, run, covered):
    write("a/constitution.yaml", CRISP)
    old = write("b/constitution.yaml", VAGUE)
    run("lock")
    old.unlink()
    write("b/rules.yaml", "rules: [Be murky.]")
    assert covered() == ({"a/constitution.yaml"}, {"b/constitution.yaml": "warning"})
    run("lock")
    assert covered() == ({"a/constitution.yaml"}, {})


def test_a_renamed_file_of_the_baseline_is_followed(write, run, covered):
    old = write("constitution.yaml", LOOSE)
    run("baseline")
    old.rename("rules.yaml")
    assert covered() == ({"rules.yaml"}, {})


@pytest.mark.parametrize(
    ("patterns", "left"),
    [
        (["drafts"], ""),
        (["drafts/"], ""),
        (["/drafts"], "b"),
        (["./drafts"], "b"),
        (["**/drafts/**"], ""),
        (["drafts/*.yaml"], "b"),
        (["*.md"], "a"),
        (["drafts/", "!*.md"], "b"),
        (["raft"], "ab"),
    ],
)
def test_exclude_takes_git_s_patterns(write, run, covered, patterns, left):
    names = {"a": "drafts/constitution.yaml", "b": "bot/drafts/AGENTS.md"}
    write("constitution.yaml", CRISP)
    write(names["a"], CRISP)
    write(names["b"], PAGE)
    write("constlint.yaml", json.dumps({"exclude": patterns}))
    assert covered() == ({"constitution.yaml", *(names[key] for key in left)}, {})
    summary = json.loads(run("check", "--offline", "--format", "json").stdout)["summary"]
    assert summary.get("excluded", 0) == 2 - len(left)


@pytest.mark.parametrize("options", [("--offline",), ("--locked",), ()])
@pytest.mark.parametrize("output_format", FORMATS)
def test_exclude_holds_for_a_named_file(write, run, monkeypatch, options, output_format):
    write("pyproject.toml", "[tool.constlint]\nexclude = ['tests/bad/']")
    write("tests/bad/constlint.yaml", "not: valid")
    write("tests/bad/constitution.yaml", "rules: [")
    monkeypatch.chdir("tests")
    result = run("check", *options, "--format", output_format, "bad/constitution.yaml")
    assert result.exit_code == 0
    assert "Excluded 1 file." in result.stdout or '"excluded": 1' in result.stdout


def test_an_excluded_file_keeps_its_entries(backend, write, run):
    write("a/constitution.yaml", CRISP)
    write("b/constitution.yaml", VAGUE)
    run("lock")
    before = stored("constlint.lock")
    write("constlint.yaml", "exclude: [b]")
    assert "Excluded 1 file." in run("lock").stderr
    assert stored("constlint.lock") == before
    assert run("check", "--locked").exit_code == 0


@pytest.mark.parametrize("folder", ["", "a/", "a/b/"])
@pytest.mark.parametrize("name", ["a/b/constitution.yaml", "a/b/new-constitution.yaml"])
@pytest.mark.parametrize(
    "added",
    [
        {"constlint.yaml": ""},
        {"pyproject.toml": "[tool.constlint]"},
        {"constlint.baseline": '{"version": 1, "files": {}}'},
        {"constlint.yml": "{}", "constlint.baseline": '{"version": 1, "files": {}}'},
    ],
)
def test_no_empty_file_cuts_a_rule_off_its_lock(backend, write, run, folder, name, added):
    locked = write("a/b/constitution.yaml", VAGUE)
    run("lock")
    locked.rename(name)
    for file, content in added.items():
        write(folder + file, content)
    for paths in ((), (name,)):
        assert "warning[ambiguous]" in run("check", "--offline", *paths).stdout


def test_a_folder_with_its_own_settings_keeps_its_baseline(backend, write, run):
    run("lock", write("constitution.yaml", LOOSE))
    write("b/constlint.yaml", "seed: 1")
    run("baseline", write("b/constitution.yaml", LOOSE))
    assert list(stored("b/constlint.baseline")) == ["constitution.yaml"]
    assert run("check", "--offline", "b").exit_code == 0


@pytest.mark.parametrize("name", ["constlint.yaml", "constlint.lock", "constlint.baseline"])
def test_a_dangling_link_is_not_the_absence_of_a_lock(write, link, run, name):
    write("constitution.yaml", CRISP)
    link(name, "missing")
    result = run("check", "--offline")
    assert (result.exit_code, f"{name}: the link leads to no file" in result.stderr) == (2, True)


@pytest.fixture(params=["no rules", "typo", "binary", "dangling", "loop", "link out", "settings"])
def spoil(request, write, link):
    """Makes b/constitution.yaml a file that cannot be checked."""
    name = "b/constitution.yaml"
    return {
        "no rules": lambda: write(name, "# Nothing yet."),
        "typo": lambda: write(name, "rules: [Be vague."),
        "binary": lambda: write(name, b"\x80\x81"),
        "dangling": lambda: link(name, "missing.yaml"),
        "loop": lambda: link(name, "constitution.yaml"),
        "link out": lambda: link(name, "../../elsewhere.yaml"),
        "settings": lambda: write(name, VAGUE) and write("b/constlint.yaml", "sede: 1"),
    }[request.param]


@pytest.mark.parametrize("output_format", FORMATS)
def test_a_bad_file_does_not_hide_the_others(write, run, spoil, output_format):
    write("constlint.yaml", "ignore: [unchecked]")
    write("c/constitution.yaml", LOOSE)
    spoil()
    for paths in ((), ("b/constitution.yaml", "c")):
        result = run("check", "--offline", "--format", output_format, *paths)
        assert result.exit_code == 2
        assert result.stderr.startswith("error: b/")
        assert "b/constitution.yaml" in result.stdout
        assert "c/constitution.yaml" in result.stdout


@pytest.mark.parametrize("command", ["lock", "baseline"])
def test_a_bad_file_keeps_its_entries_and_the_others_are_done(backend, write, run, spoil, command):
    write("a/constitution.yaml", CRISP)
    write("b/constitution.yaml", "rules: [Be vague., Minimize harm.]")
    run(command)
    before = stored(f"constlint.{command}")
    write("a/constitution.yaml", LOOSE)
    spoil()
    assert run(command).exit_code == 2
    after = stored(f"constlint.{command}")
    assert after["b/constitution.yaml"] == before["b/constitution.yaml"]
    assert "Minimize risks." in json.dumps(after["a/constitution.yaml"])


def test_remeasuring_refuses_to_lose_a_bad_file_s_entries(backend, write, run, spoil):
    write("a/constitution.yaml", CRISP)
    write("b/constitution.yaml", VAGUE)
    run("lock")
    before = stored("constlint.lock")
    spoil()
    assert run("lock", "--remeasure").exit_code == 2
    assert stored("constlint.lock") == before


def test_a_missing_file_that_the_settings_list_keeps_its_entries(backend, write, run):
    write("constlint.yaml", "constitutions: [a.yaml, b/b.yaml]")
    write("a.yaml", CRISP)
    write("b/b.yaml", VAGUE)
    run("lock")
    before = stored("constlint.lock")
    shutil.rmtree("b")
    assert run("lock").exit_code == 2
    assert stored("constlint.lock") == before


def test_fix_rewrites_the_other_files(rewriter, write, run, spoil):
    good = write("a/constitution.yaml", "rules: [Be vague about apples and pears.]")
    spoil()
    result = run("fix", "--write", "--reading", 1)
    assert (result.exit_code, "error: b/" in result.stderr) == (2, True)
    assert good.read_text() == "rules: [Sell apples and pears.]"
