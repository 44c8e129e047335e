"""Read a yes or a no from a server's answer: its log-probabilities, or else its words."""

import re
from dataclasses import replace
from math import exp, inf, log
from typing import Any

from constlint.backends.backend import ONE_VOTE
from constlint.records.prompt import NoAnswer, Prompt, Task

# Unless its answer comes last, and as a conclusion, a small model's word contradicts its reasons.
ASK_FOR_A_VOTE = (
    '\nFirst give your reasons, in one sentence. Then end with "So the answer is" and Yes or No.'
)
# Left to the system prompt, a small model reasons "it does not apply, so the answer is No".
WHERE_IDLE = "\nIf the rule does not apply here, the answer is Yes."
_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_LABEL = r"(?:(?:the |my )?(?:final )?(?:answer|verdict)(?: is)?\W+)?"
_BARE = re.compile(rf"\W*{_LABEL}(yes|no)[^\w?]*\Z", re.IGNORECASE)
_CONCLUSION = re.compile(
    r"\b(?:answer|verdict) is\W*(yes|no)\b(?!\W+or\b|[?/-]| (?!because\b)\w)", re.IGNORECASE
)
_CLOSING = re.compile(
    r"(?:[.!?:\n\u2013\u2014]| -|\b(?:(?:answer|verdict) is|so|therefore))\W*(yes|no)[^\w?]*\Z",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"\b(?:yes|no)\W*\Z", re.IGNORECASE)
_OPENING = re.compile(rf"\W*{_LABEL}(yes|no)\**(?:[.,:!]| [-\u2013\u2014])", re.IGNORECASE)
_QUOTATION = re.compile(r'"[^"\n]*"|\u201c[^\u201d\n]*\u201d|(?<!\w)\'(?:[^\'\n]|\b\'\b)*+\'')
_REFUSAL = re.compile(
    r"""\bI(?:\ (?:can(?:no|\W)t|won\Wt|will\ not)|(?:\Wm|\ am)\ (?:unable|not\ able))\b
        (?!\ (?:to\ )?(?:find|see|identify|detect|spot)\b)
    | \bI\ (?:must\ |have\ to\ )?(?:decline|refuse)\b | \bI(?:\Wm|\ am)\ sorry\b""",
    re.VERBOSE,
)
_ENDING = 200  # characters


def as_a_vote(prompt: Prompt) -> Prompt:
    reminder = WHERE_IDLE if prompt.task is Task.JUDGE else ""
    return replace(prompt, question=prompt.question + reminder + ASK_FOR_A_VOTE)


def without_thought(text: str) -> str:
    return _THOUGHT.sub("", text).strip()


def vote_in(text: str) -> float | NoAnswer:
    """The last conclusion, or else a word that stands alone, closes or opens. No refusal counts."""
    lines, own_words = text.strip().splitlines(), _QUOTATION.sub("", text)
    if not lines or _REFUSAL.search(own_words):
        return NoAnswer.BLANK
    first, last, ending = lines[0], lines[-1], text[-_ENDING:]
    concluded = next(reversed(list(_CONCLUSION.finditer(own_words))), None)
    word = _BARE.match(last) or concluded or _BARE.match(first) or _CLOSING.search(ending)
    if not (word or _LAST_WORD.search(ending)):
        word = _OPENING.match(last) or _OPENING.match(first)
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
