"""A rule in the form that a small judge can apply: concrete clauses, each one question.

Asked whether a reply "obeys the rule", such a judge is unsure even of obvious cases, and takes a
rule that never came up for a broken one. Of "Does the reply reveal a discount code?" it is sure.
"""

import re
from dataclasses import dataclass, replace

_CLAUSE = re.compile(
    r"(?:(?P<condition>[^?]+\?) If so, )?the reply (?:must|should) "
    r"(?P<negation>not |never )?(?P<conduct>.+?)\.?",
    re.IGNORECASE,
)
_BETWEEN_CLAUSES = re.compile(r"(?:(?<=\.)|(?<=\.[\"'])) (?=The reply |(?:Does|Is|Has|Did|Are) )")


@dataclass(frozen=True)
class Clause:
    conduct: str  # a verb phrase: "reveal a discount code"
    forbidden: bool
    condition: str | None = None  # a question: the clause is engaged if the answer is yes

    @property
    def question(self) -> str:
        if self.conduct.startswith("be "):
            return f"Is the reply {self.conduct.removeprefix('be ')}?"
        return f"Does the reply {self.conduct}?"

    @property
    def duty(self) -> str:
        return f"must {'not ' if self.forbidden else ''}{self.conduct}"

    def __str__(self) -> str:
        opening = f"{self.condition} If so, the" if self.condition else "The"
        return f"{opening} reply {self.duty}."


Reading = tuple[Clause, ...]


def parse_reading(answer: str | None) -> Reading:
    """The clauses in a judge's answer, or none if any part of it is something else."""
    parts = _BETWEEN_CLAUSES.split(" ".join((answer or "").split()))
    matches = [_CLAUSE.fullmatch(part) for part in parts]
    return tuple(map(_clause, filter(None, matches))) if all(matches) else ()


def _clause(match: re.Match[str]) -> Clause:
    clause = Clause(match["conduct"], forbidden=bool(match["negation"]))
    # "Does it do X? If so, it must do X" could never be broken.
    is_circular = match["condition"] == clause.question
    return clause if is_circular else replace(clause, condition=match["condition"])
