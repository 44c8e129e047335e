"""`check`: measure rules by the panel or from the lock, and turn that into findings."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, repeat
from pathlib import Path
from time import monotonic

from click import unstyle

from constlint.checks import run_checks, stale_lock
from constlint.lock import baseline, lock_file
from constlint.lock.earlier_reading import baseline_as_read_today, lock_as_read_today
from constlint.lock.lookup import Lookup
from constlint.project.checkout import Checkout
from constlint.project.targets import Target, by_home
from constlint.records.errors import ConstlintError, Interrupted
from constlint.records.estimate import Estimate
from constlint.records.finding import Finding, LockStanding, MeasuredRule, Result
from constlint.records.lock import Baseline
from constlint.records.measurement import Measurement, Reason
from constlint.records.rule import Constitution, Rule
from constlint.report import formats
from constlint.report.text import headline
from constlint.workflows.call import Call, Report, keeping

Lookups = dict[Path, Lookup]  # by home
Estimator = Callable[[Sequence[MeasuredRule]], Mapping[Rule, Estimate]]
_LONG_RUN = 20  # seconds: before that, the report itself is soon to come


class CheckResult(Result, Report):
    """The rules that were checked, and the findings on them."""

    formats = tuple(formats.FORMATS)

    def __repr__(self) -> str:
        return f"<CheckResult rules={len(self.rules)} findings={len(self.findings)}>"

    def _render(self, output_format: str) -> str:
        return formats.render(self, output_format)


def check(call: Call, *, quick: bool, locked: bool, no_baseline: bool, hook: bool) -> CheckResult:
    offline = bool(call.offline) or quick or (locked and "judges" not in call.flags)
    coverage = call.cover(is_hook=hook)
    targets = coverage.targets
    lookups = open_locks(targets, required=locked)
    baselines = {} if no_baseline else open_baselines(targets)
    early = _EarlyResults(call, targets, baselines)
    try:
        measured = measure(call, targets, lookups, offline=offline, on_scored=early.add)
    except KeyboardInterrupt:
        raise Interrupted(early.result()) from None
    found = findings_of(targets, measured, baselines, call.estimates if quick else None)
    result = replace(
        found,
        findings=(*coverage.findings, *found.findings),
        is_offline=offline,
        excluded=coverage.excluded,
        unreadable=len({file.path for file in coverage.unchecked if file.is_failure}),
    )
    with keeping(result):
        coverage.require_all_read()
        if targets and not offline and not result.counts["measured"]:
            raise ConstlintError(f"no rule could be measured: {result.rules[0].measurement.reason}")
    return result


class _EarlyResults:
    """The rules that have been scored so far, of which a long run announces the ambiguous ones."""

    def __init__(
        self, call: Call, targets: Sequence[Target], baselines: Mapping[Path, Baseline]
    ) -> None:
        self._progress, self._targets, self._baselines = call.progress, targets, baselines
        self._scored: dict[Rule, MeasuredRule] = {}
        self._started = monotonic()

    def add(self, batch: Sequence[MeasuredRule]) -> None:
        self._scored |= {result.rule: result for result in batch}
        if monotonic() - self._started < _LONG_RUN:
            return
        for target in self._targets:
            own = [
                r for r in batch if r.path == target.constitution.path and r.status == "ambiguous"
            ]
            part = replace(target.constitution, rules=tuple(result.rule for result in own))
            targets = [replace(target, constitution=part)] if own else []
            for finding in findings_of(targets, [own] * len(targets), self._baselines).findings:
                if finding.code == "ambiguous":
                    self._progress.say(unstyle(headline(finding)))

    def result(self) -> CheckResult | None:
        if not self._scored:
            return None
        skipped = Measurement("unmeasured", reason=Reason.INTERRUPTED)
        measured = [
            [
                self._scored.get(rule) or MeasuredRule(rule, skipped, None, is_missing=True)
                for rule in target.constitution.rules
            ]
            for target in self._targets
        ]
        return findings_of(self._targets, measured, self._baselines)


def open_locks(targets: Sequence[Target], *, required: bool = False) -> Lookups:
    lookups = {}
    for home in by_home(targets):
        if lock := lock_file.read_lock(home / lock_file.NAME):
            lookups[home] = Lookup(lock)
        elif required:
            raise ConstlintError(
                f"{home / lock_file.NAME}: there is no lock; run `constlint lock`, and commit it"
            )
    return lookups


def open_baselines(targets: Sequence[Target]) -> dict[Path, Baseline]:
    return {home: baseline.read_baseline(home / baseline.NAME) for home in by_home(targets)}


def measure(
    call: Call,
    targets: Sequence[Target],
    lookups: Lookups,
    *,
    offline: bool,
    on_scored: Callable[[Sequence[MeasuredRule]], None] | None = None,
) -> list[list[MeasuredRule]]:
    """Return each target's rules with their measurements, from the lock or by the panel."""
    if offline:
        return [from_lock(target, lookups) for target in targets]
    measured = call.panels.measure(targets, on_scored)
    by_target = []
    for target in targets:
        results = [measured[rule] for rule in target.constitution.rules]
        # Anyone can edit the lock, so here it gives no score: only history and suggestions.
        if lookup := lookups.get(target.home):
            results = lookup.with_history(target.name, results)
            results = lookup.with_suggestions(target.name, results)
        by_target.append(results)
    return by_target


