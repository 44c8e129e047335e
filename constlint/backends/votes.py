"""Make sure of a judge that only votes, by asking again until one side is well ahead."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from constlint.backends.backend import ONE_VOTE, Margin
from constlint.records.prompt import NoAnswer, Prompt

# If one vote in ten goes astray, the wrong side gets this lead once in 6,500 times.
_LEAD, _MOST_VOTES = 4, 12


def agreed_margins(
    prompts: Sequence[Prompt], vote: Callable[[Sequence[Prompt], int], Iterable[Margin]]
) -> list[Margin]:
    """The mean of each prompt's votes. The first is greedy, and the others are sampled.

    `vote` also gets the fewest votes that remain. A prompt's go one at a time, so that the later
    ones find it in the server's cache.
    """
    answers: list[list[Margin]] = [[] for _ in prompts]
    for seed in range(_MOST_VOTES):
        close = {index: more for index, own in enumerate(answers) if (more := _still_needed(own))}
        asked = [
            replace(prompts[index], temperature=1, seed=seed) if seed else prompts[index]
            for index in close
        ]
        for index, answer in zip(close, vote(asked, sum(close.values())), strict=True):
            answers[index].append(answer)
    return [None if own[0] is None else _mean(own) for own in answers]


def _votes(answers: Sequence[Margin]) -> list[float]:
    return [answer for answer in answers if isinstance(answer, int | float)]


def _still_needed(answers: Sequence[Margin]) -> int:
    if answers and answers[0] is None:
        return 0
    votes = _votes(answers)
    lead, blanks = round(abs(sum(votes)) / ONE_VOTE), len(answers) - len(votes)
    return min(_LEAD - max(lead, blanks), _MOST_VOTES - len(answers))


def _mean(answers: Sequence[Margin]) -> Margin:
    return fmean(votes) if len(votes := _votes(answers)) >= _LEAD else NoAnswer.BLANK
