"""`rules` and `explain`: show how a file was read, and the evidence on one of its rules."""

from constlint.checks import run_checks
from constlint.constitution.selection import rule_named
from constlint.records.analysis import Analysis
from constlint.records.errors import ConstlintError
from constlint.records.finding import Result
from constlint.records.frozen import frozen
from constlint.records.measurement import Kind
from constlint.records.rule import Constitution, Rule
from constlint.report import explanation, json_output, tables
from constlint.workflows.call import Call, Report


@frozen
class RuleList(Report):
    """What was read as a rule in one file, and what was passed over."""

    constitution: Constitution

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.constitution.rules

    def _render(self, output_format: str) -> str:
        report = json_output if output_format == "json" else tables
        return str(report.render_rules(self.constitution))


@frozen
class Explanation(Result, Report):
    """One rule's measurement and findings, and its probes under every strategy."""

    analyses: tuple[Analysis, ...] = ()  # one for each kind of probe

    @property
    def failed(self) -> bool:
        return False

    def _render(self, output_format: str) -> str:
        render = json_output.render_explanation if output_format == "json" else explanation.render
        return render(self, self.analyses)


def list_rules(call: Call) -> RuleList:
    return RuleList(call.project.read_alone(call.path)[0])


def explain(call: Call, *, rule_id: str) -> Explanation:
    from constlint.measure.explanation import analyse
    from constlint.measure.procedure import measure_rules

    constitution, settings = call.project.read_alone(call.path)
    rule = rule_named(constitution, str(rule_id))
    panel = call.panels.open(settings)
    results = measure_rules([rule], panel, settings, call.progress.begin)
    (measured,) = results.rules
    if not measured.measurement.parts:
        raise ConstlintError(f"{rule.id} is unmeasured: {measured.measurement.reason}")
    everyday: Kind = "everyday"
    scored = {everyday: results.everyday[panel.wording_of(rule)]}
    if settings.boundary:
        scored["boundary"] = results.boundaries[panel.wording_of(rule)]
    call.progress.begin("Asking every strategy")
    analyses = analyse(panel, rule.as_read, scored)
    # Rules are not compared here, so an ignore of a conflict would seem unused.
    findings = tuple(
        finding
        for finding in run_checks(constitution, [measured], settings.selection)
        if finding.rule == rule and finding.code != "bad-ignore"
    )
    return Explanation((constitution,), (measured,), findings, analyses=tuple(analyses))
