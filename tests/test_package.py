import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from jsonschema import Draft202012Validator

from constlint.constitution.validation import schema
from constlint.panel.strategies import STRATEGIES
from constlint.project.files import read_constitution

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_its_data_and_needs_no_torch(tmp_path):
    (built,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(built) as wheel:
        names = set(wheel.namelist())
        metadata = wheel.read(next(name for name in names if name.endswith("METADATA"))).decode()
    data = [f"schemas/{name}.schema.json" for name in ("constitution", "settings", "output")]
    data += [
        "subjects/reply.jsonl",
        "backends/embedded/tuned/judging/training.json",
        "panel/exam.jsonl",
        "backends/default_judge.json",
    ]
    data += ["backends/remote/fingerprint.json", "report/page.html", "py.typed"]
    assert {f"constlint/{name}" for name in data} <= names
    requirements = [line for line in metadata.splitlines() if line.startswith("Requires-Dist")]
    assert all("extra ==" in line for line in requirements if "torch" in line)


@pytest.mark.parametrize("arguments", [["--help"], ["check", "--offline", "c.yaml"]])
def test_the_command_line_starts_without_heavy_libraries(write, arguments):
    write("c.yaml", "definitions: {a: b}\nrules: [Be kind., {id: a, text: Be brief.}]")
    command = [sys.executable, "-X", "importtime", "-m", "constlint", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True).stderr.split()
    assert {"click", "torch", "numpy", "jsonschema"} & set(imports) == {"click"}


def test_benchmarks_and_scripts_do_not_import_the_command_line():
    """import-linter holds the package's own folders to their order."""
    files = [*ROOT.glob("benchmarks/*.py"), *ROOT.glob("scripts/*.py")]
    assert files
    assert [file.name for file in files if "constlint.cli" in file.read_text("utf-8")] == []


@pytest.mark.parametrize("name", ["constitution", "settings", "output"])
def test_the_schemas_are_valid(name):
    assert Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema(name))


def test_the_schemas_list_the_twelve_strategies():
    pinned = schema("constitution")["$defs"]["rule"]["properties"]["strategy"]["enum"]
    panel = schema("settings")["properties"]["strategies"]["items"]["enum"]
    assert pinned[:-1] == panel == list(STRATEGIES)
    assert len(STRATEGIES) == 12


def test_the_example_reads_whole():
    constitution = read_constitution(ROOT / "examples" / "constitution.yaml")
    assert (len(constitution.rules), constitution.passed_over) == (3, ())
