"""A rule's new wording: what the verifier found of it, and how it goes into a file."""

import hashlib
import json
from dataclasses import astuple

from constlint.records.frozen import frozen
from constlint.records.measurement import Evidence, Measurement
from constlint.records.rule import Example, Rule, Span, one_line


@frozen
class Edit:
    span: Span
    replacement: str  # as it is typed in the file, with any quotes and line ends


@frozen
class Change:
    """One conversation that the two wordings decide differently."""

    before: Evidence
    after: Evidence


@frozen
class Revision:
    """A wording that has been measured against a rule's own."""

    text: str
    meaning: float  # from 0 to 1: how surely it keeps the rule's
    before: float  # the rule's score on fresh probes
    after: float  # its own, on the same ones
    changes: tuple[Change, ...]
    measurement: Measurement  # as `check` makes it, so that applying it needs no model
    precedents: tuple[tuple[Example, Evidence | None], ...]
    basis: str  # see basis_of
    changed: int = 0  # how many fresh probes it decides differently; `changes` has the foremost


@frozen
class Verification:
    text: str
    meaning: float
    faults: tuple[str, ...]  # in words, which never quote a private conversation
    revision: Revision | None = None  # None if it was not measured

    @property
    def accepted(self) -> bool:
        return self.revision is not None and not self.faults


@frozen
class Fix:
    """What there is to offer for one flagged rule."""

    rule: Rule
    revision: Revision | None = None  # one that the verifier accepted
    reason: str = ""  # why there is none
    rejected: tuple[Verification, ...] = ()  # the nearest miss first
    edit: Edit | str | None = None  # or why it must be made by hand
    is_applied: bool = False
    is_conclusive: bool = True  # not so a search that a non-answer may have foiled


def basis_of(rule: Rule) -> str:
    """A digest of what a revision is verified against, beside the rule's wording."""
    facts = [one_line(rule.intent or ""), rule.priority or 0, *map(astuple, rule.examples)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]
