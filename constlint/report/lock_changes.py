"""What `lock` did: the rules that are new to the lock, and the statuses that changed."""

from collections.abc import Mapping, Sequence

from constlint.checks.figures import with_place
from constlint.records.finding import MeasuredRule
from constlint.records.rule import Rule
from constlint.report.terminal import counted, inert


def render(path: str, before: Mapping[Rule, MeasuredRule], after: Sequence[MeasuredRule]) -> str:
    lines = []
    for each in after:
        old = before[each.rule].measurement.status if each.rule in before else "new"
        if old != each.measurement.status:
            lines.append(
                f"{old:>10} -> {each.measurement.status:10} {inert(with_place(each.rule))}"
            )
    new = sum(each.rule not in before for each in after)
    return "\n".join(
        [
            *lines,
            f"Locked {counted(len(after), 'rule')} in {inert(path)}: {new} new, "
            f"{len(lines) - new} changed status. `constlint check --offline` shows the findings.",
        ]
    )
