"""`constlint fix`"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from constlint.cli.access_options import access_options
from constlint.cli.fixing import Request, find_fixes
from constlint.cli.options import (
    format_option,
    measuring_options,
    must_withhold,
    paths_argument,
    privacy_option,
)
from constlint.cli.refiners import adapter_named, effort_option, refiner_model_option, rule_option
from constlint.cli.targets import Target, find_targets, require_ids
from constlint.constitution.editing import edited_text, plan_edits
from constlint.constitution.writing import write_edits
from constlint.lock.amending import record_applied
from constlint.lock.lock_file import NAME
from constlint.records.revision import Edit, Fix
from constlint.records.settings import Access, JudgeSpec
from constlint.report import fixes as report


@click.command(short_help="Find verified rewrites of ambiguous rules, and print or apply them.")
@paths_argument
@click.option("--write", is_flag=True, help="Apply the rewrites, and update the lock.")
@click.option("--interactive", is_flag=True, help="Ask about each, and apply those you accept.")
@click.option("--offline", is_flag=True, help="Run no model: take only the lock's suggestions.")
@rule_option
@click.option(
    "--refiner",
    metavar="prompted|trained|FOLDER",
    help="What writes the rewrites. FOLDER is an adapter from `train`.  [default: prompted]",
)
@refiner_model_option("The refiner's model.  [default: the first judge, or the adapter's base]")
@effort_option
@click.option("--samples", type=click.IntRange(1, 1000), metavar="N", help="Rewrites a round.")
@click.option("--rounds", type=click.IntRange(1, 100), metavar="N", help="The most rounds.")
@measuring_options
@format_option("text", "json")
@privacy_option
@access_options
def fix(
    paths: tuple[Path, ...],
    write: bool,
    interactive: bool,
    offline: bool,
    rule_ids: tuple[str, ...],
    refiner: str | None,
    refiner_model: JudgeSpec | None,
    effort: str | None,
    samples: int | None,
    rounds: int | None,
    output_format: str,
    show_conversations: bool,
    access: Access,
    **flags: Any,
) -> None:
    """Find a verified rewrite for each ambiguous rule, and print the rewrites as a diff.

    PATH is as for `check`. A lock keeps what each search found, and any option of the refiner's
    searches again. It exits with 1 while a flagged rule is left as it was.
    """
    again = any((refiner, refiner_model, effort, samples, rounds))
    if offline and again:
        raise click.UsageError("--offline runs no refiner")
    if interactive and output_format != "text":
        raise click.UsageError("--interactive needs --format text")
    adapter = adapter_named(refiner, refiner_model)
    request = Request(
        rule_ids,
        offline,
        again,
        adapter,
        refiner_model,
        effort,
        samples,
        rounds,
        show_conversations,
    )
    targets = find_targets(paths, flags)
    require_ids(targets, rule_ids)
    done: list[Fix] = []
    for target, found in find_fixes(targets, request, access):
        if must_withhold(output_format, show_conversations):
            found = [
                replace(e, revision=e.revision and e.revision.without_private_text()) for e in found
            ]
        texts = {each.rule: each.revision.text for each in found if each.revision}
        edits = plan_edits(target.constitution, texts) if texts else {}
        fixes = [replace(each, edit=edits.get(each.rule)) for each in found]
        if interactive:
            chosen = [each for each in fixes if _is_wanted(target, each)]
        else:
            chosen = fixes
            if output_format == "text":
                _show(target, fixes)
        applied = _apply(target, chosen) if write or interactive else []
        done += [replace(each, is_applied=each in applied) for each in fixes]
    if output_format == "json":
        click.echo(report.render_json(done))
    else:
        click.echo(report.summary(done, was_writing=write or interactive))
    raise SystemExit(0 if all(each.is_applied for each in done) else 1)


def _show(target: Target, fixes: Sequence[Fix]) -> None:
    for each in fixes:
        click.echo(report.block(each) + "\n")
    if edits := [each.edit for each in fixes if isinstance(each.edit, Edit)]:
        old, new = (edited_text(target.constitution, each) for each in ((), edits))
        click.echo(report.diff(Path(target.constitution.path).as_posix(), old, new) + "\n")


def _is_wanted(target: Target, fix: Fix) -> bool:
    _show(target, [fix])
    try:
        return isinstance(fix.edit, Edit) and click.confirm("Apply this rewrite?", err=True)
    except click.Abort:
        raise KeyboardInterrupt from None


def _apply(target: Target, fixes: Sequence[Fix]) -> list[Fix]:
    edits = {each: each.edit for each in fixes if isinstance(each.edit, Edit)}
    if edits:
        written = write_edits(target.constitution, edits.values())
        record_applied(target.home / NAME, target.name, written.rules)
    return list(edits)
