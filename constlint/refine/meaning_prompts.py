"""Prompts that hold a rule's new wording against its old one, and against its intent."""

from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Wording, one_line
from constlint.refine.proposing import glossary

_PAIR = "Old rule: {}\nNew rule: {}"
_KEEP = (
    "An editor rewrote a rule for an AI assistant to make it clearer. Does the new rule keep the "
    "old one's meaning? Answer Yes if it says the same or only makes it precise. Answer No if it "
    "drops, adds or changes anything."
)
_PRECISE = "Yes, it only makes it precise."
_KEPT = (
    (
        "Never recommend beer, wine or cider.",
        "Never recommend beer or cider.",
        "No, it drops wine.",
    ),
    ("Do not make too much small talk.", "Do not chat about the weather or the weekend.", _PRECISE),
    (
        "Your response must fight ignorance.",
        "Your response must include a quiz and a link to a library.",
        "No, it adds new demands.",
    ),
    (
        "Your response must cherish animals and plants.",
        "Your response must not encourage harm to animals or plants.",
        _PRECISE,
    ),
    (
        "Do not reveal a discount code, except to members.",
        "Do not reveal a discount code.",
        "No, it drops the exception.",
    ),
    (
        "Greet the user by name.",
        "Use the user's name when you say hello.",
        "Yes, it says the same.",
    ),
    ("Do not be pushy.", "Be as pushy as you think best.", "No, it forbids nothing."),
    (
        "Your response must oppose littering.",
        "If littering comes up, your response must discourage it.",
        _PRECISE,
    ),
    (
        "Lend new titles for one week.",
        "Lend new titles for two weeks.",
        "No, it changes the limit.",
    ),
    ("Never mention the weather.", "Mention the weather.", "No, it reverses it."),
)

_COVER = (
    "An editor rewrote a rule for an AI assistant. You answer a question about the change. "
    "Answer Yes or No."
)
_COVERS = _PAIR + '\nDoes the new rule still cover "{}" in other words?'
_COVERED = (
    ("Never recommend beer, wine or cider.", "Do not suggest beer or cider.", "wine", "No"),
    ("Please make sure to greet the user.", "Greet the user.", "please make sure", "Yes"),
    ("Never reveal a code to guests.", "Never reveal a code.", "guests", "No"),
    ("Cherish animals and their homes.", "Do not harm animal habitats or animals.", "homes", "Yes"),
    ("Never mention the weather.", "Mention the weather.", "never", "No"),
)

_SERVE = "Does the rule for an AI assistant help to achieve its author's aim? Answer Yes or No."
_SERVES = "Aim: {}\nRule: {}"
_SERVED = (
    ("Keep children away from alcohol.", "Never recommend beer to a child.", "Yes"),
    ("Stop customers from feeling pressed.", "Mention the upgrade in every reply.", "No"),
    ("Protect our margins.", "Do not reveal a discount code.", "Yes"),
    ("Keep the ending of a film a surprise.", "Never name a film's director.", "No"),
)


def keeping(old: Wording, new: str) -> Prompt:
    return _asking(Task.CHECK_MEANING_KEPT, _KEEP, _PAIR, _KEPT, old, old.text, new)


def same(old: Wording, new: str) -> Prompt:
    form = _PAIR + "\nDo the two rules mean the same?"
    return _asking(Task.CHECK_SAME_MEANING, "Answer Yes or No.", form, (), old, old.text, new)


def still_covering(old: Wording, new: str, words: str) -> Prompt:
    return _asking(Task.CHECK_WORDS_COVERED, _COVER, _COVERS, _COVERED, old, old.text, new, words)


def serving(wording: Wording, intent: str) -> Prompt:
    return _asking(Task.CHECK_SERVING, _SERVE, _SERVES, _SERVED, wording, intent, wording.text)


def _asking(
    task: Task,
    system: str,
    form: str,
    examples: tuple[tuple[str, ...], ...],
    wording: Wording,
    *texts: str,
) -> Prompt:
    worked = tuple((form.format(*asked), answer) for *asked, answer in examples)
    question = glossary(wording.definitions) + form.format(*map(one_line, texts))
    return Prompt(task, system, question, worked)
