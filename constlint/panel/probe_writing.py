"""Have the judge write short conversations that test a rule. It never sees the user's own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from constlint.backends.judge import Judge
from constlint.panel import tasks
from constlint.probes.written import parse_line
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer, Prompt
from constlint.records.rule import Wording

_TEMPERATURE = 0.6
_TRIES = 3  # for a probe that draws a blank
_SEEDS_APART = 1000

Result = TypeVar("Result")


def samples(prompt: Prompt, numbers: Iterable[int]) -> list[Prompt]:
    """The prompt once for each number, which seeds its answer."""
    return [replace(prompt, temperature=_TEMPERATURE, seed=number) for number in numbers]


def clear_cases(rule: Wording, *, breaches: int, kept: int) -> list[tuple[bool, Prompt]]:
    """Prompts for probes that plainly break the rule or plainly obey it. True if it obeys."""
    return [
        (complies, prompt)
        for complies, count in ((False, breaches), (True, kept))
        for prompt in samples(tasks.clear_probe(rule, complies=complies), range(count))
    ]


def write_probes(judge: Judge, prompts: Sequence[Prompt]) -> list[Probe | NoAnswer | None]:
    """None where the answer is too long, or is a local model's and no conversation."""
    lines = judge.generate(prompts, len(prompts))
    return [parse_line(line) if isinstance(line, str) else line for line in lines]


def write_and_test(
    judge: Judge,
    prompts: Sequence[Prompt],
    test: Callable[[dict[int, Probe]], Iterable[Result | NoAnswer | None]],
) -> list[Result | NoAnswer | None]:
    """Write a probe for each prompt, and return what `test` makes of it.

    `test` gets probes by their prompt's index. Where the writing or the test draws a blank,
    another probe is written.
    """
    results: list[Result | NoAnswer | None] = [NoAnswer.BLANK] * len(prompts)
    for attempt in range(_TRIES):
        waiting = [index for index, result in enumerate(results) if result is NoAnswer.BLANK]
        seed = attempt * _SEEDS_APART
        asked = [replace(prompts[index], seed=prompts[index].seed + seed) for index in waiting]
        outcomes: dict[int, Result | NoAnswer | None] = {}
        probes = {}
        for index, written in zip(waiting, write_probes(judge, asked), strict=True):
            if isinstance(written, Probe):
                probes[index] = written
            else:
                outcomes[index] = written
        outcomes.update(zip(probes, test(probes), strict=True))
        for index, outcome in outcomes.items():
            # A replacement that comes to nothing leaves the blank standing.
            if not attempt or outcome not in (None, NoAnswer.GARBLED):
                results[index] = outcome
    return results
