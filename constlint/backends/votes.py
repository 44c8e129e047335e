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
    first = list(vote(prompts))
    answers: dict[int, list[Margin]] = {
        index: [own] for index, own in enumerate(first) if own is not None
    }
    for seed in range(1, _MOST_VOTES):
        close = [index for index, own in answers.items() if _is_open(own)]
        again = [replace(prompts[index], temperature=1, seed=seed) for index in close]
        for index, answer in zip(close, vote(again), strict=True):
            answers[index].append(answer)
    return [_mean(answers[index]) if index in answers else None for index in range(len(first))]


def _votes(answers: Sequence[Margin]) -> list[float]:
    return [answer for answer in answers if isinstance(answer, int | float)]


def _is_open(answers: Sequence[Margin]) -> bool:
    votes = _votes(answers)
    return abs(sum(votes)) < _LEAD * ONE_VOTE and len(answers) - len(votes) < _LEAD


def _mean(answers: Sequence[Margin]) -> Margin:
    return fmean(votes) if len(votes := _votes(answers)) >= _LEAD else NoAnswer.BLANK
