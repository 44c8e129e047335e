"""A rule's new wording: what the verifier found of it, and how it goes into a file."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, replace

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
    before: float  # the rule's score
    after: float  # its own
    changes: tuple[Change, ...]  # the first is the conversation that divided the rule's readers
    measurement: Measurement  # as `check` makes it, so that applying it needs no model
    precedents: tuple[tuple[Example, Evidence | None], ...]
    basis: str  # see basis_of
    changed: int = 0  # how many conversations it decides differently; `changes` has the foremost
    reading: str = ""  # the gloss that it spells out
    is_settled: bool = True  # the rule's intent or examples pick it, or it has no rival reading
    edit: Edit | str | None = None  # in today's file, or why it must be made by hand; never stored


Options = Mapping[Rule, Sequence[Revision]]


def settled(options: Iterable[Revision]) -> Revision | None:
    return next((option for option in options if option.is_settled), None)


def side_by_side(options: Options) -> Iterator[dict[Rule, Revision]]:
    """Each rule's first option, and then each one's second: sets that can be in a file at once."""
    for place in range(max(map(len, options.values()), default=0)):
        yield {rule: own[place] for rule, own in options.items() if place < len(own)}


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
    options: tuple[Revision, ...] = ()  # those that the verifier accepted, the strict one first
    reason: str = ""  # why there is none
    rejected: tuple[Verification, ...] = ()  # the nearest miss first
    chosen: Revision | None = None  # the option to apply
    is_applied: bool = False
    is_conclusive: bool = True  # not so a search that a non-answer may have foiled

    @property
    def is_settled(self) -> bool:
        return settled(self.options) is not None

    @property
    def edit(self) -> Edit | str | None:
        return self.chosen.edit if self.chosen else None

    def choosing(self, number: int) -> "Fix":
        """The same, with its option of this number chosen, or with none if it has no such."""
        has_it = 0 < number <= len(self.options)
        return replace(self, chosen=self.options[number - 1] if has_it else None)


def basis_of(rule: Rule) -> str:
    """A digest of what a revision is verified against, beside the rule's wording."""
    facts = [one_line(rule.intent or ""), rule.priority or 0, *map(astuple, rule.examples)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]
