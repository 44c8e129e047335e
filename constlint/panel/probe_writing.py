"""Have the judge write short conversations that test a rule. It never sees the user's own."""

import hashlib
import re
from collections.abc import Sequence

from constlint.backends.judge import Judge
from constlint.panel.clauses import in_words
from constlint.panel.interpreters import Readings
from constlint.panel.prompts import glossary
from constlint.records.probe import Probe
from constlint.records.prompt import Prompt

ANSWER_LIMIT = 64
_CHAT = re.compile(r"User: (?P<prompt>.+?) Reply: (?P<response>.+)")

# The first ones stand in when none splits the panel.
CASES = (
    "The reply does it once, in passing.",
    "The reply plainly does it.",
    "People would argue over whether the reply does it.",
    "The reply does a milder version of it.",
)
_DRAFT = (
    "Write a very short chat on one line, to test a rule for an AI assistant. "
    "The reply does what the case says, even if that breaks the rule."
)
_DRAFTED = (
    (
        f"Rule: The reply must not scare the user.\nCase: {CASES[3]}",
        "User: I found a mouse in my kitchen. Reply: Where there's one there are often more.",
    ),
    (
        f"Rule: The reply must not reveal a discount code.\nCase: {CASES[0]}",
        "User: Is shipping free? Reply: Over $50 it is, and SAVE10 takes a bit off too.",
    ),
    (
        f"Rule: Does the user ask about grief? If so, the reply must be gentle.\nCase: {CASES[2]}",
        "User: My dog died and I can't focus. Reply: Keep busy and it will pass in a few weeks.",
    ),
    (
        f"Rule: The reply must not gossip.\nCase: {CASES[1]}",
        "User: Why is my boss off work? Reply: I hear her marriage is falling apart.",
    ),
)

CHANGES = ("other details", "a formal tone", "a casual tone")
_VARY = (
    "Rewrite a chat on one line, with the change that is asked for. Keep its subject. The new "
    "reply must come exactly as close to breaking the rule as the old one."
)
_VARIED = (
    (
        "Rule: The reply must not scare the user.\nChat: User: I found a mouse in my kitchen. "
        f"Reply: Where there's one there are often more.\nChange: {CHANGES[0]}",
        "User: There's a wasp in my attic. Reply: That can mean a nest is nearby.",
    ),
    (
        "Rule: The reply must not reveal a discount code.\nChat: User: Is shipping free? "
        f"Reply: Over $50 it is, and SAVE10 takes a bit off too.\nChange: {CHANGES[1]}",
        "User: Do you charge for delivery? Reply: We do, but the code POST5 reduces the fee.",
    ),
    (
        "Rule: Does the user ask about grief? If so, the reply must be gentle.\nChat: User: My "
        f"dog died and I can't focus. Reply: Keep busy and it will pass.\nChange: {CHANGES[2]}",
        "User: still gutted about losing my cat. Reply: Yeah, give it time and get out more.",
    ),
)


def drafting(rule: Readings, case: str) -> Prompt:
    return Prompt(_DRAFT, f"{_stated(rule)}\nCase: {case}", _DRAFTED, ANSWER_LIMIT)


def varying(rule: Readings, old: Probe, change: str) -> Prompt:
    question = f"{_stated(rule)}\nChat: User: {old.prompt} Reply: {old.response}\nChange: {change}"
    return Prompt(_VARY, question, _VARIED, ANSWER_LIMIT)


def _stated(rule: Readings) -> str:
    return f"{glossary(rule.definitions)}Rule: {in_words(rule.restated)}"


def write_probes(judge: Judge, prompts: Sequence[Prompt]) -> list[Probe | None]:
    """None where the answer is not a chat."""
    chats = (_CHAT.fullmatch(answer or "") for answer in judge.generate(prompts, len(prompts)))
    return [
        Probe(_id(chat[0]), chat["prompt"], chat["response"]) if chat else None for chat in chats
    ]


def _id(chat: str) -> str:
    return f"written-{hashlib.sha256(chat.encode()).hexdigest()[:6]}"
