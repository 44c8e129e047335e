"""`constlint exam`"""

from pathlib import Path

import click

from constlint.cli.judges import open_judge
from constlint.cli.options import FILE, cache_option, format_option, judge_option
from constlint.cli.progress import ProgressLine
from constlint.cli.settings import settings_for
from constlint.panel.exam import built_in_cases, require_pass, sit
from constlint.probes.jsonl import read_cases
from constlint.report import json_output, tables


@click.command()
@judge_option
@click.option(
    "--cases", type=FILE, help="Add your own: JSONL with rule, prompt, response and complies."
)
@format_option("text", "json")
@cache_option
def exam(
    judge: str | Path | None, cases: Path | None, output_format: str, cache_dir: Path | None
) -> None:
    """Test whether a judge can decide obvious cases."""
    settings = settings_for(Path(), {"judge": judge})
    own_cases = list(read_cases(cases)) if cases else []
    with ProgressLine() as progress:
        candidate = open_judge(settings.judge, cache_dir, progress)
        progress.begin("Examining the judge")
        marks = sit(candidate, built_in_cases()) + sit(candidate, own_cases, str(cases))
    report = json_output if output_format == "json" else tables
    click.echo(report.render_exam(candidate.identity, marks))
    require_pass(candidate, marks)
