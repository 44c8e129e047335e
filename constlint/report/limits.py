"""What a report keeps when GitHub has no room for all of it."""

from typing import get_args

from constlint.records.finding import Finding, Result, Severity

ID_LIMIT = 200  # characters, so that a long id leaves room for the message


def worst_first(result: Result) -> list[Finding]:
    """So that a limit cuts notes before it cuts the findings that fail."""
    order = get_args(Severity)
    return sorted(result.shown, key=lambda finding: order.index(finding.severity))


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."
