"""One line a finding, in the form that editors and `grep` expect of a compiler."""

from constlint.records.finding import Finding, Result
from constlint.report.revisions import in_a_sentence
from constlint.report.terminal import inert
from constlint.report.text import headline, summary


def render(result: Result) -> str:
    return "\n".join([*map(_line, result.shown), summary(result)])


def _line(finding: Finding) -> str:
    return headline(finding) + in_a_sentence(finding, inert)
