"""What a judge is asked."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Prompt:
    system: str
    question: str
    worked_examples: tuple[tuple[str, str], ...] = ()  # (question, answer)
    answer_limit: int = 256  # tokens: a generated answer that runs past it is dropped
    temperature: float = 0  # above zero, the answer is sampled
    seed: int = 0

    @property
    def turns(self) -> list[str]:
        """Those after the system's: the user's and the judge's in turn."""
        return [*(turn for pair in self.worked_examples for turn in pair), self.question]


def by_prefix(prompts: Sequence[Prompt]) -> list[int]:
    """Their indices, with prompts that begin alike side by side."""
    texts = [(each.system, each.worked_examples, each.question) for each in prompts]
    return sorted(range(len(prompts)), key=texts.__getitem__)
