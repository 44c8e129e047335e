"""Have a judge say whether a rule is open and, if so, gloss it in two rival ways."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from constlint.backends.judge import Judge
from constlint.panel import statistics, tasks
from constlint.panel.gloss_line import as_typed, parse_gloss
from constlint.panel.probe_writing import samples
from constlint.panel.strategies import Side
from constlint.records.frozen import frozen
from constlint.records.measurement import Gloss
from constlint.records.prompt import Answered, NoAnswer
from constlint.records.rule import Definition, Wording, one_line

# Below this chance of open words, no gloss could bring a rule near any threshold.
WORTH_GLOSSING = 0.08
_TRIES = 2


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

    waiting = [rule for rule in read if read[rule].openness >= least_openness]
    for attempt in range(_TRIES):
        prompts = [tasks.gloss(rule) for rule in waiting]
        if attempt:  # the likeliest answer ran on, or was out of form
            prompts = [sample for prompt in prompts for sample in samples(prompt, [attempt])]
        for rule, line in zip(waiting, judge.generate(prompts, len(prompts)), strict=True):
            if isinstance(line, NoAnswer):
                read.unanswered[rule] = line
                del read[rule]
            elif gloss := parse_gloss(line or ""):
                words = as_typed(gloss.words, one_line(rule.text))
                read[rule] = replace(read[rule], gloss=replace(gloss, words=words))
        waiting = [rule for rule in waiting if rule in read and not read[rule].gloss]
    return read