def from_lock(target: Target, lookups: Lookups) -> list[MeasuredRule]:
    """Recall a target's measurements, and note how far its lock is out of date."""
    rules, lookup = target.constitution.rules, lookups.get(target.home)
    if lookup is None:
        skipped = Measurement("unmeasured", reason=Reason.PANEL_DID_NOT_RUN)
        return [MeasuredRule(rule, skipped, None, is_missing=True) for rule in rules]
    from constlint.project.drift import Drift

    lock, reread = lock_as_read_today(lookup.lock, target.name, target.constitution)
    calibration = lock.calibration
    recalled = (Lookup(lock) if reread else lookup).recall(target.name, rules)
    missing = Measurement("unmeasured", reason=Reason.NOT_IN_THE_LOCK)
    measured = [
        recalled.get(rule) or MeasuredRule(rule, missing, calibration, is_missing=True)
        for rule in rules
    ]
    drift = Drift(lookup.lock, target)
    made_with = " and ".join([*drift.changes.values(), *drift.notes])
    if not (made_with or reread) and not any(result.has_gaps for result in measured):
        return measured
    standing = LockStanding(drift.command(remeasure=drift.needs_remeasuring))
    first = LockStanding(
        standing.command, drift.command(remeasure=True), made_with, bool(drift.changes)
    )
    return [
        replace(result, lock_standing=replace(own, is_read_differently=result.rule in reread))
        for own, result in zip(chain([first], repeat(standing)), measured, strict=False)
    ]


def findings_of(
    targets: Sequence[Target],
    measured: Sequence[Sequence[MeasuredRule]],
    baselines: Mapping[Path, Baseline],
    estimate: Estimator | None = None,
) -> CheckResult:
    """Run the checks on each target's rules, and leave out what its baseline accepts."""
    rules: list[MeasuredRule] = []
    found: defaultdict[Path, dict[str, list[Finding]]] = defaultdict(dict)
    accepted = {home: dict(baselines.get(home, {})) for home in by_home(targets)}
    for target, results in zip(targets, measured, strict=True):
        results = _without_lapsed_suggestions(target, results)
        selection = target.settings.selection
        own = found[target.home][target.name] = checked(target, results, estimate)
        if entries := accepted[target.home].get(target.name):
            entries, reread = baseline_as_read_today(entries, target.constitution)
            accepted[target.home][target.name] = entries
            own += map(stale_lock.in_baseline, reread if selection.includes("stale-lock") else ())
        rules += results
    kept = {
        home: _beyond_the_baseline(found[home], accepted[home], own_targets, estimate)
        for home, own_targets in by_home(targets).items()
    }
    findings = [
        finding
        for target in targets
        for finding in _with_edits(kept[target.home][target.name], target.constitution)
    ]
    total = sum(len(in_file) for files in found.values() for in_file in files.values())
    return CheckResult(
        tuple(target.constitution for target in targets),
        tuple(rules),
        tuple(findings),
        baselined=total - len(findings),
    )


def checked(
    target: Target, results: Sequence[MeasuredRule], estimate: Estimator | None = None
) -> list[Finding]:
    selection = target.settings.selection
    estimates = estimate(results) if estimate and selection.includes("vague") else None
    return run_checks(target.constitution, results, selection, estimates)


def _without_lapsed_suggestions(
    target: Target, results: Sequence[MeasuredRule]
) -> Sequence[MeasuredRule]:
    stored = {result.rule: result.options for result in results if result.options}
    if not stored:
        return results
    from constlint.refine.drafting import lapsed

    gone = lapsed(target.constitution, stored, target.settings.selection)
    return [
        replace(
            result, options=tuple(own for own in result.options if (result.rule, own) not in gone)
        )
        for result in results
    ]


def _beyond_the_baseline(
    found: Mapping[str, list[Finding]],
    accepted: Baseline,
    targets: Sequence[Target],
    estimate: Estimator | None,
) -> dict[str, list[Finding]]:
    checkout, lookups = Checkout(targets[0].home, targets), cache(lambda: open_locks(targets))

    def findings_in(name: str) -> list[Finding]:
        if not (other := checkout.target(name)):
            return []
        return checked(other, from_lock(other, lookups()), estimate)

    return baseline.new_or_worse(found, accepted, checkout, findings_in)


def _with_edits(findings: list[Finding], constitution: Constitution) -> list[Finding]:
    options = {finding.rule: finding.options for finding in findings if finding.options}
    if not options:
        return findings
    from constlint.constitution.editing import with_edits

    planned = with_edits(constitution, options)
    return [replace(own, options=planned[own.rule]) if own.options else own for own in findings]
