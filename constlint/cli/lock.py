"""`constlint lock`"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from constlint.cli.linting import open_locks
from constlint.cli.options import cache_option, measuring_options, paths_argument, privacy_option
from constlint.cli.progress import ProgressLine
from constlint.cli.targets import Target, by_home, find_targets, read_target
from constlint.lock.compatibility import differences, is_same_model, judge_name
from constlint.lock.lock_file import NAME, write_lock
from constlint.lock.lookup import key_of
from constlint.records.errors import ConstlintError
from constlint.records.finding import MeasuredRule
from constlint.records.lock import Lock
from constlint.records.measurement import Calibration
from constlint.records.rule import Rule
from constlint.report import lock_changes


@click.command(short_help="Measure new and edited rules, and record them in constlint.lock.")
@paths_argument
@click.option("--remeasure", is_flag=True, help="Measure every file in the lock afresh.")
@measuring_options
@privacy_option
@cache_option
def lock(
    paths: tuple[Path, ...],
    remeasure: bool,
    show_conversations: bool,
    cache_dir: Path | None,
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
        calibration, after = _update(targets, before if kept else {}, kept, cache_dir)
        files = dict(kept.files) if kept else {}
        for target in targets:
            own = [after[rule] for rule in target.constitution.rules]
            own = lookup.with_history(target.name, own) if lookup else own
            shared = own if show_conversations else (each.without_private_text() for each in own)
            files[target.name] = tuple(shared)
        write_lock(home / NAME, Lock(calibration, _without_lost(files, home, named=bool(paths))))
        click.echo(lock_changes.render(str(home / NAME), before, list(after.values())))


def _update(
    targets: Sequence[Target],
    known: Mapping[Rule, MeasuredRule],
    kept: Lock | None,
    cache_dir: Path | None,
) -> tuple[Calibration, dict[Rule, MeasuredRule]]:
    # Imported here to keep numpy out of --help.
    from constlint.cli.judges import open_judge
    from constlint.measure.comparison import compare_rules
    from constlint.measure.procedure import draw_sample, measure_rules
    from constlint.measure.sampling import Panel
    from constlint.measure.thresholds import probe_digest

    settings, place = targets[0].settings, targets[0].home / NAME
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
    with ProgressLine() as progress:
        judge = open_judge(settings.judge, cache_dir, progress)
        if kept and not is_same_model(kept.calibration.judge, judge.identity):
            _refuse_to_mix(place, [f"revision {kept.calibration.judge.revision[:7]} of the judge"])
        panel = Panel(judge, settings.strategies, sample)
        recorded = kept.calibration if kept else None
        results = measure_rules(new, panel, settings, progress.begin, recorded)
        merged = {**known, **{each.rule: each for each in results.rules}}
        if not any(each.measurement.parts for each in merged.values()):
            raise ConstlintError(
                f"no rule could be measured: {merged[rules[0]].measurement.reason}"
            )
        compared = compare_rules([merged[rule] for rule in rules], judge, progress.begin)
    named = replace(results.calibration.judge, name=judge_name(settings.judge))
    return replace(results.calibration, judge=named), {each.rule: each for each in compared}


def _refuse_to_mix(place: Path, faults: list[str]) -> None:
    if faults:
        raise ConstlintError(
            f"{place} was made with {' and '.join(faults)}; scores would not compare. "
            "Use the same, or measure every rule afresh with --remeasure"
        )


def _other_targets(old: Lock, targets: Sequence[Target], flags: Mapping[str, Any]) -> list[Target]:
    home, names = targets[0].home, {target.name for target in targets}
    files = (home / name for name in old.files if name not in names)
    # Anyone can edit a lock, so it names no file outside its folder.
    inside = (f for f in files if f.is_file() and f.resolve().is_relative_to(home.resolve()))
    return [each for file in inside if (each := read_target(file, flags)).home == home]


def _without_lost(
    files: Mapping[str, tuple[MeasuredRule, ...]], home: Path, *, named: bool
) -> dict[str, tuple[MeasuredRule, ...]]:
    """After a run on named files, a lost one may be renamed and not yet locked, so it stays."""
    present = {name: entries for name, entries in files.items() if (home / name).is_file()}
    keys = {key_of(each.rule) for entries in present.values() for each in entries}
    return {
        name: entries
        for name, entries in files.items()
        if name in present or (named and keys.isdisjoint(key_of(each.rule) for each in entries))
    }
