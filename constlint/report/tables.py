"""The text output of `rules`, `exam` and `check --dry-run`."""

from collections.abc import Sequence

from tabulate import tabulate

from constlint.records.cost import Cost
from constlint.records.measurement import JudgeIdentity, Mark
from constlint.records.rule import Constitution
from constlint.report.terminal import counted, duration, inert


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


def render_costs(costs: Sequence[Cost]) -> str:
    rows = [
        (
            inert(cost.judge),
            f"{cost.calls:,}",
            f"{cost.tokens_in:,}",
            f"{cost.tokens_out:,}",
            duration(cost.seconds),
            "as last run" if cost.is_timed else "assumed",
        )
        for cost in costs
    ]
    table = tabulate(
        rows, ("judge", "calls", "tokens in", "tokens out", "time", "rate"), disable_numparse=True
    )
    return f"{table}\n\nEstimates, less what is cached. Rules near a threshold will take more."


def render_exam(sittings: Sequence[tuple[JudgeIdentity, Sequence[Mark]]]) -> str:
    return "\n\n".join(_exam(judge, marks) for judge, marks in sittings)


def _exam(judge: JudgeIdentity, marks: Sequence[Mark]) -> str:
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
