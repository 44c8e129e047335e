"""The rule sets a goal with no end, such as to "minimize" or "promote" something.

Why: one reader asks that every reply work towards the goal, and another only that no reply work
against it. Say what a reply must do, or must not.

Bad: Your response must promote wellbeing.
Good: If the user says that they feel unsafe, give a helpline number.
"""

import re
from collections.abc import Iterator

from constlint.checks.drafting.phrases import english_rules, listed
from constlint.records.finding import Finding
from constlint.records.rule import Constitution

_GOAL = re.compile(
    r"""(?:^|[.;:,]\ |\ -\ |[\u2013\u2014]\ ?|\b(?:must|should|shall|always|and)\ )(?:\w+ly\ )?
    (?P<verb>
        (?:minimi|maximi|optimi|prioriti)[sz]e
      | (?:strive|aim|seek|endeavou?r)\ (?:to|for)
      | promote | foster | uphold | advance(?=\ the\b) | champion | cultivate | nurture | embody
      | oppose | respect | exhibit
        # Telling someone to do a thing, or showing how, is a deed and not a goal.
      | (?:en|dis)courage(?!\ (?:the\ )?\w+\ (?:to|from)\b) | demonstrate(?!\ how\b)
    )\b(?!\ \u2026)""",
    re.IGNORECASE | re.VERBOSE,
)
_FORBIDDING = re.compile(r"\b(?:not|never|avoid|no)\b|n't", re.IGNORECASE)
_NEW_DUTY = re.compile(r"[.;]|\bbut\b|\b(?:must|should|shall)\b", re.IGNORECASE)
_LOOK_BACK = 300  # characters


def check(constitution: Constitution) -> Iterator[Finding]:
    for rule, words in english_rules(constitution):
        hits = _GOAL.finditer(words)
        if found := listed(hit["verb"] for hit in hits if not _is_forbidden(words, hit)):
            message = f"open-ended goal {found}; say what a reply must do, or must not"
            yield Finding("open-goal", "warning", rule, message)


def _is_forbidden(words: str, hit: re.Match[str]) -> bool:
    """As "promote" is in "Never praise, promote or sell tobacco"."""
    before = words[max(hit.start() - _LOOK_BACK, 0) : hit.start("verb")]
    return bool(_FORBIDDING.search(_NEW_DUTY.split(before)[-1]))
