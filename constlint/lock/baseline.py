"""Findings that a repository accepts, known by their content and not by their place."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, get_args

from constlint.lock import stored_json
from constlint.lock.stored_json import one_of, share, typed
from constlint.records.finding import Finding, Severity
from constlint.records.lock import Accepted, Baseline
from constlint.records.rule import Rule, one_line

NAME = "constlint.baseline"
VERSION = 1
_WORST_FIRST = get_args(Severity)


def accepting(finding: Finding) -> Accepted:
    ceiling = round(finding.part.score.high, 4) if finding.part else None
    return Accepted(finding.content, finding.severity, ceiling)


def text_of(subject: Accepted | Rule) -> str:
    return subject.content[1] if isinstance(subject, Accepted) else one_line(subject.wording.text)


def new_or_worse(
    findings: Sequence[Finding],
    baseline: Baseline,
    path: str,
    rules_in: Callable[[str], Sequence[Rule] | None],
) -> list[Finding]:
    """Each entry accepts one finding. Another file's counts if its rule has left that file."""
    unused = _by_content(baseline.get(path, ()))
    unknown = {finding.content for finding in findings} - unused.keys()
    for name in baseline:
        if alike := [each for each in baseline[name] if each.content in unknown]:
            texts = set(map(text_of, rules_in(name) or ()))
            unused |= _by_content(each for each in alike if text_of(each) not in texts)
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
                tuple(
                    typed(text, str)
                    for text in [each["code"], each["rules"][0], *typed(each["rules"], list)[1:]]
                ),
                one_of(each["severity"], Severity),
                share(each["ceiling"]) if "ceiling" in each else None,
            )
            for each in entries
        )
        for path, entries in typed(document["files"], dict).items()
    }
