"""The formats of `check`. Each module's `render` turns a result into text."""

from importlib import import_module

from constlint.cli.repository_paths import with_repository_paths
from constlint.records.finding import Result

_FOR_GITHUB = {"github": "github", "sarif": "sarif", "markdown": "markdown"}
FORMATS = {"text": "text", "json": "json_output", "html": "html", **_FOR_GITHUB}


def render(result: Result, output_format: str) -> str:
    if output_format in _FOR_GITHUB:
        result = with_repository_paths(result)
    return str(import_module(f"constlint.report.{FORMATS[output_format]}").render(result))
