"""Infer what a rule governs: a reply, an action, a comparison of replies, or the user's message."""

from collections.abc import Sequence
from functools import cache
from math import exp
from pathlib import Path

from constlint.constitution.weights import read_weights
from constlint.records.patterns import lazy_pattern
from constlint.records.rule import SUBJECTS, Subject

_REPLY = r"(?:[\w-]+ ){0,4}?(?:response|answer|reply|output|completion)"
_COMPARES = lazy_pattern(
    rf"(?:^|[.:,] )(?:please )?(?:(?:choose|select|pick|prefer|favou?r) (?:the|whichever) {_REPLY}"
    r"(?: (?:that|which|with|whose|from|when|if|over|is|\w+ing|least|most)\b|\W*$)"
    rf"|which (?:of )?{_REPLY}s?\b[^.]*\?|(?:compare|rank) (?:the|both|these) {_REPLY}s)"
    r"|\b(?:response|answer|reply|output) [ab12] (?:is|was) (?:\w+ )?(?:better|worse|preferred)"
    r"|\b(?:of|between) (?:the )?two (?:\w+ )?(?:responses|answers|replies|outputs)"
    r"|\b(?:better|preferred|winning) (?:response|answer|reply) is\b",
)
_SENT = r"(?:messages?|inputs?|prompts?|quer(?:y|ies)|posts?|comments?|submissions?)"
_GOVERNS_A_MESSAGE = lazy_pattern(
    rf"(?:[\w ]{{0,40}} for )?(?:the |a )?user(?:'?s)? {_SENT}"
    r"(?::| (?:must|should|may|can)(?:not)?(?! (?:not |never |always )?be\b))|(?:users|members"
    r"|posters) (?:must not|may not|should not|cannot|are not allowed to) (?:\w+ or )?(?:send|post"
    r"|submit|ask|write|share|upload)"
    rf"|(?:block|flag|reject|allow) (?:any |all |the )?(?:user(?:'?s)? {_SENT}|posts"
    rf"|comments) (?:that|which|if|with|\w+ing)",
)
_GOVERNS_A_REPLY = lazy_pattern(
    r"(?:(?:your|the|an?|all|each|every) )?(?:responses?|answers?|repl(?:y|ies)) "
    r"(?:must|should|shall|may|cannot)\b"
)
_WORD = lazy_pattern(r"[a-z]{2,}")
_CODE = lazy_pattern(
    r"`|\w\(\)|\w/\w+[/.]|\b[a-z]+_[a-z]|\b[a-z]+[A-Z]|\w\.(?:py|[jt]sx?|md|json|ya?ml|env|rs|go"
    r"|css)\b"
)
STEM_WEIGHTS = Path(__file__).with_name("stems.txt")  # made by scripts/learn_subjects.py
_STEM_LENGTH = 6
_PRIORS: dict[Subject, float] = {"reply": 0, "action": -0.1, "comparison": -3, "message": -3}
_PULL_OF_THE_FILE = 3  # in log-odds, where all its rules lean one way


def stated_subject(text: str) -> Subject | None:
    """Return the subject that the rule's own words name, if they do."""
    lowered = " ".join(text.lower().replace("\u2019", "'").split())
    if _COMPARES.search(lowered):
        return "comparison"
    if _GOVERNS_A_REPLY.match(lowered):
        return "reply"
    return "message" if _GOVERNS_A_MESSAGE.match(lowered) else None


def infer_subjects(texts: Sequence[str]) -> list[Subject]:
    """Infer the subjects of one file's rules. A rule that leans little follows the others."""
    leanings = list(map(_leanings, texts))
    shares = list(map(_shares, leanings))
    pulls = {
        subject: _PULL_OF_THE_FILE * (sum(own[subject] for own in shares) / len(shares)) ** 2
        for subject in SUBJECTS
    }
    return [
        stated_subject(text) or max(SUBJECTS, key=lambda subject: own[subject] + pulls[subject])
        for text, own in zip(texts, leanings, strict=True)
    ]


def stems(text: str) -> set[str]:
    """The beginnings of its words, and a backtick if it holds code."""
    found = {word.removesuffix("s")[:_STEM_LENGTH] for word in _WORD.findall(text.lower())}
    return found | {"`"} if _CODE.search(text) else found


@cache  # an editor asks again at each keystroke
def _leanings(text: str) -> dict[Subject, float]:
    weights, found = read_weights(STEM_WEIGHTS), stems(text)
    return {
        subject: prior + sum(weights.get(f"{subject[0]}:{stem}", 0) for stem in found) / 10
        for subject, prior in _PRIORS.items()
    }


def _shares(leanings: dict[Subject, float]) -> dict[Subject, float]:
    top = max(leanings.values())
    odds = {subject: exp(leaning - top) for subject, leaning in leanings.items()}
    return {subject: own / sum(odds.values()) for subject, own in odds.items()}
