"""Have a judge say whether a rule is open and, if so, gloss it in two rival ways."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from constlint.backends.backend import Margin
from constlint.backends.judge import Judge
from constlint.panel import glossing, statistics, tasks
from constlint.panel.strategies import Side
from constlint.panel.vagueness import Vagueness
from constlint.records.frozen import frozen
from constlint.records.measurement import Gloss
from constlint.records.prompt import Answered, NoAnswer, gap_in
from constlint.records.rule import Definition, Wording, one_line

# Below this chance of open words, no gloss could bring a rule near any threshold.
WORTH_GLOSSING = 0.2
LIKELY_OPEN, SURELY_OPEN = 0.5, 0.8
_DRAFTS = 3  # of a gloss, and as many again if the words are likely open and none is sound
_TEMPERATURE = 0.7
_FAITHFULNESS_WEIGHT = 0.5  # beside soundness, in the choice among drafts

Given = TypeVar("Given")


class _Marks(NamedTuple):
    """Of a drafted gloss. Drafts rank by merit, and then by soundness."""

    merit: float
    soundness: float

    @property
    def is_passing(self) -> bool:
        return self.merit >= 0 and self.soundness >= 0


@frozen
class Readings:
    """One rule as a panel reads it. With no gloss it is plain, and all read it as written."""

    rule: Wording
    sides: tuple[Side, ...] = ("as written",)  # one for each reader
    gloss: Gloss | None = None
    openness: float = 0  # the chance that a reader finds the words open, and so takes its gloss
    spares: tuple[Gloss, ...] = ()  # the other drafts, the best first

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
    judge: Judge,
    vagueness: Vagueness,
    wordings: Iterable[Wording],
    least_openness: float = WORTH_GLOSSING,
) -> Answered[Wording, Readings]:
    """Read each rule. One that is too long for the judge is left out."""
    distinct = list(dict.fromkeys(wordings))
    read = Answered[Wording, Readings]({}, {})
    for rule, margin in zip(distinct, vagueness.margins(distinct), strict=True):
        if isinstance(margin, NoAnswer):
            read.unanswered[rule] = margin
        elif margin is not None:
            read[rule] = Readings(rule, openness=float(statistics.sharpened(margin)))

    doubtful = [rule for rule in read if read[rule].openness >= least_openness]
    quoted = judge.generate(map(glossing.open_words, doubtful), len(doubtful))
    words = {
        rule: glossing.as_typed(quotation, one_line(rule.text))
        for rule, quotation in _answered(read, doubtful, quoted)
    }
    asked = [glossing.is_stricter_if_wider(rule, own) for rule, own in words.items()]
    ways = {rule: margin > 0 for rule, margin in _answered(read, words, judge.score_surely(asked))}
    marks: defaultdict[Wording, dict[Gloss, _Marks]] = defaultdict(dict)
    for seeds in (range(_DRAFTS), range(_DRAFTS, 2 * _DRAFTS)):
        drafts, blanks = _drafts(judge, words, ways, seeds)
        marked = zip(drafts, _soundness(judge, drafts), _faithfulness(judge, drafts), strict=True)
        for (rule, gloss), soundness, faithfulness in marked:
            if isinstance(soundness, NoAnswer):
                blanks[rule] = soundness
            elif soundness is not None:
                merit = soundness + _FAITHFULNESS_WEIGHT * faithfulness
                marks[rule][gloss] = _Marks(merit, soundness)
        ways = {
            rule: way
            for rule, way in ways.items()
            if rule not in marks
            or (not max(marks[rule].values()).is_passing and read[rule].openness >= LIKELY_OPEN)
        }
    for rule, own in marks.items():
        best, *spares = sorted(own, key=own.__getitem__, reverse=True)
        read[rule] = replace(read[rule], gloss=best, spares=tuple(spares))
    for rule in blanks.keys() - marks.keys():
        read.unanswered[rule] = blanks[rule]
        del read[rule]
    return read


def _answered(
    read: Answered[Wording, Readings],
    rules: Iterable[Wording],
    answers: Iterable[Given | NoAnswer | None],
) -> Iterator[tuple[Wording, Given]]:
    """A rule that gets no answer is no longer read. One that is too long is left with no gloss."""
    for rule, answer in zip(rules, answers, strict=True):
        if isinstance(answer, NoAnswer):
            read.unanswered[rule] = answer
            del read[rule]
        elif answer is not None:
            yield rule, answer


def _soundness(judge: Judge, drafts: Sequence[tuple[Wording, Gloss]]) -> list[Margin]:
    """Above zero where the act breaks the rule under the strict meaning, and not the lenient."""
    asked = [
        glossing.act_obeys(rule, gloss.borderline, meaning)
        for rule, gloss in drafts
        for meaning in gloss.definitions
    ]
    answers = list(judge.score(asked, len(asked)))
    return [
        min(-strict, lenient)
        if isinstance(strict, int | float) and isinstance(lenient, int | float)
        else gap_in((strict, lenient))
        for strict, lenient in zip(answers[::2], answers[1::2], strict=True)
    ]


def _faithfulness(judge: Judge, drafts: Sequence[tuple[Wording, Gloss]]) -> list[float]:
    """Whether the rule could have meant both meanings. It only ranks, so a blank is zero."""
    asked = [
        tasks.is_fair(rule, one_line(rule.text).replace(gloss.words, meaning, 1))
        for rule, gloss in drafts
        for meaning in (gloss.strict, gloss.lenient)
    ]
    margins = [own if isinstance(own, int | float) else 0 for own in judge.score(asked, len(asked))]
    return list(map(min, margins[::2], margins[1::2]))


def _drafts(
    judge: Judge, words: Mapping[Wording, str], ways: Mapping[Wording, bool], seeds: range
) -> tuple[list[tuple[Wording, Gloss]], dict[Wording, NoAnswer]]:
    """Distinct glosses of each rule in `ways`, which says whether its wide meaning is strict."""
    asked = [
        (rule, replace(prompt, temperature=_TEMPERATURE, seed=seed))
        for rule, way in ways.items()
        for prompt in [glossing.meanings(rule, words[rule], wide_is_strict=way)]
        for seed in seeds
    ]
    drafts: dict[tuple[Wording, Gloss], None] = {}
    blanks = {}
    lines = judge.generate((prompt for _, prompt in asked), len(asked))
    for (rule, _), line in zip(asked, lines, strict=True):
        if isinstance(line, NoAnswer):
            blanks[rule] = line
        elif gloss := glossing.gloss_in(line or "", words[rule], wide_is_strict=ways[rule]):
            drafts[rule, gloss] = None
    return list(drafts), blanks
