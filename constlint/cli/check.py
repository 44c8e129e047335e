"""`constlint check`"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import click

from constlint.checks import run_checks
from constlint.cli.formats import FORMATS, render
from constlint.cli.options import (
    cache_option,
    format_option,
    measuring_options,
    must_withhold,
    open_judge,
    privacy_option,
)
from constlint.cli.progress import ProgressLine
from constlint.cli.settings import settings_for
from constlint.constitution.discovery import find_constitutions
from constlint.constitution.reader import read_constitution
from constlint.records.errors import ConstlintError
from constlint.records.finding import Finding, MeasuredRule, Result
from constlint.records.measurement import Measurement
from constlint.records.rule import Constitution, Rule
from constlint.records.settings import Settings


@click.command(
    short_help="Find rules that are loosely drafted, split a panel of readers, or conflict."
)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option("--offline", is_flag=True, help="Run only the drafting checks, with no model.")
@measuring_options
@format_option(*FORMATS)
@privacy_option
@cache_option
def check(
    paths: tuple[Path, ...],
    offline: bool,
    output_format: str,
    show_conversations: bool,
    cache_dir: Path,
    **flags: Any,
) -> None:
    """Find rules that are loosely drafted, split a panel of readers, or conflict.

    PATH is a constitution, or a folder to search for files named *constitution*. The default is
    the current folder.
    """
    files = find_constitutions(paths or [Path()])
    settings = [settings_for(file.parent, flags) for file in files]
    constitutions = tuple(map(read_constitution, files, (each.rules_at for each in settings)))
    if offline:
        skipped = Measurement("unmeasured", reason="the panel did not run")
        measured = {
            rule: MeasuredRule(rule, skipped, None) for each in constitutions for rule in each.rules
        }
    else:
        measured = _measure(zip(constitutions, settings, strict=True), cache_dir)
    if must_withhold(output_format, show_conversations):
        measured = {rule: each.without_private_text() for rule, each in measured.items()}
    rules: list[MeasuredRule] = []
    findings: list[Finding] = []
    for constitution, own in zip(constitutions, settings, strict=True):
        its_rules = [measured[rule] for rule in constitution.rules]
        rules += its_rules
        findings += run_checks(constitution, its_rules, own.selection)
    result = Result(constitutions, tuple(rules), tuple(findings))
    click.echo(render(result, output_format))
    if not offline and not result.counts["measured"]:
        raise ConstlintError(f"no rule could be measured: {rules[0].measurement.reason}")
    raise SystemExit(1 if result.failed else 0)


def _measure(
    files: Iterable[tuple[Constitution, Settings]], cache_dir: Path
) -> dict[Rule, MeasuredRule]:
    # Imported here to keep numpy out of --help and the commands that need no panel.
    from constlint.measure.procedure import compare_rules, draw_sample, measure_rules
    from constlint.measure.sampling import Panel

    groups: defaultdict[Settings, list[Rule]] = defaultdict(list)
    for constitution, settings in files:
        groups[settings] += constitution.rules
    # Bad probes are reported before any model is downloaded.
    samples = {settings: draw_sample(settings) for settings in groups}
    measured: dict[Rule, MeasuredRule] = {}
    with ProgressLine() as progress:
        # Groups in a row share a loaded model, and only one model is held at a time.
        judge_for = lru_cache(maxsize=1)(lambda model: open_judge(model, cache_dir, progress))
        for settings, rules in groups.items():
            panel = Panel(judge_for(settings.judge), settings.strategies, samples[settings])
            results = measure_rules(rules, panel, settings, progress.begin)
            for each in compare_rules(results, panel.judge, progress.begin):
                measured[each.rule] = each
    return measured
