"""`check --dry-run`: go through a run's steps with judges that only count."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from constlint.backends.rehearsal import Rehearsal
from constlint.measure.comparison import compare_rules
from constlint.measure.procedure import score_rules
from constlint.measure.sampling import Panel
from constlint.measure.thresholds import calibrate, reference_scores
from constlint.panel import exam
from constlint.panel.vagueness import reference_answers
from constlint.project.targets import by_settings
from constlint.records.cost import Cost
from constlint.records.errors import ConstlintError
from constlint.records.finding import Finding
from constlint.records.frozen import frozen
from constlint.records.progress import Tracker
from constlint.records.rule import Rule
from constlint.records.settings import Access, Settings
from constlint.report import json_output, tables
from constlint.workflows.call import Call, Report
from constlint.workflows.panels import Panels

_STAND_IN_THRESHOLD = 0.3


@frozen
class CostResult(Report):
    """What a check would ask of each judge, less what is cached."""

    costs: tuple[Cost, ...]
    findings: tuple[Finding, ...]  # on the files that were not covered

    def _render(self, output_format: str) -> str:
        if output_format == "json":
            return json_output.render_costs(self.costs, self.findings)
        return tables.render_costs(self.costs)


def estimate(call: Call, *, access: Access, hook: bool) -> CostResult:
    coverage = call.cover(is_hook=hook)
    panels = Panels(access, call.progress, rehearse=True)
    for settings, rules in by_settings(coverage.targets).items():
        _rehearse(panels.open(settings), settings, rules, call.progress)
    judges = [judge for judge in panels.judges.opened.values() if isinstance(judge, Rehearsal)]
    result = CostResult(tuple(map(_cost, judges)), tuple(coverage.findings))
    call.account_for(coverage, result)
    return result


def _rehearse(panel: Panel, settings: Settings, rules: Sequence[Rule], progress: Tracker) -> None:
    assert isinstance(panel.writer, Rehearsal)
    panel.writer.expected = {own.question: right for own, right in reference_answers().items()}
    cases = exam.built_in_cases({"reply", *(rule.subject for rule in rules)})
    for judge in panel.judges:
        exam.sit(judge, cases, procedure=settings.procedure)
    used = calibrate(panel, replace(settings, threshold=_STAND_IN_THRESHOLD))
    if settings.threshold is None:
        for kind in settings.kinds:
            reference_scores(panel, kind)
    # Stand-in answers cannot tell the reference rules apart.
    with suppress(ConstlintError):
        used = calibrate(panel, settings)
    measured = score_rules(rules, panel, settings, progress.begin, used).rules
    compare_rules(measured, panel.writer, progress.begin)


def _cost(judge: Rehearsal) -> Cost:
    timed = judge.timed_rate()
    tokens = judge.tokens_in, judge.tokens_out
    seconds = sum(tokens) / (timed or judge.capabilities.tokens_per_second)
    return Cost(judge.identity.name, judge.calls, *tokens, seconds, is_timed=bool(timed))
