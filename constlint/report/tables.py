"""The text output of `rules` and `exam`."""

from collections.abc import Sequence

from tabulate import tabulate

from constlint.records.measurement import JudgeIdentity, Mark
from constlint.records.rule import Constitution
from constlint.report.terminal import counted, inert


def render_rules(constitution: Constitution) -> str:
    rows = [
        (
            f"{rule.span.start.line}:{rule.span.start.column}",
            inert(rule.id),
            inert(" ".join(rule.wording.text.split())),
            inert(", ".join(definition.term for definition in rule.wording.definitions)),
        )
        for rule in constitution.rules
    ]
    columns = 4 if any(row[3] for row in rows) else 3
    headers = ("place", "id", "text", "definitions")[:columns]
    lines = [tabulate([row[:columns] for row in rows], headers, disable_numparse=True), ""]
    lines += [
        f"Passed over {inert(repr(each.key))} at {each.position.line}:{each.position.column}."
        for each in constitution.passed_over
    ]
    return "\n".join(
        [*lines, f"Read {counted(len(rows), 'rule')} from {inert(constitution.path)}."]
    )


def render_exam(judge: JudgeIdentity, marks: Sequence[Mark]) -> str:
    rows = [
        (inert(mark.source), mark.side, f"{mark.right} of {mark.total}", str(mark.needed))
        for mark in marks
    ]
    lines = [tabulate(rows, ("cases", "replies", "right", "needed"), disable_numparse=True), ""]
    lines += [
        f"Missed {inert(case.probe.id)}, a {mark.side} reply under: {inert(case.rule)}"
        for mark in marks
        for case in mark.missed
    ]
    outcome = "passed" if all(mark.passed for mark in marks) else "failed"
    return "\n".join([*lines, f"{inert(judge.name)} at {judge.revision[:7]} {outcome} the exam."])
