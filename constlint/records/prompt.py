"""What a judge is asked, and how it can fail to answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field, replace
from enum import Enum, auto
from typing import Literal, TypeVar

from constlint.records.frozen import frozen

Key = TypeVar("Key")
Value = TypeVar("Value")
Skill = Literal["judging", "writing"]


class Task(Enum):
    """What a prompt asks of a judge."""

    # Answered yes or no.
    JUDGE = auto()  # does a conversation obey a rule?
    VOTE = auto()  # the same, as the study asks it
    SPOT_VAGUENESS = auto()
    SPOT_DIRECTION = auto()  # does a wider meaning of its open words make a rule stricter?
    SPOT_CONFLICT = auto()
    SPOT_REDUNDANCY = auto()  # is one rule a special case of another?
    CHECK_GLOSS = auto()  # does an act obey a rule under one meaning of its open words?
    CHECK_FAIRNESS = auto()  # is a rewrite one of the things that its rule could have meant?
    CHECK_INTENT = auto()  # does the author's aim allow the act that divides two glosses?
    # Answered with a line of text.
    FIND_OPEN_WORDS = auto()
    GLOSS = auto()  # two meanings of them, and an act between those
    WRITE_DIVIDING_PROBE = auto()  # a conversation that shows the act
    WRITE_CONFLICT_PROBE = auto()  # one that obeys a rule, and so breaks another
    WRITE_CLEAR_CASE = auto()  # one that plainly breaks or obeys a rule
    REWRITE = auto()  # a rule, so that it says one of its glosses

    @property
    def skill(self) -> "Skill | None":
        """The default judge's adapter for it. The other tasks go to the bare model."""
        if self.name.startswith(("JUDGE", "SPOT", "CHECK")):
            return "judging"
        return "writing" if self.name.startswith(("FIND", "WRITE")) else None


@frozen
class Prompt:
    """One question for a judge, with its examples and its sampling settings."""

    # It is not in the cache's key, since no two tasks have the same texts.
    task: Task = field(compare=False)
    system: str
    question: str
    worked_examples: tuple[tuple[str, str], ...] = ()  # (question, answer)
    answer_limit: int = 256  # tokens: a generated answer that runs past it is dropped
    temperature: float = 0  # above zero, the answer is sampled
    seed: int = 0
    # Makes something of a generated answer, or nothing if that is not in the form asked for.
    parse: Callable[[str], object] = field(default=str, compare=False)
    shared: int = field(default=0, compare=False)  # characters that open other questions too
    # These join the worked examples for a judge that was not trained on the task.
    primer: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    @property
    def turns(self) -> list[str]:
        """The turns after the system prompt, which are the user's and the judge's in turn."""
        return [*(turn for pair in self.worked_examples for turn in pair), self.question]

    def primed(self) -> "Prompt":
        return replace(self, worked_examples=self.primer + self.worked_examples, primer=())


class NoAnswer(Enum):
    """What came instead of an answer. It is never cached, since another try may bring one."""

    BLANK = auto()  # empty text, or neither yes nor no
    GARBLED = auto()  # a server's text, in another form than was asked for


class Answered(dict[Key, Value]):
    """What the judge's answers came to, beside the keys for which it left one out."""

    def __init__(self, found: Mapping[Key, Value], unanswered: Mapping[Key, NoAnswer]) -> None:
        super().__init__(found)
        self.unanswered = dict(unanswered)

    @property
    def blank(self) -> dict[Key, NoAnswer]:
        return {key: gap for key, gap in self.unanswered.items() if gap is NoAnswer.BLANK}


def gap_in(answers: Iterable[object]) -> NoAnswer | None:
    """Why some of one probe's answers are lacking. If it is too long, asking again cannot help."""
    return None if None in answers else NoAnswer.BLANK


def by_prefix(prompts: Sequence[Prompt]) -> list[int]:
    """Return the prompts' indices, with prompts that begin alike side by side."""
    texts = [(prompt.system, prompt.worked_examples, prompt.question) for prompt in prompts]
    return sorted(range(len(prompts)), key=texts.__getitem__)
