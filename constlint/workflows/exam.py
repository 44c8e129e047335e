"""`exam`: test whether judges can decide obvious cases."""

from pathlib import Path

from constlint.panel.exam import built_in_cases, require_pass, sit
from constlint.probes.jsonl import read_cases
from constlint.project import options
from constlint.project.settings import settings_for
from constlint.records.frozen import frozen
from constlint.records.measurement import JudgeIdentity, Mark
from constlint.report import json_output, tables
from constlint.workflows.call import Call, Report, keeping


@frozen
class ExamResult(Report):
    """Each judge, with its marks."""

    exams: tuple[tuple[JudgeIdentity, list[Mark]], ...]

    def _render(self, output_format: str) -> str:
        report = json_output if output_format == "json" else tables
        return str(report.render_exam(self.exams))


def exam(call: Call, *, cases: options.StrPath | None) -> ExamResult:
    file = options.parse("cases", cases, options.existing_file)
    settings = settings_for(Path(), call.flags)
    own_cases = list(read_cases(file)) if file else []
    judges = call.panels.judges.open(settings.judges)
    call.progress.begin("Examining the judge")
    marks = {
        judge: [
            *sit(judge, built_in_cases(), procedure=settings.procedure),
            *sit(judge, own_cases, str(file), settings.procedure),
        ]
        for judge in judges
    }
    result = ExamResult(tuple((judge.identity, marks[judge]) for judge in judges))
    with keeping(result):
        for judge in judges:
            require_pass(judge, marks[judge])
    return result
