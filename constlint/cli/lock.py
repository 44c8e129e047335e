"""`constlint lock`"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from constlint.cli.access_options import access_options
from constlint.cli.linting import open_locks
from constlint.cli.options import measuring_options, paths_argument, privacy_option
from constlint.cli.progress import ProgressLine
from constlint.cli.targets import (
    Target,
    by_home,
    find_targets,
    read_target,
    recorded_file,
    rules_in,
)
from constlint.lock.compatibility import differences
from constlint.lock.lock_file import NAME, write_lock
from constlint.lock.lookup import key_of
from constlint.lock.pruning import updated
from constlint.records.errors import ConstlintError
from constlint.records.finding import MeasuredRule
from constlint.records.lock import Lock
from constlint.records.measurement import Calibration
from constlint.records.rule import Rule
from constlint.records.settings import Access, Selection, Settings
from constlint.report import lock_changes


@click.command(short_help="Measure new and edited rules, and record them in constlint.lock.")
@paths_argument
@click.option("--remeasure", is_flag=True, help="Measure every file in the lock afresh.")
@measuring_options
@privacy_option
@access_options
def lock(
    paths: tuple[Path, ...],
    remeasure: bool,
    show_conversations: bool,
    access: Access,
    **flags: Any,
) -> None:
    """Measure new and edited rules, and record them in constlint.lock for `check --offline`.

    PATH is as for `check`. It exits with 0 whatever the rules' statuses.
    """
    found = find_targets(paths, flags)
    lookups = open_locks(found)
    for home, targets in by_home(found).items():
        lookup = lookups.get(home)
        if lookup and remeasure:
            targets += _other_targets(lookup.lock, targets, flags)
        before: dict[Rule, MeasuredRule] = {}
        for target in targets:
            before |= lookup.recall(target.name, target.constitution.rules) if lookup else {}
        kept = None if remeasure or not lookup else lookup.lock
        calibration, after = _update(targets, before if kept else {}, kept, access)
        files = {}
        for target in targets:
            own = [after[rule] for rule in target.constitution.rules]
            own = lookup.with_history(target.name, own) if lookup else own
            shared = own if show_conversations else (each.without_private_text() for each in own)
            files[target.name] = tuple(shared)
        old = kept.files if kept else {}
        files = updated(old, files, partial(rules_in, home), key_of, saw_every_file=not paths)
        write_lock(home / NAME, Lock(calibration, files))
        click.echo(lock_changes.render(str(home / NAME), before, list(after.values())))


def _update(
    targets: Sequence[Target],
    known: Mapping[Rule, MeasuredRule],
    kept: Lock | None,
    access: Access,
) -> tuple[Calibration, dict[Rule, MeasuredRule]]:
    # Imported here to keep numpy out of --help.
    from constlint.cli.judges import Judges
    from constlint.measure.comparison import compare_rules
    from constlint.measure.procedure import draw_sample, measure_rules
    from constlint.measure.sampling import Panel
    from constlint.measure.thresholds import probe_digest

    settings, place = _shared_settings(targets), targets[0].home / NAME
    rules = [rule for target in targets for rule in target.constitution.rules]
    new = [rule for rule in rules if rule not in known or known[rule].lacks_precedents]
    sample = draw_sample(settings)
    if kept:
        faults = [words for _, words in differences(kept.calibration, settings)]
        if kept.calibration.probe_digest != probe_digest(sample):
            faults.append("other probes, or another seed or max-probes")
        _refuse_to_mix(place, faults)
        if not new and all(known[rule].is_compared for rule in rules):
            return kept.calibration, dict(known)
    with ProgressLine() as progress, Judges(access, progress) as opener:
        judges = opener.open(settings.judges)
        pairs = zip(kept.calibration.judges if kept else (), judges, strict=False)
        changed = (old for old, judge in pairs if not old.is_same_model(judge.identity))
        _refuse_to_mix(place, [f"revision {old.revision[:7]} of {old.name}" for old in changed])
        panel = Panel(judges, settings.strategies, sample)
        recorded = kept.calibration if kept else None
        results = measure_rules(new, panel, settings, progress.begin, recorded)
        merged = {**known, **{each.rule: each for each in results.rules}}
        if not any(each.measurement.parts for each in merged.values()):
            raise ConstlintError(
                f"no rule could be measured: {merged[rules[0]].measurement.reason}"
            )
        compared = compare_rules([merged[rule] for rule in rules], judges[0], progress.begin)
    return results.calibration, {each.rule: each for each in compared}


def _refuse_to_mix(place: Path, faults: list[str]) -> None:
    if faults:
        raise ConstlintError(
            f"{place} was made with {' and '.join(faults)}; scores would not compare. "
            "Use the same, or measure every rule afresh with --remeasure"
        )


def _other_targets(old: Lock, targets: Sequence[Target], flags: Mapping[str, Any]) -> list[Target]:
    home, names = targets[0].home, {target.name for target in targets}
    files = filter(None, (recorded_file(home, name) for name in old.files if name not in names))
    return [each for file in files if (each := read_target(file, flags)).home == home]


def _shared_settings(targets: Sequence[Target]) -> Settings:
    def of_the_panel(target: Target) -> Settings:
        return replace(
            target.settings, selection=Selection(), rules_at=None, constitutions=(), folder=None
        )

    first, *others = sorted(targets, key=lambda target: len(str(target.settings.folder or "")))
    for other in others:
        if of_the_panel(other) != of_the_panel(first):
            raise ConstlintError(
                f"{other.constitution.path} has other settings for the panel than "
                f"{first.constitution.path}, so it needs a lock of its own; copy "
                f"{first.home / NAME} beside its settings, and lock it with --remeasure"
            )
    return first.settings
