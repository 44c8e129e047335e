"""The `actionlint` fixture. A test file gets it with `pytest_plugins = ["workflows"]`."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ACTION = Path(__file__).parent.parent / "action.yml"


@pytest.fixture
def actionlint(tmp_path):
    """Takes a workflow's text, and returns actionlint's complaints: "" if there are none."""
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH")
    project = tmp_path / "actionlint"
    workflows = project / ".github" / "workflows"
    workflows.mkdir(parents=True)
    (project / ".git").mkdir()
    shutil.copy(ACTION, project)

    def lint(workflow):
        (workflows / "as-written.yml").write_text(workflow)
        # actionlint knows an action's inputs only if it can read the action.
        (workflows / "local.yml").write_text(re.sub(r"\S+/constlint@\S+", "./", workflow))
        done = subprocess.run(["actionlint"], cwd=project, capture_output=True, text=True)
        complaints = done.stdout + done.stderr
        assert bool(complaints) == bool(done.returncode), complaints
        return complaints

    return lint
