"""Have a judge find a rule's open words and a borderline case, and gloss them in two rival ways.

The case comes first, because a small judge cannot work out what lies between two given meanings.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from constlint.backends.judge import Judge
from constlint.panel import statistics, tasks
from constlint.panel.strategies import Side
from constlint.records.frozen import frozen
from constlint.records.measurement import Gloss
from constlint.records.prompt import Answered, NoAnswer, Prompt
from constlint.records.rule import Definition, Wording, one_line

# Below this chance of open words, no gloss could bring a rule near any threshold.
WORTH_GLOSSING = 0.08
_WORD = re.compile(r"\w+|[^\w\s]")
_ECHO = re.compile(r"(?i)^(?:(?:strictly|leniently),? )?(?:they|it|\W[^\"\u201d]+\W) means? ")


@frozen
class Readings:
    """One rule as a panel reads it. With no gloss it is plain, and all read it as written."""

    rule: Wording
    sides: tuple[Side, ...] = ("as written",)  # one for each reader
    gloss: Gloss | None = None
    openness: float = 0  # the chance that a reader finds the words open, and so takes its gloss

    def wording(self, side: Side) -> Wording:
        """The rule word for word, with the side's gloss as one more definition."""
        if not self.gloss or side == "as written":
            return self.rule
        meaning = self.gloss.meanings(self.rule.subject)[side == "lenient"]
        definitions = (*self.rule.definitions, Definition(self.gloss.words, meaning))
        return replace(self.rule, definitions=definitions)

    def asked(self, seat: int) -> tuple[Wording, ...]:
        """What one reader's judge is asked about."""
        return self.wording(self.sides[seat]), self.rule

    def margin(self, answers: Sequence[float]) -> float:
        """A reader's margin, from its judge's on what was `asked`."""
        return statistics.mixed(answers[0], answers[1], self.openness)

    def in_words(self) -> list[str]:
        """Each reader's reading."""
        text, own = one_line(self.rule.text), len(self.rule.definitions)
        glosses = (self.wording(side).definitions[own:] for side in self.sides)
        return [" ".join([text, *map(tasks.defined, gloss)]) for gloss in glosses]


def read_rules(
    judge: Judge, wordings: Iterable[Wording], least_openness: float = WORTH_GLOSSING
) -> Answered[Wording, Readings]:
    """Read each rule. One that is too long for the judge is left out."""
    distinct = list(dict.fromkeys(wordings))
    read = Answered[Wording, Readings]({}, {})
    margins = judge.score_surely([tasks.is_vague(rule) for rule in distinct])
    for rule, margin in zip(distinct, margins, strict=True):
        if isinstance(margin, NoAnswer):
            read.unanswered[rule] = margin
        elif margin is not None:
            read[rule] = Readings(rule, openness=float(statistics.sharpened(margin)))

    def ask(rules: Iterable[Wording], prompt: Callable[[Wording], Prompt]) -> dict[Wording, str]:
        asked, answers = list(rules), {}
        for rule, line in zip(asked, judge.generate(map(prompt, asked), len(asked)), strict=True):
            if isinstance(line, NoAnswer):
                read.unanswered[rule] = line
                del read[rule]
            elif line:  # one that runs on leaves the rule with no gloss
                answers[rule] = _ECHO.sub("", one_line(line)).rstrip(".")
        return answers

    doubtful = (rule for rule in read if read[rule].openness >= least_openness)
    quoted = ask(doubtful, tasks.open_words)
    words = {rule: _as_typed(quotation, one_line(rule.text)) for rule, quotation in quoted.items()}
    cases = ask(words, lambda rule: tasks.borderline(rule, words[rule]))
    strict = ask(cases, lambda rule: tasks.strict_gloss(rule, words[rule], cases[rule]))
    lenient = ask(
        strict, lambda rule: tasks.lenient_gloss(rule, words[rule], cases[rule], strict[rule])
    )
    for rule in lenient:
        gloss = Gloss(words[rule], strict[rule], lenient[rule], cases[rule])
        read[rule] = replace(read[rule], gloss=gloss)
    return read


def _as_typed(quotation: str, text: str) -> str:
    """The longest run of the rule's own words in a quotation of it, or else the whole rule."""
    typed = list(_WORD.finditer(text))
    ours, theirs = [word[0].lower() for word in typed], _WORD.findall(quotation.lower())
    start, _, length = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
    run = text[typed[start].start() : typed[start + length - 1].end()] if length else ""
    return run if any(map(str.isalnum, run)) else text.rstrip(".")
