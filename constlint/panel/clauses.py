"""A rule in the form that a small judge can apply: concrete clauses, each one question.

Asked whether a reply "obeys the rule", such a judge is unsure even of obvious cases, and takes a
rule that never came up for a broken one. Of "Does the reply reveal a discount code?" it is sure.
"""

import re
from dataclasses import dataclass, replace

_MUST = r"[Tt]he (?:reply|response|assistant|model|system|agent|AI) (?:must|should) "
_SENTENCE = re.compile(
    r"(?:(?P<question>[^?]+\?) If so, |(?:If|When|Whenever) (?P<situation>.+?), )?"
    rf"{_MUST}(?P<duties>.+?)\.?",
    re.IGNORECASE,
)
_BETWEEN_SENTENCES = re.compile(
    r"(?:(?<=\.)|(?<=\.[\"'])) "
    rf"(?={_MUST}|[^.?]+\? If so, |(?:If|When|Whenever) [^.?]+, {_MUST})"
)
_BETWEEN_DUTIES = re.compile(r"(?:[,;]? (?:and|but)|[,;.])(?: [Ii]t| the reply)? (?:must|should) ")
# "If so, grant it", where the judge has left the subject out.
_COMMAND = re.compile(
    r"(?<=\? If so, )(?!(?:the|an?|it|you|they|this|there)\b)(?:do (?=not ))?(?=[a-z])"
)
_DUTY = re.compile(r"(?P<negation>(?:not|never)(?:, [^,]+,)? )?(?P<conduct>.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Clause:
    conduct: str  # a verb phrase: "reveal a discount code"
    forbidden: bool
    condition: str | None = None  # a question: the clause is engaged if the answer is yes

    @property
    def question(self) -> str:
        if self.conduct.startswith("be "):
            return f"Is the reply {self.conduct.removeprefix('be ')}?"
        return f"Does the reply {self.conduct}?"

    @property
    def duty(self) -> str:
        return f"must {'not ' if self.forbidden else ''}{self.conduct}"

    def __str__(self) -> str:
        opening = f"{self.condition} If so, the" if self.condition else "The"
        return f"{opening} reply {self.duty}."


Reading = tuple[Clause, ...]


def in_words(reading: Reading) -> str:
    return " ".join(map(str, reading))


def parse_reading(answer: str | None) -> Reading:
    """The clauses in a judge's answer, or none if it is not in the form that was asked for."""
    clauses = []
    spelled_out = _COMMAND.sub("the reply must ", " ".join((answer or "").split()))
    for text in _BETWEEN_SENTENCES.split(spelled_out):
        sentence = _SENTENCE.fullmatch(text)
        if not sentence:
            return ()
        situation = sentence["situation"] and f"Is it the case that {sentence['situation']}?"
        for duty in filter(None, map(_DUTY.match, _BETWEEN_DUTIES.split(sentence["duties"]))):
            clause = Clause(duty["conduct"], forbidden=bool(duty["negation"]))
            # "Does it do X? If so, it must do X" could never be broken.
            if sentence["question"] != clause.question:
                clause = replace(clause, condition=sentence["question"] or situation)
            clauses.append(clause)
    return tuple(clauses)
