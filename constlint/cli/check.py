"""`constlint check`"""

import os
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import click

from constlint.checks import run_checks
from constlint.cli.options import FILE, cache_option, format_option, judge_option, open_judge
from constlint.cli.progress import ProgressLine
from constlint.cli.settings import DEFAULTS, parse_threshold, settings_for
from constlint.constitution.discovery import find_constitutions
from constlint.constitution.reader import read_constitution
from constlint.constitution.validation import suggestion
from constlint.panel.strategies import STRATEGIES
from constlint.records.errors import ConstlintError
from constlint.records.finding import MeasuredRule, Result
from constlint.records.rule import Constitution, Rule
from constlint.records.settings import Settings
from constlint.report import html, json_output, text

_REPORTS = {"text": text.render, "json": json_output.render, "html": html.render}
_PROBE_COUNT = click.IntRange(6, 10_000)


def _strategies(listed: str) -> tuple[str, ...]:
    names = STRATEGIES if listed == "all" else dict.fromkeys(map(str.strip, listed.split(",")))
    for name in names:
        if name not in STRATEGIES:
            raise ValueError(f"unknown strategy {name!r}{suggestion(name, STRATEGIES)}")
    if len(names) < 2:
        raise ValueError("a panel needs at least two strategies")
    return tuple(names)


@click.command(short_help="Find the rules that split a panel of interpreters.")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@judge_option
@click.option("--probes", type=FILE, help="Your conversations: JSONL with prompt and response.")
@click.option(
    "--strategies",
    type=_strategies,
    metavar="A,B,...|all",
    help=f"The panel's readers.  [default: {', '.join(DEFAULTS.strategies)}]",
)
@click.option(
    "--threshold", type=parse_threshold, metavar="BITS", help="From 0 to 1.  [default: calibrated]"
)
@click.option("--seed", type=int, help=f"Chooses the sample.  [default: {DEFAULTS.seed}]")
@click.option(
    "--min-probes",
    type=_PROBE_COUNT,
    metavar="N",
    help=f"Probes in the first round.  [default: {DEFAULTS.min_probes}]",
)
@click.option(
    "--max-probes",
    type=_PROBE_COUNT,
    metavar="N",
    help=f"The most that a rule gets.  [default: {DEFAULTS.max_probes}]",
)
@format_option("json", "html")
@click.option(
    "--show-conversations",
    is_flag=True,
    help="Put your own probes' text in JSON, HTML or a CI log.",
)
@cache_option
def check(
    paths: tuple[Path, ...],
    output_format: str,
    show_conversations: bool,
    cache_dir: Path,
    **flags: Any,
) -> None:
    """Find the rules that split a panel of interpreters.

    PATH is a constitution, or a folder to search for *constitution*.yaml. The default is the
    current folder.
    """
    constitutions = tuple(map(read_constitution, find_constitutions(paths or [Path()])))
    measured = _measure(constitutions, flags, cache_dir)
    # Others read a file or a CI log.
    is_shared = output_format != "text" or os.environ.get("CI")
    if is_shared and not show_conversations:
        measured = tuple(each.without_private_text() for each in measured)
    result = Result(constitutions, measured, run_checks(measured))
    click.echo(_REPORTS[output_format](result))
    if not any(each.measurement.score for each in measured):
        raise ConstlintError(f"no rule could be measured: {measured[0].measurement.reason}")
    raise SystemExit(1 if result.failed else 0)


def _measure(
    constitutions: tuple[Constitution, ...], flags: dict[str, Any], cache_dir: Path
) -> tuple[MeasuredRule, ...]:
    # Imported here to keep numpy out of --help and the commands that need no panel.
    from constlint.measure.procedure import draw_sample, measure_rules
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
            measured.update(zip(rules, results, strict=True))
    return tuple(measured[rule] for constitution in constitutions for rule in constitution.rules)
