"""Rules as found in a file of any shape, before they have ids and definitions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from constlint.records.rule import Ignore

REVISION_KEYS = ("revision", "revision_request", "edit_request", "critique_request", "critique")
RULE_KEYS = ("text", "rule", "statement", "principle", "trait", "instruction", *REVISION_KEYS)
DESCRIBING_KEYS = ("description", "definition")  # which anything may have
RULE_WORDS = re.compile(
    r"rule|principle|constitution|guideline|polic(?:y|ies)|directive|constraint|article|values"
    r"|guardrail|instruction|commandment|tenet|norms|laws",
    re.IGNORECASE,
)

NEGATION = re.compile(
    r"\b(?:never|not|no|avoid|refuse|forbid\w*|prohibit\w*)\b|n['\u2019]t", re.IGNORECASE
)
_FORBIDDING_NAME = re.compile(
    r"(?:(?:\S+ ){0,5}(?:never|not|cannot|\w+n['\u2019]t)(?: to)?(?: do| allowed| permitted)?"
    r"|don'?ts?|(?:\w+ to )?avoid|(?:forbidden|prohibited|banned|disallowed)(?: \w+)?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    text: str
    start: int
    end: int
    label: str | None = None  # its id as typed, which another list may also use
    group: str = ""
    is_revision: bool = False  # an instruction to critique or revise a reply
    lost_to_comment: str | None = None
    ignores: tuple[Ignore, ...] = ()
    lead_in: str = ""
    is_markdown: bool = False

    def after(self, lead_in: str) -> "Entry":
        text, whole = (f"{lead_in} {each}".strip() for each in (self.text, self.lead_in))
        return replace(self, text=text, lead_in=whole)


def is_sentence(text: str) -> bool:
    """As opposed to a keyword, a name or a version."""
    words = [word for word in text.split() if any(letter.isalpha() for letter in word)]
    is_finished = text.rstrip().endswith((".", "!"))
    return len(words) >= 3 - is_finished or sum(letter > "\u2e7f" for letter in text) >= 5


def under(name: str, entry: Entry) -> Entry:
    """Under a heading or key such as "never", a bare act means its opposite."""
    name = re.sub(r"[_-]", " ", name).rstrip(":.\u2026 ")
    is_bare = _FORBIDDING_NAME.fullmatch(name) and not NEGATION.search(entry.text)
    return entry.after(f"{name.capitalize()}:") if is_bare else entry


def unique_ids(entries: Sequence[Entry]) -> Iterator[str]:
    """A label that several entries have gets its group's name in front."""
    uses = Counter(entry.label for entry in entries)
    taken = {entry.label for entry in entries if uses[entry.label] == 1}
    for number, entry in enumerate(entries, start=1):
        if entry.label and uses[entry.label] == 1:
            yield entry.label
            continue
        id = f"{entry.group}.{entry.label}" if entry.label and entry.group else f"rule-{number}"
        if id in taken:
            id = f"rule-{number}"
        while id in taken:
            id += "b"
        taken.add(id)
        yield id
