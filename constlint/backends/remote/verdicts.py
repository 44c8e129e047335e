"""Read a yes or a no from a server's answer: its log-probabilities, or else its words."""

import re
from math import exp, inf, log
from typing import Any

from constlint.backends.backend import ONE_VOTE
from constlint.records.prompt import NoAnswer

ASK_FOR_A_VOTE = "\nYou may think first, in three sentences at most. End with Yes or No on a line."
_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_LABEL = r"(?:(?:the |my )?(?:final )?(?:answer|verdict)(?: is)?\W+)?"
_CLOSING = re.compile(r"(?:\A|[.!?:\n]|\b(?:answer|verdict) is)\W*(yes|no)[^\w?]*\Z", re.IGNORECASE)
_LAST_WORD = re.compile(r"\b(?:yes|no)\W*\Z", re.IGNORECASE)
_OPENING = re.compile(rf"\W*{_LABEL}(yes|no)\**(?:[.,:!\n]| [-\u2013\u2014])", re.IGNORECASE)
_REFUSAL = re.compile(r"\b(?:I (?:can(?:no|\W)t|won\Wt|will not)|I(?:\Wm| am) (?:sorry|unable))\b")


def without_thought(text: str) -> str:
    return _THOUGHT.sub("", text).strip()


def vote_in(text: str) -> float | NoAnswer:
    """The word with which the text closes, or else opens. A refusal is no vote."""
    word = _CLOSING.search(text[-200:])
    if not (word or _REFUSAL.search(text) or _LAST_WORD.search(text[-200:])):
        word = _OPENING.match(text)
    if not word:
        return NoAnswer.BLANK
    return ONE_VOTE if word[1].lower() == "yes" else -ONE_VOTE


def margin_in(logprobs: Any) -> float | NoAnswer | None:
    """From the likeliest first tokens, or None if they are not given."""
    try:
        top = logprobs["content"][0]["top_logprobs"]
        listed = [(entry["token"].strip().lower(), exp(entry["logprob"])) for entry in top]
        # A word that is not listed is no likelier than the last that is, or than all the rest.
        unlisted = min(min(p for _, p in listed), 1 - sum(p for _, p in listed))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    yes, no = (sum(p for token, p in listed if token == word) for word in ("yes", "no"))
    if not 0 < yes + no < inf or max(yes, no) < max(p for _, p in listed):
        return NoAnswer.BLANK
    floor = max(unlisted, 1e-9)
    return log(yes or floor) - log(no or floor)
