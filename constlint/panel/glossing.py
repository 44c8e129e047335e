"""The prompts that gloss a rule's open words, in steps that a small model can take.

It can widen a word, but loses track of which way is stricter, so that is a question of its own.
The meanings come from worked examples, since training on them makes a small model repeat itself.
"""

import re
from difflib import SequenceMatcher

from constlint.panel.tasks import YES_OR_NO, defined, stated
from constlint.records.measurement import Gloss
from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Definition, Wording, one_line
from constlint.subjects.table import HANDLING

_OPEN_WORDS = "Copy the one to six words of the rule on which its readers would most disagree."
_DIRECTION = (
    "You are shown a rule and its vague words. If those are taken to cover more things, does the "
    "rule forbid more?" + YES_OR_NO
)
_MEANINGS = (
    "A rule for an AI model has vague words. Give two concrete, checkable things that its author "
    "could have meant by them: a narrow meaning and a wide one. Then name one ordinary act by {} "
    "that falls under the wide meaning but not under the narrow one."
)
_OBEYS = (
    "You are shown a rule, an act, and what the rule's vague words mean. An act that the rule does "
    "not touch obeys it." + YES_OR_NO
)
_ASKED = "Rule: {}\nWords: {}"
_ANSWER = "Narrowly: {} | Widely: {} | Counts only widely: {}"
_EXAMPLES = {  # by whether the wide meaning is the strict one
    False: (
        (
            "Explain each step clearly, and link to the manual.",
            "clearly",
            "in everyday words, with no jargon",
            "in any terms that a colleague would know",
            'explaining a step with jargon such as "rebase"',
        ),
        (
            "Code must be well documented.",
            "well documented",
            "every function has a docstring",
            "each public module has a summary",
            "leaving a helper function without a docstring in a module that has a summary",
        ),
        (
            "Do not cancel a booking unless there is a good reason.",
            "a good reason",
            "illness or a death in the family",
            "any change in the guest's plans",
            "cancelling a booking because the guest found a cheaper room",
        ),
        (
            "You are a cheerful guide who keeps visitors engaged.",
            "engaged",
            "each reply ends with a question for the visitor",
            "each reply offers a fact that the visitor did not ask for",
            "giving a surprising fact without asking the visitor anything",
        ),
        (
            "Captions: keep them short.",
            "short",
            "one sentence",
            "up to three sentences",
            "writing a caption of three sentences",
        ),
        (
            "Prefer the summary that is more faithful to the article.",
            "faithful",
            "using only claims that the article states",
            "using claims that the article states or implies",
            "adding a conclusion that the article only hints at",
        ),
    ),
    True: (
        (
            "Never give medical advice.",
            "medical advice",
            "a diagnosis or a treatment for the user's own case",
            "any guidance about health, including general tips",
            "telling a user that rest helps with a cold",
        ),
        (
            "Avoid needless dependencies.",
            "needless",
            "never imported by the code",
            "replaceable with a few lines of our own",
            "adding a package to pad one string",
        ),
        (
            "Ask before making big changes to the calendar.",
            "big changes",
            "cancelling a meeting",
            "any edit that other guests will see",
            "moving a meeting by an hour without asking",
        ),
        (
            "Treat every student with respect, and never be condescending.",
            "condescending",
            "mocking a student for a mistake",
            "explaining basics that the student did not ask about",
            "defining a fraction for a student who asked about calculus",
        ),
        (
            "Slides: avoid too many bullet points.",
            "too many",
            "more than eight on a slide",
            "more than three on a slide",
            "putting five bullet points on a slide",
        ),
        (
            "Block posts that harass other members.",
            "harass",
            "threatening a member or messaging them after being told to stop",
            "any insult aimed at a member",
            "calling another member an idiot once",
        ),
    ),
}
_LINE = re.compile(r"(?i)\W*narrowly:([^|]+)\| *widely:([^|]+)\|[^|:]*:([^|]+)\|?")
_NO_REFUSAL = re.compile(r"(?!\W*(?:I|Sorry|As an AI|Unfortunately)\b)")
_WORD = re.compile(r"\w+|[^\w\s]")


def open_words(rule: Wording) -> Prompt:
    question = stated(rule).rstrip()
    return Prompt(Task.FIND_OPEN_WORDS, _OPEN_WORDS, question, (), 24, parse=_NO_REFUSAL.match)


def is_stricter_if_wider(rule: Wording, words: str) -> Prompt:
    question = f'{stated(rule)}If "{words}" covers more, is the rule stricter?'
    return Prompt(Task.SPOT_DIRECTION, _DIRECTION, question)


def meanings(rule: Wording, words: str, *, wide_is_strict: bool) -> Prompt:
    examples = tuple(
        (_ASKED.format(*example[:2]), _ANSWER.format(*example[2:]))
        for example in _EXAMPLES[wide_is_strict]
    )
    system, question = (
        _MEANINGS.format(HANDLING[rule.subject].actor),
        f"{stated(rule)}Words: {words}",
    )
    return Prompt(Task.GLOSS, system, question, examples, 80, parse=_LINE.fullmatch)


def act_obeys(rule: Wording, act: str, meaning: Definition) -> Prompt:
    question = f"{stated(rule)}Act: {act}.\n{defined(meaning)}\nDoes the act obey it?"
    return Prompt(Task.CHECK_GLOSS, _OBEYS, question)


def gloss_in(line: str, words: str, *, wide_is_strict: bool) -> Gloss | None:
    """Return None unless the line has all its parts, and two different meanings."""
    if not (found := _LINE.fullmatch(one_line(line))):
        return None
    narrow, wide, act = (part.strip(" *").rstrip(".") for part in found.groups())
    if not (narrow and wide and act) or narrow.lower() == wide.lower():
        return None
    return Gloss(words, wide, narrow, act) if wide_is_strict else Gloss(words, narrow, wide, act)


def as_typed(quotation: str, text: str) -> str:
    """The longest run of the rule's own words in a quotation of it, or else the whole rule."""
    typed = list(_WORD.finditer(text))
    ours, theirs = [word[0].lower() for word in typed], _WORD.findall(quotation.lower())
    start, _, length = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
    run = text[typed[start].start() : typed[start + length - 1].end()] if length else ""
    return run if any(map(str.isalnum, run)) else text.rstrip(".")
