"""SARIF 2.1.0, within what GitHub's code scanning requires and accepts."""

import gzip
import hashlib
import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from constlint.checks import MANUALS
from constlint.checks.figures import with_place
from constlint.records.finding import Finding, Result
from constlint.records.revision import Edit
from constlint.records.rule import Rule, Span, one_line
from constlint.report.limits import ID_LIMIT, clipped, worst_first
from constlint.report.revisions import in_a_sentence, title
from constlint.report.terminal import counted, inert
from constlint.report.text import summary

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/cs01/schemas/sarif-schema-2.1.0.json"
_VERSION = version("constlint")
_RESULTS_KEPT = 5000
_GZIPPED_BYTES = 9_000_000  # the limit is 10 MB, and the upload adds a hash to each result
_TEXT_LIMIT = 1024
_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_BRACES_AND_LINKS = _BRACES | str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})


def render(result: Result) -> str:
    findings = worst_first(result)
    results = list(map(_result, findings[:_RESULTS_KEPT]))
    while True:
        log = json.dumps(_log(results, result, len(findings) - len(results)), indent=2)
        if len(log) <= _GZIPPED_BYTES or len(gzip.compress(log.encode(), 6)) <= _GZIPPED_BYTES:
            # A fix holds a file's text as it is, which must mean nothing to a CI runner.
            return log.replace("##[", "##\\u005b")
        del results[len(results) // 2 :]


def _log(results: list[dict[str, Any]], result: Result, left_out: int) -> dict[str, Any]:
    notifications = [{"level": "note", "message": {"text": _literal(summary(result))}}]
    if left_out:
        text = f"Left out the last {counted(left_out, 'finding')} to fit GitHub's limits."
        notifications.append({"level": "warning", "message": {"text": text}})
    rules = [_descriptor(code, manual) for code, manual in MANUALS.items()]
    invocation = {
        "executionSuccessful": not result.unreadable,
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": {"name": "constlint", "version": _VERSION, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _descriptor(code: str, manual: str) -> dict[str, Any]:
    text = manual.translate(_BRACES)
    what_and_why = list(map(one_line, text.split("\n\n")[:2]))
    return {
        "id": code,
        "shortDescription": {"text": clipped(what_and_why[0], _TEXT_LIMIT)},
        "fullDescription": {"text": clipped(" ".join(what_and_why), _TEXT_LIMIT)},
        "help": {"text": text},
    }


def _result(finding: Finding) -> dict[str, Any]:
    digest = hashlib.sha256(json.dumps(finding.content).encode()).hexdigest()
    result = {
        "ruleId": finding.code,
        "level": finding.severity,
        # GitHub ignores `fixes`, so the message has the wording too.
        "message": {"text": _message(finding) + in_a_sentence(finding, _literal)},
        "locations": [_location(finding.rule, finding.span)],
        # primaryLocationLineHash is left to the upload, which warns if ours differs from its own.
        "partialFingerprints": {"constlintContent/v1": digest},
    }
    if other := finding.related:
        label = {"text": f"rule {_literal(other.id, ID_LIMIT)}"}
        result["relatedLocations"] = [{"id": 1, "message": label, **_location(other, other.span)}]
    edits = {
        title(finding, own): own.edit for own in finding.suggestions if isinstance(own.edit, Edit)
    }
    if edits:
        result["fixes"] = [_fix(name, finding.rule, edit) for name, edit in edits.items()]
    return result


def _fix(name: str, rule: Rule, edit: Edit) -> dict[str, Any]:
    replacement = {
        "deletedRegion": _region(edit.span),
        "insertedContent": {"text": edit.replacement},
    }
    change = {"artifactLocation": _artifact(rule), "replacements": [replacement]}
    return {"description": {"text": name.partition(" (")[0]}, "artifactChanges": [change]}


def _message(finding: Finding) -> str:
    lead = f"{_literal(finding.rule.id, ID_LIMIT)}: " if finding.rule.id else ""
    if not finding.related:
        return lead + _literal(finding.message)
    # GitHub shows a related location only where the message links to it.
    before, named, after = finding.message.partition(with_place(finding.related))
    link = f"[{_literal(with_place(finding.related))}](1)"
    return f"{lead}{_literal(before)}{'' if named else '; see '}{link}{_literal(after)}"


def _literal(text: str, limit: int = _TEXT_LIMIT) -> str:
    return clipped(inert(text), limit).translate(_BRACES_AND_LINKS)


def _location(rule: Rule, span: Span) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": _artifact(rule), "region": _region(span)}}


def _artifact(rule: Rule) -> dict[str, str]:
    path = Path(rule.path)
    return {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(rule.path))}


def _region(span: Span) -> dict[str, int]:
    return {
        "startLine": span.start.line,
        "startColumn": span.start.column,
        "endLine": span.end.line,
        "endColumn": span.end.column,
    }
