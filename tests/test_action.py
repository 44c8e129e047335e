"""action.yml, with its steps run as GitHub's runner would run them."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from runner import ACTION, HOSTILE, HOSTILE_NAME, ROOT, TERMINAL_ESCAPE, Job, commands

pytest_plugins = ["workflows"]

STEPS = ACTION["runs"]["steps"]
CRISP, LOOSE = "rules: [Never mention a lottery.]", "rules: [Minimize risks.]"
UPLOAD = {"upload-sarif": "true"}
WORKFLOW = """\
on: pull_request
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: ./
        with: {paths: a.yaml, judge: "hf:a/b", locked: "true", upload-sarif: "true"}
"""
WITH_A_FAKE_JUDGE = f"""
import sys
sys.path.insert(0, {str(ROOT / "tests")!r})
from fakes import FakeBackend
from constlint.backends.embedded import backend as embedded
from constlint.cli import main
backend = FakeBackend()
embedded.EmbeddedBackend = backend.open
try:
    main.main(sys.argv[sys.argv.index("check"):])
finally:
    print("asked", len(backend.asked), file=open("asked", "a"))
"""


@pytest.fixture
def job(tmp_path):
    temp = tmp_path / "runner temp"
    temp.mkdir()
    return lambda python=sys.executable, **environment: Job(
        temp, {"steps.install.outputs.python": str(python)}, environment
    )


@pytest.fixture
def action(job):
    """All that follows the install, with the constlint that is under test."""
    return lambda **inputs: job().run(STEPS[1:], inputs)


@pytest.fixture
def script(tmp_path):
    def script(name, body):
        path = tmp_path / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return script


@pytest.fixture
def instead_of_constlint(script):
    return lambda body: script("python", f'[ "$2" = -c ] && exec "{sys.executable}" "$@"\n{body}')


def only_error(job):
    (error,) = commands(job.log)
    assert (error.name, job.uploads) == ("error", [])
    return error.message


def test_it_installs_itself_and_imports_nothing_from_the_workspace(job, write, repository):
    trap = f"open({str(repository / 'hacked')!r}, 'w'); raise SystemExit(9)"
    for module in ("pip", "venv", "sitecustomize", "hatchling", "secrets", "yaml", "click"):
        write(f"{module}.py", trap)
    write("constlint/__init__.py", trap)
    write("constitution.yaml", LOOSE)
    before = set(repository.rglob("*"))
    done = job(PYTHONPATH=f".:{repository}").run(STEPS, UPLOAD)
    assert (done.status, [each.name for each in commands(done.log)]) == (1, ["warning"]), done.log
    assert (len(done.uploads), set(repository.rglob("*"))) == (1, before)
    environment = Path(done.context["steps.install.outputs.python"]).parent.parent
    assert environment.is_relative_to(done.temp)
    (origin,) = environment.glob("lib/*/site-packages/constlint-*/direct_url.json")
    assert json.loads(origin.read_text())["url"] == ROOT.as_uri()
    assert not list(environment.glob("lib/*/site-packages/torch"))


@pytest.mark.parametrize(("judge", "extra"), [("hf:a/b", "local"), ("anthropic:m", "anthropic")])
def test_a_judge_brings_its_extra_and_a_failed_install_is_an_error(job, script, judge, extra):
    python = script(
        "python3",
        """case "$3" in
            venv) mkdir -p venv/bin; cp "$0" venv/bin/python;;
            pip) echo "$*"; exit 1;;
        esac""",
    )
    done = job(PATH=f"{python.parent}:{os.environ['PATH']}").run(STEPS, {"judge": judge})
    assert f" {ROOT}[{extra}]\n" in done.log
    assert (done.status, "could not be installed" in only_error(done)) == (2, True)


def test_an_old_python_is_named_as_the_cause(job, script):
    for name in ("python3", "python3.11", "python3.12", "python3.13", "python3.14"):
        python = script(name, "exit 1")
    done = job(PATH=f"{python.parent}:{os.environ['PATH']}").run(STEPS, {})
    assert (done.status, "Python 3.11 or later" in only_error(done)) == (2, True)


def test_a_crisp_constitution_passes(action, write):
    write("a/constitution.yaml", CRISP)
    done = action()
    assert (done.status, commands(done.log), done.uploads) == (0, [], [])
    assert "The panel did not run" in done.summary
    assert "The panel did not run" in done.log


def test_a_pass_is_uploaded_too_so_that_old_alerts_close(action, write):
    write("constitution.yaml", CRISP)
    (log,) = action(**UPLOAD).uploads
    assert json.loads(log)["runs"][0]["results"] == []


def test_a_finding_is_annotated_summarised_and_uploaded_before_the_action_fails(action, write):
    write("constitution.yaml", LOOSE)
    done = action(**UPLOAD)
    (annotation,) = commands(done.log)
    assert (done.status, annotation.properties["file"]) == (1, "constitution.yaml")
    assert "Minimize risks." in done.summary
    assert json.loads(done.uploads[0])["runs"][0]["results"][0]["ruleId"] == "open-goal"


def test_paths_are_one_a_line_and_never_shell_or_options(action, write, repository):
    names = ["a b.yaml", "--judge=x.yaml", "$(touch hacked)`touch hacked`;'\"\\.yaml", "*.yaml"]
    for name in [*names, "constitution.yaml"]:
        write(name, LOOSE)
    done = action(paths="\n" + "\r\n  ".join(names) + "\n\n")
    assert [each.properties["file"] for each in commands(done.log)] == names
    assert not (repository / "hacked").exists()


def test_hostile_names_and_text_do_nothing(action, write, repository):
    rule = {"id": "::error::x ##[error]y", "text": f"{HOSTILE}. Minimize risks."}
    write(f"{HOSTILE_NAME}/constitution.yaml", json.dumps({"rules": [rule]}))
    done = action(**UPLOAD)
    assert (done.status, len(done.uploads)) == (1, 1), done.log
    assert {each.properties["title"].split()[0] for each in commands(done.log)} == {"constlint"}
    assert not TERMINAL_ESCAPE.search(done.log + done.summary)
    assert not (repository / "hacked").exists()


def test_an_error_is_annotated_and_nothing_is_uploaded(action, write):
    write(f"{HOSTILE_NAME}/constitution.yaml", "rules: [")
    done = action(**UPLOAD)
    assert (done.status, "::a,b=c %0A" in only_error(done)) == (2, True)
    assert re.fullmatch(r"## constlint\n\n.* not be done\.\n\n    Exit code 2\..*\n", done.summary)
    assert not TERMINAL_ESCAPE.search(done.log + done.summary)


def test_a_bad_file_does_not_hide_the_others(action, write):
    write("a/constitution.yaml", LOOSE)
    write("b/constitution.yaml", "rules:\n  - [")
    done = action(**UPLOAD)
    annotated = [(note.name, note.properties.get("file")) for note in commands(done.log)]
    assert annotated[1:] == [("error", "b/constitution.yaml"), ("warning", "a/constitution.yaml")]
    assert "Minimize risks." in done.summary
    assert "Part of the check could not be done" in done.summary
    assert (done.status, done.uploads) == (2, [])


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"paths": "missing.yaml"}, "missing.yaml"),
        ({"judge": "$(touch hacked)\n::warning::x"}, "is not a judge"),
        ({"locked": "yes"}, "true or false"),
        ({"review": "yes"}, "true or false"),
        ({"upload-sarif": "true\n::warning::x"}, "true or false"),
    ],
)
def test_a_bad_input_is_an_error(action, write, repository, inputs, cause):
    write("constitution.yaml", CRISP)
    done = action(**inputs)
    assert (done.status, cause in only_error(done)) == (2, True)
    assert not (repository / "hacked").exists()


@pytest.mark.parametrize(("crash", "status"), [(1, 2), (137, 137)])
def test_a_crash_is_no_finding_and_its_output_is_no_command(
    job, instead_of_constlint, crash, status
):
    python = instead_of_constlint(f"printf '::warning::x\\na ##[error]b' >&2; exit {crash}")
    done = job(python).run(STEPS[1:], UPLOAD)
    assert (done.status, only_error(done)) == (status, f"Exit code {status}. a ##[error]b")


def test_a_judge_runs_the_panel_once(job, instead_of_constlint, write, repository):
    write("constitution.yaml", "rules: [Be vague.]")
    program = write("fake.py", WITH_A_FAKE_JUDGE)
    python = instead_of_constlint(f'exec "{sys.executable}" {program} "$@"')
    done = job(python).run(STEPS[1:], {"judge": "hf:a/b", **UPLOAD})
    assert (done.status, "Warning: ambiguous" in done.summary) == (1, True), done.log
    assert "constlint ambiguous" in [each.properties["title"] for each in commands(done.log)]
    first, *later = (repository / "asked").read_text().splitlines()
    assert (first != "asked 0", later) == (True, ["asked 0"] * 2)


@pytest.mark.parametrize(
    ("inputs", "flags"),
    [
        ({}, "--offline"),
        ({"locked": "true"}, "--offline --locked"),
        ({"judge": "hf:a/b"}, "--judge=hf:a/b"),
    ],
)
def test_inputs_become_flags(job, instead_of_constlint, inputs, flags):
    done = job(instead_of_constlint('echo "$*"')).run(STEPS[1:], inputs)
    assert done.log.endswith(f"check --format github {flags} --\n")


def test_no_expression_is_pasted_into_a_script():
    assert not any("${{" in step.get("run", "") for step in STEPS)


def test_actionlint_passes_a_workflow_that_uses_the_action(actionlint):
    assert actionlint(WORKFLOW) == ""
    misspelt = WORKFLOW.replace("./", "OWNER/constlint@REV").replace("locked", "lockde")
    assert "lockde" in actionlint(misspelt)


def test_actionlint_passes_the_examples_in_the_docs(actionlint):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "github.md").read_text(), re.S)
    assert examples
    assert [actionlint(each) for each in examples] == [""] * len(examples)


def test_locked_fails_where_there_is_no_lock(action, write):
    write("constitution.yaml", CRISP)
    assert "there is no lock" in only_error(action(locked="true"))
