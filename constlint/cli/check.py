"""`constlint check`"""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import click

from constlint.checks import run_checks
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
from constlint.records.finding import MeasuredRule, Result
from constlint.records.rule import Constitution, Rule
from constlint.records.settings import Settings
from constlint.report import html, json_output, text

_REPORTS = {"text": text.render, "json": json_output.render, "html": html.render}


@click.command(short_help="Find the rules that split a panel of interpreters, or conflict.")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@measuring_options
@format_option("json", "html")
@privacy_option
@cache_option
def check(
    paths: tuple[Path, ...],
    output_format: str,
    show_conversations: bool,
    cache_dir: Path,
    **flags: Any,
) -> None:
    """Find the rules that split a panel of interpreters, or conflict.

    PATH is a constitution, or a folder to search for *constitution*.yaml. The default is the
    current folder.
    """
    constitutions = tuple(map(read_constitution, find_constitutions(paths or [Path()])))
    measured = _measure(constitutions, flags, cache_dir)
    if must_withhold(output_format, show_conversations):
        measured = tuple(each.without_private_text() for each in measured)
    result = Result(constitutions, measured, run_checks(measured))
    click.echo(_REPORTS[output_format](result))
    if not any(each.measurement.parts for each in measured):
        raise ConstlintError(f"no rule could be measured: {measured[0].measurement.reason}")
    raise SystemExit(1 if result.failed else 0)


def _measure(
    constitutions: tuple[Constitution, ...], flags: dict[str, Any], cache_dir: Path
) -> tuple[MeasuredRule, ...]:
    # Imported here to keep numpy out of --help and the commands that need no panel.
    from constlint.measure.procedure import compare_rules, draw_sample, measure_rules
    from constlint.measure.sampling import Panel

    groups: defaultdict[Settings, list[Rule]] = defaultdict(list)
    for constitution in constitutions:
        groups[settings_for(Path(constitution.path).parent, flags)] += constitution.rules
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
    return tuple(measured[rule] for constitution in constitutions for rule in constitution.rules)
