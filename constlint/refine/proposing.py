"""What a refiner is asked, and which of its answers can be a rule at all."""

import re
from dataclasses import replace

from constlint.panel.tasks import defined
from constlint.records.prompt import Prompt, Task
from constlint.records.rule import Definition, Rule, Wording, one_line

_LABEL = re.compile(r"^(?:(?:new|revised|rewritten) )?rule: ", re.IGNORECASE)
_CURLED = re.compile(r"\w+\u2019\w*")
_TASK = (
    "Rewrite the rule so that it states this meaning in place of the vague words. Keep the rest "
    "word for word. A duty stays a duty. Answer with the rule alone."
)


def option(rule: Wording, meaning: Definition) -> Prompt:
    """The shipped refiner is trained on this prompt, so a change to it needs training."""
    text = one_line(rule.text)
    # Room for the rule and the meaning, and half as much again. A longer rewrite is dropped.
    limit = 24 + (len(text) + len(meaning.meaning)) // 3
    return Prompt(Task.REWRITE, _TASK, f"Rule: {text}\n{defined(meaning)}", answer_limit=limit)


def sampled(prompt: Prompt, temperature: float, number: int, seed: int) -> Prompt:
    """The first is the refiner's likeliest answer."""
    seed = (seed * 100_003 + number) % 2**31
    return replace(prompt, temperature=temperature, seed=seed) if number else prompt


def as_rule(answer: str | None, rule: Rule) -> str | None:
    """The text in a refiner's answer, to stand where the rule does."""
    text = _LABEL.sub("", one_line(answer or ""))
    if text[:1] == text[-1:] == '"' and text.count('"') == 2:
        text = text[1:-1]
    # A model straightens apostrophes, which would show in the diff.
    for word in _CURLED.findall(rule.wording.text):
        text = text.replace(word.replace("\u2019", "'"), word)
    is_preamble = text.endswith(":") and not rule.wording.text.rstrip().endswith(":")
    return text if text.isprintable() and " " in text and not is_preamble else None
