"""`baseline`: accept today's findings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from constlint.checks import PANEL
from constlint.lock.baseline import NAME, accepting, read_baseline, text_of, write_baseline
from constlint.lock.pruning import dropped, updated
from constlint.lock.stored_json import sole_writer
from constlint.project.checkout import Checkout, homes_to_update, searched_folders
from constlint.project.targets import Target
from constlint.records.errors import ConstlintError
from constlint.records.estimate import REPLACED_LISTS
from constlint.records.finding import Finding, MeasuredRule
from constlint.records.frozen import frozen
from constlint.records.lock import Accepted
from constlint.records.updates import BaselineUpdate, Dropped
from constlint.report import json_output
from constlint.report.lock_changes import render_baseline
from constlint.workflows.call import Call, Report
from constlint.workflows.check import Estimator, checked, measure, open_baselines, open_locks

_NOT_OF_THE_PANEL = {"select", "ignore", "severity", "rules_at"}


@frozen
class BaselineResult(Report):
    """What changed in each baseline."""

    baselines: tuple[BaselineUpdate, ...]
    findings: tuple[Finding, ...]  # on the files that were not covered

    def _render(self, output_format: str) -> str:
        if output_format == "json":
            return json_output.dump(self.findings, baselines=list(map(asdict, self.baselines)))
        return "\n".join(map(render_baseline, self.baselines))


def baseline(call: Call, *, quick: bool) -> BaselineResult:
    """Unless `offline` is given, the panel runs only if an option chooses something of it."""
    offline = call.flags.keys() <= _NOT_OF_THE_PANEL if call.offline is None else call.offline
    offline |= quick
    call.require_saved("baseline")
    coverage = call.cover()
    targets, searched = coverage.targets, searched_folders(call.paths, coverage)
    lookups = open_locks(targets)
    open_baselines(targets)  # a damaged one is reported before anything is measured
    measured = measure(call, targets, lookups, offline=offline)
    if not offline:
        call.panels.judges.confirm_servers()
    by_path = {
        target.constitution.path: results for target, results in zip(targets, measured, strict=True)
    }
    estimate = _estimator(call, measured, is_required=quick)
    updates: list[BaselineUpdate] = []
    try:
        for home, own_targets in homes_to_update(coverage, NAME).items():
            updates.append(_update(home, own_targets, by_path, searched, estimate))
    except ConstlintError as error:
        error.result = BaselineResult(tuple(updates), tuple(coverage.findings)) if updates else None
        raise
    result = BaselineResult(tuple(updates), tuple(coverage.findings))
    call.account_for(coverage, result)
    return result


def _estimator(
    call: Call, measured: Sequence[Sequence[MeasuredRule]], *, is_required: bool
) -> Estimator | None:
    """Without the encoder less is accepted, which fails no gate that passed before."""
    if call.offline and not is_required:
        return None
    try:
        call.estimates([result for results in measured for result in results])
    except ConstlintError as error:
        if is_required:
            raise
        call.progress.say(f"No new `vague` finding is accepted: {error}")
        return None
    return call.estimates


def _update(
    home: Path,
    targets: Sequence[Target],
    measured: Mapping[str, Sequence[MeasuredRule]],
    searched: Sequence[Path],
    estimate: Estimator | None,
) -> BaselineUpdate:
    place = home / NAME
    with sole_writer(place):
        old = read_baseline(place)
        new = {
            target.name: _entries(
                target, measured[target.constitution.path], old.get(target.name, ()), estimate
            )
            for target in targets
        }
        kept = updated(old, new, Checkout(home, targets, searched), text_of)
        write_baseline(place, kept)
    lost = (
        Dropped(name, text_of(entry), entry.content[0])
        for name, entry in dropped(old, kept, lambda entry: entry.content)
    )
    return BaselineUpdate(str(place), sum(map(len, kept.values())), tuple(lost))


def _entries(
    target: Target,
    measured: Sequence[MeasuredRule],
    old: Sequence[Accepted],
    estimate: Estimator | None,
) -> tuple[Accepted, ...]:
    """Today's findings, and the panel's old ones for the rules that it has not fully covered."""
    found = checked(target, measured)
    accepted = [accepting(finding) for finding in found if finding.can_be_accepted]
    if estimate:  # so that both --offline and --quick pass
        listed = {finding.rule for finding in found if finding.code in REPLACED_LISTS}
        quickly = checked(target, measured, estimate)
        accepted += (accepting(f) for f in quickly if f.code == "vague" and f.rule not in listed)
    else:
        texts = {text_of(result.rule) for result in measured}
        accepted += (e for e in old if e.content[0] == "vague" and text_of(e) in texts)
    unchecked = {
        text_of(result.rule)
        for result in measured
        if result.has_gaps or not result.measurement.parts
    }
    current, codes = {entry.content for entry in accepted}, PANEL.keys() - {"unmeasured"}
    return (
        *accepted,
        *(
            entry
            for entry in old
            if entry.content[0] in codes
            and entry.content not in current
            and unchecked.intersection(entry.content)
        ),
    )
