"""Enforce the shipped JSON Schemas, with messages that an author can act on."""

import json
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from constlint.constitution.source import Source
from constlint.constitution.yaml_nodes import Node

if TYPE_CHECKING:
    from jsonschema import ValidationError

_TYPE_WORDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}


@cache
def schema(name: str) -> dict[str, Any]:
    content = (Path(__file__).parent.parent / "schemas" / f"{name}.schema.json").read_bytes()
    return dict(json.loads(content))


def first_violation(name: str, instance: Any) -> "ValidationError | None":
    from jsonschema import Draft202012Validator

    return next(Draft202012Validator(schema(name)).iter_errors(instance), None)


def validate_yaml(name: str, document: Node, source: Source) -> None:
    violation = first_violation(name, document.plain())
    if violation is None:
        return
    node = document
    for step in violation.absolute_path:
        node = node.value[step]
    if key := unknown_key(violation):
        node = node.keys[key]
    raise source.error(node.start, describe(violation))


def unknown_key(violation: Any) -> str | None:
    if violation.validator != "additionalProperties":
        return None
    return str(next(key for key in violation.instance if key not in violation.schema["properties"]))


def describe(violation: Any) -> str:
    subject = _subject(violation.absolute_path)
    expected = violation.validator_value
    if key := unknown_key(violation):
        return f"unknown key {key!r}{suggestion(key, violation.schema['properties'])}"
    if violation.validator == "required":
        missing = next(key for key in expected if key not in violation.instance)
        hint = violation.schema["properties"][missing].get("x-if-missing")
        return f"{subject} has no {missing!r}" + (f"; {hint}" if hint else "")
    if violation.instance is None or violation.validator in ("pattern", "minLength"):
        return f"{subject} is empty"
    if violation.validator == "type":
        wanted = expected if isinstance(expected, str) else expected[0]
        return f"{subject} must be {_TYPE_WORDS[wanted]}"
    if violation.validator == "enum":
        hint = suggestion(str(violation.instance), filter(None, expected))
        return f"{subject} cannot be {violation.instance!r}{hint}"
    return f"{subject}: {violation.message}"


def suggestion(typed: str, known: Iterable[str]) -> str:
    choices = list(known)
    if close := get_close_matches(typed.lower(), choices, n=1):
        return f"; did you mean {close[0]!r}?"
    return f"; choose from {', '.join(choices)}"


def _subject(path: Sequence[str | int]) -> str:
    if not path:
        return "the file"
    if isinstance(path[-1], int):
        return f"item {path[-1] + 1} of {_subject(list(path)[:-1])}"
    return repr(path[-1])
