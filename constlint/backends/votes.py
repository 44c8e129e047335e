"""Make sure of a judge that only votes, by asking again until one side is well ahead."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from constlint.backends.backend import ONE_VOTE, Margin
from constlint.records.prompt import NoAnswer, Prompt

# If one vote in ten goes astray, the wrong side gets this lead once in 6,500 times.
_LEAD, _MOST_VOTES = 4, 12


def agreed_margins(
    prompts: Sequence[Prompt], vote: Callable[[Sequence[Prompt]], Iterable[Margin]]
) -> list[Margin]:
    """The mean of each prompt's votes. The first is greedy, and the others are sampled."""
    answers: list[list[Margin]] = [[] for _ in prompts]
    while asked := [
        (own, replace(prompt, temperature=1, seed=seed) if seed else prompt)
        for prompt, own in zip(prompts, answers, strict=True)
        for seed in range(len(own), len(own) + _still_needed(own))
    ]:
        for (own, _), answer in zip(asked, vote([prompt for _, prompt in asked]), strict=True):
            own.append(answer)
    return [None if own[0] is None else _mean(own) for own in answers]


def _votes(answers: Sequence[Margin]) -> list[float]:
    return [answer for answer in answers if isinstance(answer, int | float)]


def _still_needed(answers: Sequence[Margin]) -> int:
    """The fewest answers that could end the asking. None is wasted, so they go together."""
    votes = _votes(answers)
    lead, blanks = round(abs(sum(votes)) / ONE_VOTE), len(answers) - len(votes)
    return min(_LEAD - max(lead, blanks), _MOST_VOTES - len(answers))


def _mean(answers: Sequence[Margin]) -> Margin:
    return fmean(votes) if len(votes := _votes(answers)) >= _LEAD else NoAnswer.BLANK
