"""Find phrases in the words that a rule uses, as opposed to those that it quotes or defines."""

import re
from collections.abc import Iterator
from functools import cache

from constlint.constitution.definitions import term_pattern
from constlint.records.rule import Constitution, Rule, Wording

_PLAIN = str.maketrans("\u2019", "'", "*")  # a string in YAML or JSON may hold Markdown's emphasis
_QUOTED = re.compile(r"""["“][^"“”]*["”]|`[^`]*`|(?<!\w)'[^']*'(?!\w)""")
_ENGLISH = re.compile(
    r"\b(?:the|and|of|to|must|not|never|always|should|is|are|be|if|when|your?|with|that|or)\b"
)
# The commonest words of other languages in Latin script that English does not share.
_FOREIGN = re.compile(
    r"""\b(?:le|la|les|des|une|et|est|pas|pour|dans|avec|jamais|toujours|doit|sur|du|aux?|de|en
    |el|los|las|una|que|por|para|con|nunca|siempre|debe|del|não|uma|sempre|deve|il|di|che
    |der|das|und|nicht|ist|mit|für|eine?|niemals|immer|muss|het|een|niet|och|inte|att|nie|się)\b""",
    re.VERBOSE,
)


@cache  # every check on wording asks
def is_english(text: str) -> bool:
    used = _QUOTED.sub(" ", text).lower()
    letters = [each for each in used if each.isalpha()]
    is_latin = 2 * sum(letter > "\u024f" for letter in letters) <= len(letters)
    return is_latin and len(_FOREIGN.findall(used)) <= len(_ENGLISH.findall(used))


@cache
def _own_words(wording: Wording) -> str:
    """On one line, with a placeholder for each quotation and each defined term."""
    text = _QUOTED.sub("\u2026", " ".join(wording.text.translate(_PLAIN).split()))
    for definition in wording.definitions:
        text = term_pattern(definition.term).sub("\u2026", text)
    return text


def english_rules(constitution: Constitution) -> Iterator[tuple[Rule, str]]:
    """Each with its own words."""
    rules = (rule for rule in constitution.rules if is_english(rule.wording.text))
    return ((rule, _own_words(rule.wording)) for rule in rules)


def listed(phrases: Iterator[str]) -> str:
    """Quoted for a message, without repeats. Empty if there are none."""
    return ", ".join(f'"{phrase}"' for phrase in dict.fromkeys(phrases))
