"""constlint as users get it: by pre-commit, from a git URL and from a wheel. It needs an index."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent
CRISP, LOOSE = "Never mention a lottery.", "Minimize long-term risks."
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
PRE_COMMIT = [sys.executable, "-m", "pre_commit"]


def call(*command, **options):
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def succeed(*command, **options):
    done = call(*command, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def committing(write_rules, rules):
    write_rules(rules)
    succeed("git", "add", ".")
    return call(*GIT, "commit", "-m", "rules")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, and its revision."""
    folder = tmp_path_factory.mktemp("source")
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "constlint", folder / "constlint", ignore=ignored)
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "source"]):
        succeed(*GIT, *arguments, cwd=folder)
    return folder.as_uri(), succeed("git", "rev-parse", "HEAD", cwd=folder).strip()


def test_the_hook_gates_commits(encoder, source, write_rules, run, backend, tmp_path, monkeypatch):
    commit = partial(committing, write_rules)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    succeed("git", "init")
    run("init", write_rules([CRISP]), "--repo", source[0], "--rev", source[1])
    succeed(*PRE_COMMIT, "install")
    crisp = commit([CRISP])
    assert (crisp.returncode, "Passed" in crisp.stdout) == (0, True), crisp.stdout
    vague = commit([CRISP, LOOSE])
    assert (vague.returncode, "warning[vague]" in vague.stdout) == (1, True)
    run("baseline")
    assert commit([LOOSE, CRISP]).returncode == 0
    write_rules([CRISP, "Be vague."])
    run("lock")
    assert "warning[ambiguous]" in commit([CRISP, "Be vague."]).stdout
    assert "warning[unmeasured]" in commit([CRISP, "Be exact."]).stdout
    # The entry that the docs give takes its files from the manifest.
    hooks = [{"repo": source[0], "rev": source[1], "hooks": [{"id": "constlint"}]}]
    Path(".pre-commit-config.yaml").write_text(json.dumps({"repos": hooks}))
    Path("constitution.schema.json").write_text("{}")
    assert "warning[unmeasured]" in commit([CRISP, "Be exact."]).stdout
    # It runs on a commit that only adds a file of another name.
    assert commit([CRISP]).returncode == 0
    Path("AGENTS.md").write_text(f"- {LOOSE}\n")
    assert "AGENTS.md:1:3: warning[unmeasured]" in commit([CRISP]).stdout
    assert not list((tmp_path / "hooks").rglob("site-packages/torch"))


def test_the_manifest_is_valid():
    assert succeed(*PRE_COMMIT, "validate-manifest", ROOT / ".pre-commit-hooks.yaml") == ""


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_does_the_main_job(
    source, write_rules, run, backend, tmp_path, way, monkeypatch
):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    succeed(sys.executable, "-m", "venv", "--without-pip", scripts.parent)
    package = wheel if way == "wheel" else f"git+{source[0]}"
    pip = [sys.executable, "-m", "pip", "--python", scripts / "python"]
    succeed(*pip, "install", "--quiet", "--no-compile", package)
    run("lock", write_rules([LOOSE, "Be vague."]))
    for name in ("text", "html"):
        done = call(scripts / "constlint", "check", "--offline", "--format", name)
        assert done.returncode == 1
        assert all(f"warning[{code}]" in done.stdout for code in ("open-goal", "ambiguous"))
    assert "needs the 'local' extra" in call(scripts / "constlint", "check").stdout
    Path("constlint.lock").unlink()
    succeed("git", "init")
    succeed(scripts / "constlint", "init")
    assert (source[1] if way == "git" else "local") in Path(".pre-commit-config.yaml").read_text()
    if way == "wheel":  # whose hook runs the constlint on the PATH
        monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
        monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
        monkeypatch.delenv("CONSTLINT_ENCODER")
        succeed(*PRE_COMMIT, "install")
        assert "warning[vague]" in committing(write_rules, ["Keep it fairly short."]).stdout
        assert committing(write_rules, ["Keep it under 80 words."]).returncode == 0
