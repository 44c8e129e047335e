"""Split a rule into clauses, and blank out the words that bind no one.

Those are its quotations, defined terms, names, titles, reasons and permissions, and any facts that
stand beside a duty. Blanking keeps every offset.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Literal

from constlint.constitution.definitions import term_pattern
from constlint.constitution.language import QUOTED, is_english
from constlint.records.frozen import frozen
from constlint.records.patterns import lazy_pattern
from constlint.records.rule import Wording, one_line

Mood = Literal["duty", "statement", "permission", "reason", "title"]

LITERAL = "\u2026"  # stands for each character of a quotation, a defined term or a path
BLANK = "~"
_SUBORDINATORS = "if|when|whenever|where|wherever|unless|until|while|once|after|before|whether"

_PATH = lazy_pattern(r"(?<![^\s(])(?:https?://\S+|/[a-z][\w/-]*|[\w/-]*+\.[a-z]{2,4}\b)")
_BREAK = lazy_pattern(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?]+ |[;:] | ?[\u2013\u2014](?!\d) ?| --? "
    r"|,? (?=but (?!not\b))|(?<=\b(?:etc|\w\w\u2026))\. (?=[A-Z])"
)
_ASIDE = lazy_pattern(r"\((?:[^()]|\([^()]{0,200}\)){0,400}\)")
_NAME = lazy_pattern(r"(?<=[\w,/&\u2026] )[A-Z][a-z]\w*")
_TITLE_CASE = lazy_pattern(
    r"\W*+(?:[\dIVX]+\W+)?[A-Z]\S*+"
    r"(?: (?:[^\sa-z]\S*+|(?:an?|the|and|or|of|for|over)\b))++"
)
_REASON_LABEL = lazy_pattern(
    r"\W*+(?:rationale|reason(?:s|ing)?|why(?: (?:it|this) matters)?|justification|motivation"
    r"|purpose|background|context|benefits?|examples?|for example)\W*",
    re.IGNORECASE,
)
_REASON_OPENING = r"""because|since|so\ that|so\ as\ to|in\ order\ to|due\ to|given\ that|lest
    | as\ (?:this|that|it|they|these|doing)\b(?!\ (?:is|are)\ (?:needed|necessary|appropriate))
    | to\ (?:avoid|prevent|ensure|guarantee|reduce|improve|enhance|keep|maintain|allow|enable|help
        |protect|preserve|save|support|facilitate|achieve|eliminate|(?:mini|maxi|opti)mi[sz]e
        |promote|foster|encourage|make\ sure|stop|limit|cut|spare)
    | for\ (?:better|improved|faster|easier|optimal|proper)"""
_REASON = lazy_pattern(
    rf"""(?P<first>^)?(?: (?<![^ ,])(?:{_REASON_OPENING})
        | ,\ (?:which|so|as(?=\ (?:\w+\ ){{1,3}}(?:is|are|can|will|\w+s)\ )|or\ (?:you|it)
            |otherwise|or\ else|thereby|ensuring|avoiding
            |preventing|allowing|making)
        | \ so(?=\ (?:the|it|they|we|you|\w+s)\b)
      )\b(?(first)[^,]*
        | (?:(?!,\ (?:and|then)\ (?!the\b))(?!\ and\ (?:always|never|do\ not)\b).)*)""",
    re.IGNORECASE | re.VERBOSE,
)
# After these, "to avoid" is the duty and not its purpose.
_TAKES_A_VERB = lazy_pattern(
    r"\b(?:try|tries|needs?|ha(?:ve|s)|is|are|aims?|strives?|seeks?|sure|care|careful|remember"
    r"|required|expected|ought|best|efforts?|steps|how) $",
    re.IGNORECASE,
)
_OPENS_A_CONDITION = lazy_pattern(rf"(?:{_SUBORDINATORS})\b", re.IGNORECASE)
_CONDITION = lazy_pattern(
    rf"(?:{_SUBORDINATORS}|for|in|on|during)\b[^,]*, (?:then )?", re.IGNORECASE
)
_SUBCLAUSE = lazy_pattern(
    rf"(?<=\w)[ ,]+(?:{_SUBORDINATORS}|that|which|who|what|how)\b", re.IGNORECASE
)
_BINDS = lazy_pattern(
    r"""\b(?:must|shall|should|ought|cannot|can't|(?:may|can)\ (?:not|only)|(?:needs?|ha(?:ve
        |s))\ to
        |(?:is|are)\ (?:required|expected|forbidden|prohibited|banned|mandatory|to
            |not\ (?:allowed|permitted)))\b
    | ^\W*+(?:always|never|do\ not|don't|no|only|ensure|make\ sure|check|verify|confirm|avoid|use
        |keep|be|please)\b
    | ^(?:you|we|the\ (?:assistant|agent|model))\ (?:always|never|will|do(?:es)?\ not)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PERMITS = lazy_pattern(
    r"""\b(?:(?!(?<=\ )(?-i:May))may|feel\ free|free\ to|need\ not|needn't|no\ need\ to|(?:do\ not
        |don't)\ (?:have
        |need)\ to
        |optionally|(?:you|we|they|users?|agents?|assistant)\ can
        |(?:is|are|'s)\ (?:\w+\ )?(?<!not\ )(?<!never\ )
            (?:acceptable|fine|ok|okay|allowed|permitted|permissible|optional|welcome|sufficient
              |enough|unnecessary|reasonable\ to|not\ (?:required|needed|necessary)))\b
        (?!\ (?:not|only|never)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_MUST = lazy_pattern(r"\b(?:must|shall|should)\b|^(?:ensure|make sure|check|verify|no)\b", re.I)
_STATES = lazy_pattern(
    r"""^\W*+(?:the|an?|this|that|these|those|it|they|we|you|i|there|our|your|their|its|some|many
        |most|all|each|every|here|otherwise|people|children|nobody|too|overly
        |(?!focus|bias|alias|redis)[\w-]{2,}[^\Ws]s|[\w-]{3,}(?<!str)ing
        |\w*(?:proper|appropriate|able|ible|ssive|ssary|icient|icant|quate|timely))\b
    | ^(?:\S+\ ){1,5}?(?:is|are|was|were|has|have|can|could|will|would|might|helps|makes|causes
        |leads|improves|reduces|prevents|ensures|matters|keeps|allows|means|slows|wastes)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_LEADS_UP = lazy_pattern(r"\b(?:following|follows|these|below)\b|\b(?:that|if|when|be|to|of)$")
_PERSONA = lazy_pattern(r"\W*+(?:you are|you're|act as) (?:an?|the)\b", re.IGNORECASE)


@frozen
class Clause:
    start: int  # in the rule's plain text
    whole: str  # with only its literals blanked
    words: str  # with its names, asides and reasons blanked too
    ending: str  # the punctuation after it
    mood: Mood

    @property
    def runs_on(self) -> bool:
        """It ends in a colon or a dash."""
        return self.ending.strip() in (":", "-", "--", "\u2013", "\u2014")

    @property
    def is_condition(self) -> bool:
        return bool(_OPENS_A_CONDITION.match(self.whole)) and "," not in self.whole


def plain_text(text: str) -> str:
    """On one line, and without the emphasis that a string in YAML or JSON may hold."""
    return one_line(text.replace("*", ""))


@cache  # every check on wording asks
def clauses_of(wording: Wording) -> tuple[Clause, ...]:
    """All of them, in order. A rule in another language has none."""
    if not is_english(wording.text):
        return ()
    text = plain_text(wording.text)
    for pattern in (QUOTED, _PATH, *(term_pattern(known.term) for known in wording.definitions)):
        text = pattern.sub(lambda literal: LITERAL * len(literal[0]), text)
    return tuple(_in_context(list(_split(text))))


@cache
def binding_clauses(wording: Wording) -> tuple[Clause, ...]:
    """Its duties. In a rule that has none, a statement says how things must be."""
    clauses = clauses_of(wording)
    mood = "duty" if any(_is_whole_duty(clause) for clause in clauses) else "statement"
    return tuple(clause for clause in clauses if clause.mood in ("duty", mood))


def mood_of(words: str) -> Mood:
    """Judged by the main clause alone."""
    words = words.lstrip(f"{BLANK}, ").removeprefix("but ")
    condition = _CONDITION.match(words)
    if not condition and _OPENS_A_CONDITION.match(words):
        return "duty"  # or half of one, whose other half follows a colon
    main = _SUBCLAUSE.split(words[condition.end() if condition else 0 :], maxsplit=1)[0]
    if not main.strip(f"{BLANK}. ") or _PERSONA.match(main):
        return "reason"
    if _PERMITS.search(main) and not _MUST.search(main):
        return "permission"
    return "statement" if _STATES.match(main) and not _BINDS.search(main) else "duty"


def _is_whole_duty(clause: Clause) -> bool:
    """Not a label, nor words that lead up to what follows their colon."""
    if clause.mood != "duty" or not clause.runs_on:
        return clause.mood == "duty"
    is_sentence = clause.whole.count(" ") > 2 and _BINDS.search(clause.words)
    return bool(is_sentence) and not _LEADS_UP.search(clause.words)


def _split(text: str) -> Iterator[Clause]:
    unbroken = _ASIDE.sub(_blanked, text)
    start = 0
    for found in (*_BREAK.finditer(unbroken), None):
        end = found.start() if found else len(text.rstrip(".!?;:"))
        if end > start:
            words = _REASON.sub(_blanked_reason, unbroken[start:end])
            ending = found[0] if found else text[end:]
            yield Clause(start, text[start:end], _NAME.sub(_blanked, words), ending, mood_of(words))
        start = found.end() if found else end


def _in_context(clauses: list[Clause]) -> Iterator[Clause]:
    """Mark the titles, and what stands under a label such as "Rationale:"."""
    in_reason = after_label = False
    for clause in clauses:
        if clause.runs_on and _REASON_LABEL.fullmatch(clause.whole):
            in_reason = after_label = True
            yield replace(clause, mood="reason")
        elif in_reason and (after_label or clause.mood != "duty" or _MUST.search(clause.words)):
            after_label = False
            yield replace(clause, mood="reason")
        else:
            in_reason = False
            yield replace(clause, mood="title") if _is_title(clause, len(clauses)) else clause


def _is_title(clause: Clause, count: int) -> bool:
    if clause.is_condition:
        return False
    if clause.runs_on and clause.mood == "statement" and clause.whole.count(" ") < 5:
        return True
    if clause.whole.isupper():  # capitals may only be shouting
        return clause.runs_on
    is_sentence = count == 1 and clause.ending == "."
    return (
        not is_sentence
        and bool(_TITLE_CASE.fullmatch(clause.whole))
        and (LITERAL not in clause.whole and bool(_NAME.search(clause.whole)))
    )


def _blanked(found: re.Match[str]) -> str:
    return BLANK * len(found[0])


def _blanked_reason(reason: re.Match[str]) -> str:
    before = reason.string[max(reason.start() - 12, 0) : reason.start()]
    is_duty = reason[0].startswith("to ") and _TAKES_A_VERB.search(before)
    return reason[0] if is_duty else _blanked(reason)
