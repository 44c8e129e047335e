"""One self-contained page: rules ranked, a heat map of strategies, and each rule's evidence."""

import re
from collections import defaultdict

from constlint.records.finding import Finding, MeasuredRule, Result
from constlint.records.frozen import frozen
from constlint.records.measurement import Calibration
from constlint.records.rule import Rule
from constlint.report.revisions import decision, title
from constlint.report.text import advice, summary

# The page goes to standard output, where a terminal or a CI runner would obey these.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|(?<=##)\[|:(?=:)")


@frozen
class _Entry:
    measured: MeasuredRule
    findings: list[Finding]


def render(result: Result) -> str:
    import jinja2

    findings: defaultdict[Rule, list[Finding]] = defaultdict(list)
    for finding in result.findings:
        findings[finding.rule].append(finding)
    # Scores compare only within one calibration, so each gets a ranking of its own.
    rankings: defaultdict[Calibration | None, list[_Entry]] = defaultdict(list)
    for measured in sorted(result.rules, key=_score, reverse=True):
        rankings[measured.calibration].append(_Entry(measured, findings[measured.rule]))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("constlint.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        rankings=rankings,
        ruleless=[finding for finding in result.findings if not finding.rule.id],
        summary=" ".join([summary(result), *advice(result)]),
        title=title,
        decision=decision,
    )
    head, opening, body = page.partition("<body>")
    page = head + opening + _ACTIVE.sub(lambda hit: f"&#{ord(hit[0])};", body)
    # In ASCII the page survives any shell's redirection.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _score(measured: MeasuredRule) -> float:
    score = measured.measurement.score
    return -1 if score is None else score
