"""A rule's new wording: what the verifier found of it, and how it goes into a file."""

import hashlib
import json
from dataclasses import astuple, dataclass, replace

from constlint.records.measurement import Evidence, Measurement
from constlint.records.rule import Example, Rule, Span, one_line


@dataclass(frozen=True)
class Edit:
    span: Span
    replacement: str  # as it is typed in the file, with any quotes and line ends


@dataclass(frozen=True)
class Change:
    """One conversation that the two wordings decide differently."""

    before: Evidence
    after: Evidence

    def without_private_text(self) -> "Change":
        return Change(self.before.without_private_text(), self.after.without_private_text())


@dataclass(frozen=True)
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
    private: bool = False  # it quotes one of the user's conversations

    def without_private_text(self) -> "Revision | None":
        if self.private:
            return None
        changes = tuple(change.without_private_text() for change in self.changes)
        return replace(self, changes=changes, measurement=self.measurement.without_private_text())


def basis_of(rule: Rule) -> str:
    """A digest of what a revision is verified against, beside the rule's wording."""
    facts = [one_line(rule.intent or ""), rule.priority or 0, *map(astuple, rule.examples)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]
