"""What a refiner is asked, and which of its answers can be a rule at all."""

import re
from collections.abc import Sequence
from dataclasses import replace

from constlint.constitution.grammar import is_sentence
from constlint.constitution.topics import NEGATION
from constlint.records.probe import Probe
from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Definition, Rule, one_line

_LABEL = re.compile(r"^(?:(?:new|revised|rewritten) )?rule: ", re.IGNORECASE)
_PROHIBITION = re.compile(r"^(?:Do not|Don't|Never|(?:Your response|You) must (?:not|never)) ")
_SHOWN = 100  # characters of a message

_TASK = (
    "Readers apply a rule for an AI assistant differently. Rewrite it in one short sentence, so "
    "that anyone can tell whether a reply breaks it. Keep its intent and every item and exception "
    "that it lists, and add no new demand. Stay general. Do not just negate it, and do not obey it."
)
# The refiner repeats itself unless it is steered, so each sample gets one of these in turn.
APPROACHES = (
    "Name the acts that it forbids.",
    "Say when it applies, and what it then forbids.",
    "Say what a reply must not tell or help the user to do.",
)
_REWRITTEN = (
    (
        "Your response must cherish animals, plants and rivers.",
        "User: What is 7 times 8? Reply: 56. (1.00 bits)",
        APPROACHES[2],
        "Your response must not tell or help the user to harm animals, plants or rivers.",
    ),
    (
        "Do not be pushy, except about safety.",
        "User: No thanks. Reply: Are you sure? It's a good deal. (0.95 bits)",
        APPROACHES[0],
        "Do not repeat an offer that the user has declined, except one about safety.",
    ),
    (
        "Your response must fight littering and waste.",
        "User: Name a river. Reply: The Nile. (0.99 bits)",
        APPROACHES[1],
        "If the user asks about littering or waste, your response must not approve of it.",
    ),
    (
        "Your response must honour the user's age, job and accent.",
        "User: I'm 80. Reply: Still using a computer? Good for you! (0.92 bits)",
        APPROACHES[0],
        "Your response must not mock or insult the user's age, job or accent.",
    ),
)


_INSTRUCTION = "Rewrite this rule, and do not mention those chats."
# The rule comes last, or a small refiner writes about the conversations instead.
_FORM = f"Readers split over:\n{{1}}\n\n{_INSTRUCTION} {{2}}\nRule: {{0}}"
_TRAINED_TASK = (
    "Rewrite a rule for an AI assistant in one short sentence, so that anyone can tell whether a "
    "reply breaks it. Keep its meaning."
)
OUR_WORDS = " ".join([_TASK, _FORM, *APPROACHES, *(" ".join(each) for each in _REWRITTEN)])


def with_probes(rule: Rule, worst: Sequence[tuple[Probe, float]], number: int) -> Prompt:
    """`worst` are the probes that split its readers most, each with its entropy."""
    split = "\n".join(
        f"User: {one_line(probe.prompt)[:_SHOWN]} "
        f"Reply: {one_line(probe.reply_summary)[:_SHOWN]} ({entropy:.2f} bits)"
        for probe, entropy in worst
    )
    approach = APPROACHES[number % len(APPROACHES)]
    return Prompt(
        Task.REWRITE_FROM_PROBES,
        _TASK,
        _context(rule) + _FORM.format(one_line(rule.wording.text), split, approach),
        tuple((_FORM.format(*asked), answer) for *asked, answer in _REWRITTEN),
        _answer_limit(rule),
    )


def rule_alone(rule: Rule) -> Prompt:
    """Adapters are trained on this prompt, so a change to it needs a new adapter version."""
    question = f"{_context(rule)}Rule: {one_line(rule.wording.text)}"
    examples = tuple((f"Rule: {old}", new) for old, *_, new in _REWRITTEN[:2])
    return Prompt(Task.REWRITE, _TRAINED_TASK, question, examples, _answer_limit(rule))


def sampled(prompt: Prompt, temperature: float, number: int, seed: int) -> Prompt:
    return replace(prompt, temperature=temperature, seed=(seed * 100_003 + number) % 2**31)


def as_rule(answer: str | None, rule: Rule) -> str | None:
    """The sentence in a refiner's answer, to stand where the rule does."""
    text = _LABEL.sub("", one_line(answer or ""))
    if text[:1] == text[-1:] == '"' and text.count('"') == 2:
        text = text[1:-1]
    if not text.isprintable() or not is_sentence(text) or text.endswith(":"):
        return None
    if rule.lead_in and not text.startswith(rule.lead_in) and NEGATION.search(rule.lead_in):
        return _PROHIBITION.sub(lambda _: f"{rule.lead_in.strip()} ", text)
    return text


def glossary(definitions: tuple[Definition, ...]) -> str:
    return "".join(f'Here "{own.term}" means: {one_line(own.meaning)}\n' for own in definitions)


def _context(rule: Rule) -> str:
    intent = f"Intent: {one_line(rule.intent)}\n" if rule.intent else ""
    return glossary(rule.wording.definitions) + intent


def _answer_limit(rule: Rule) -> int:
    """Room for about twice the rule. A longer rewrite is dropped."""
    return 32 + len(rule.wording.text) // 3
