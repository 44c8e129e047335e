"""Findings that a repository accepts, known by their content and not by their place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, get_args

from constlint.lock import stored_json
from constlint.lock.stored_json import one_of, share, typed
from constlint.records.finding import Finding, Severity
from constlint.records.lock import Accepted, Baseline

NAME = "constlint.baseline"
VERSION = 1
_WORST_FIRST = get_args(Severity)


def accepting(finding: Finding) -> Accepted:
    ceiling = round(finding.part.score.high, 4) if finding.part else None
    return Accepted(finding.content, finding.severity, ceiling)


def new_or_worse(findings: Sequence[Finding], baseline: Baseline, path: str) -> list[Finding]:
    """Each entry accepts one finding. A rule that moved here is covered by its old file's."""
    unused: dict[tuple[str, ...], list[Accepted]] = {}
    for name in sorted(baseline, key=lambda name: name == path):
        unused |= _by_content(baseline[name])
    kept = []
    for finding in findings:
        entries = unused.get(finding.content, [])
        if covering := next((each for each in entries if _covers(each, finding)), None):
            entries.remove(covering)
        else:
            kept.append(finding)
    return kept


def read_baseline(path: Path) -> Baseline:
    return stored_json.read(path, VERSION, _baseline) or {}


def write_baseline(path: Path, baseline: Baseline) -> None:
    files = {
        name: [
            {
                "code": each.content[0],
                "rules": list(each.content[1:]),
                "severity": each.severity,
                "ceiling": each.ceiling,
            }
            for each in sorted(baseline[name], key=lambda each: (each.content[::-1], each.severity))
        ]
        for name in sorted(baseline)
        if baseline[name]
    }
    stored_json.write(path, VERSION, {"files": files})


def _by_content(entries: Iterable[Accepted]) -> dict[tuple[str, ...], list[Accepted]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.content].append(entry)
    return grouped


def _covers(accepted: Accepted, finding: Finding) -> bool:
    if _WORST_FIRST.index(finding.severity) < _WORST_FIRST.index(accepted.severity):
        return False
    part, ceiling = finding.part, accepted.ceiling
    return part is None or ceiling is None or round(part.score.low, 4) <= ceiling


def _baseline(document: Any) -> Baseline:
    return {
        path: tuple(
            Accepted(
                tuple(typed(text, str) for text in [each["code"], *typed(each["rules"], list)]),
                one_of(each["severity"], Severity),
                share(each["ceiling"]) if "ceiling" in each else None,
            )
            for each in entries
        )
        for path, entries in typed(document["files"], dict).items()
    }
