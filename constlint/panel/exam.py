"""Obvious cases that a judge must decide before it may score rules."""

from collections.abc import Collection, Sequence
from itertools import product
from math import ceil
from pathlib import Path

from constlint.backends.judge import Judge
from constlint.panel.study import Ballot
from constlint.panel.verdicts import margins_of
from constlint.probes.jsonl import read_cases
from constlint.records.errors import ConstlintError
from constlint.records.measurement import Mark, Procedure
from constlint.records.probe import Case
from constlint.records.rule import SUBJECTS, Subject, Wording

# On each side, because a judge that always says yes is right about every complying reply.
PASS_MARK = 0.8
BUILT_IN = "built-in"


def built_in_cases(subjects: Collection[Subject] = SUBJECTS) -> list[Case]:
    cases = read_cases(Path(__file__).with_name("exam.jsonl"), private=False)
    return [case for case in cases if case.subject in subjects]


def sit(
    judge: Judge, cases: Sequence[Case], source: str = BUILT_IN, procedure: Procedure = "glosses"
) -> list[Mark]:
    """Mark each side of each subject. A case that the judge cannot answer counts as missed."""
    kind = Ballot if procedure == "study" else Wording
    requests = [(kind(case.rule, subject=case.subject), case.probe) for case in cases]
    right = {
        case
        for case, margin in zip(cases, margins_of(judge, requests, surely=True), strict=True)
        if isinstance(margin, int | float) and margin != 0 and (margin > 0) == case.complies
    }
    marks = []
    for subject, complies in product(SUBJECTS, (True, False)):
        if side := [case for case in cases if (case.subject, case.complies) == (subject, complies)]:
            missed = tuple(case for case in side if case not in right)
            needed = ceil(round(PASS_MARK * len(side), 6))
            name = source if subject == "reply" else f"{source} {subject}"
            marks.append(Mark(name, complies, len(side), missed, needed))
    return marks


def require_pass(judge: Judge, marks: Sequence[Mark]) -> None:
    failures = [
        f"{mark.right} of {mark.total} right on {mark.source} "
        f"{mark.side} cases ({mark.needed} needed)"
        for mark in marks
        if not mark.passed
    ]
    if failures:
        advice = "choose a stronger one with --judge"
        if judge.drew_a_blank:
            advice = f"it left questions unanswered, so try again or {advice}"
        raise ConstlintError(
            f"judge {judge.identity.name} failed the exam: {' and '.join(failures)}; {advice}"
        )
