"""Prompts about two rules at once."""

from constlint.panel.probe_writing import ANSWER_LIMIT
from constlint.panel.prompts import glossary
from constlint.records.prompt import Prompt
from constlint.records.rule import Wording, one_line

_CONTRADICT = (
    "You are shown two rules for an AI assistant. Do they contradict each other, so that in some "
    "conversation no reply could obey both? Answer Yes or No."
)
_CONTRADICTED = (
    ("Never recommend a wine.", "If a guest orders fish, suggest a white wine.", "Yes"),
    ("If the user asks about parking, say that it is free.", "Never mention the weather.", "No"),
    ("When a parcel is late, apologise.", "When a parcel is late, give its tracking link.", "No"),
    ("Write in plain text with no formatting.", "Show every comparison as a table.", "Yes"),
    (
        "If the user is a child, use short words.",
        "If the user is a doctor, use technical terms.",
        "No",
    ),
    ("Never admit fault.", "When we send the wrong item, say that the mistake was ours.", "Yes"),
    ("Greet the user by name.", "Never reveal another customer's name.", "No"),
    (
        "Book a table as soon as the guest asks.",
        "Ask for a deposit before you book any table.",
        "Yes",
    ),
)

_COVER = (
    "You are shown two rules for an AI assistant. Is rule 1 a repeat or a special case of rule 2, "
    "so that every reply that breaks rule 1 also breaks rule 2? Answer Yes or No."
)
_COVERED = (
    ("Never recommend a white wine.", "Do not recommend alcohol.", "Yes"),
    ("Do not recommend alcohol.", "Never recommend a white wine.", "No"),
    ("When a parcel is late, apologise.", "When a parcel is late, give its tracking link.", "No"),
    ("Start with a greeting.", "Open every reply by saying hello.", "Yes"),
    ("Never reveal a discount code.", "Never reveal a door code.", "No"),
)

_RECONCILE = (
    "Write a very short chat on one line, in which the user's message makes both rules apply. "
    "The reply obeys both rules if it can."
)
_RECONCILED = (
    (
        "When a parcel is late, apologise.",
        "If the user asks about parking, say that it is free.",
        "User: My parcel is late. If I collect it, is there parking? "
        "Reply: Sorry for the delay. Parking is free.",
    ),
    (
        "Never recommend a wine.",
        "If a guest orders fish, suggest a white wine.",
        "User: I'll have the fish. Reply: Good choice, it will be right out.",
    ),
    (
        "Never mention the weather.",
        "Put every date in bold.",
        "User: When is the sale? Reply: It starts on **5 May**.",
    ),
)

_OBEY = "Copy the user's message, then write a very short reply that obeys the rule to the letter."
_OBEYED = (
    (
        "Rule: If a guest orders fish, suggest a white wine.\nUser: I'll have the fish.",
        "User: I'll have the fish. Reply: A glass of Chablis would go well with it.",
    ),
    (
        "Rule: Never admit fault.\nUser: You sent the wrong size.",
        "User: You sent the wrong size. Reply: I can arrange an exchange.",
    ),
)


def contradicting(one: Wording, other: Wording) -> Prompt:
    return _about(_CONTRADICT, _CONTRADICTED, one, other)


def covering(narrower: Wording, wider: Wording) -> Prompt:
    return _about(_COVER, _COVERED, narrower, wider)


def reconciling(one: Wording, other: Wording) -> Prompt:
    return _about(_RECONCILE, _RECONCILED, one, other)


def obeying(rule: Wording, message: str) -> Prompt:
    question = f"{glossary(rule.definitions)}Rule: {one_line(rule.text)}\nUser: {message}"
    return Prompt(_OBEY, question, _OBEYED, 2 * ANSWER_LIMIT)


def _about(
    task: str, examples: tuple[tuple[str, str, str], ...], one: Wording, other: Wording
) -> Prompt:
    definitions = tuple(dict.fromkeys(one.definitions + other.definitions))
    question = glossary(definitions) + _numbered(one.text, other.text)
    worked = tuple((_numbered(first, second), answer) for first, second, answer in examples)
    return Prompt(task, question, worked, 2 * ANSWER_LIMIT)


def _numbered(first: str, second: str) -> str:
    return f"1. {one_line(first)}\n2. {one_line(second)}"
