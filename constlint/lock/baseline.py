"""Findings that a repository accepts, known by their content and not by their place."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, get_args

from constlint.lock import stored_json
from constlint.lock.pruning import Checkout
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
    findings: Mapping[str, Sequence[Finding]],
    baseline: Baseline,
    checkout: Checkout,
    findings_in: Callable[[str], Sequence[Finding]],
) -> dict[str, list[Finding]]:
    """The findings, by file, that the baseline does not accept. Each entry accepts one.

    An entry whose rule has left its file goes to the first file that has its finding. The files
    that this run leaves out take their turn too, so that separate runs agree on which that is.
    """

    def beyond_its_own(name: str, found: Sequence[Finding]) -> list[Finding]:
        return _unaccepted(found, _by_content(baseline.get(name, ())))

    left = {name: beyond_its_own(name, found) for name, found in findings.items()}
    wanted = {
        content for found in left.values() for finding in found for content in _contents(finding)
    }
    if spare := _by_content(_left_behind(baseline, wanted, checkout)):
        known = sorted({*baseline, *checkout.discovered()})
        for name in dict.fromkeys([*known, *sorted(left)]):
            if name in left:
                left[name] = _unaccepted(left[name], spare)
            else:
                _unaccepted(beyond_its_own(name, findings_in(name)), spare)
    return left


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


def _left_behind(
    baseline: Baseline, wanted: Set[tuple[str, ...]], checkout: Checkout
) -> Iterator[Accepted]:
    for name in sorted(baseline):
        alike = [entry for entry in baseline[name] if entry.content in wanted]
        rules = checkout.rules_in(name) if alike else None
        if rules is None:
            yield from alike
        elif rules:  # a file that cannot be read may still hold them
            texts = set(map(text_of, rules))
            yield from (entry for entry in alike if not texts.issuperset(entry.content[1:]))


def _unaccepted(
    findings: Iterable[Finding], unused: dict[tuple[str, ...], list[Accepted]]
) -> list[Finding]:
    """Each entry that accepts a finding is taken out of `unused`."""
    kept = []
    for finding in findings:
        entries = (entry for content in _contents(finding) for entry in unused.get(content, ()))
        if covering := next((entry for entry in entries if _covers(entry, finding)), None):
            unused[covering.content].remove(covering)
        else:
            kept.append(finding)
    return kept


def _contents(finding: Finding) -> list[tuple[str, ...]]:
    """Those of the entries that could accept it."""
    codes = finding.accepting_codes if finding.can_be_accepted else ()
    return [(code, *finding.content[1:]) for code in codes]


def _covers(accepted: Accepted, finding: Finding) -> bool:
    if accepted.content[0] != finding.code:  # which it stands in for, at its own severity
        return True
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
