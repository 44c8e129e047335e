"""What a backend must offer, whichever library or server answers."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from constlint.records.measurement import JudgeIdentity
from constlint.records.prompt import Prompt


class Backend(Protocol):
    """Answers come by the prompt's index, in any order, as soon as they exist.

    None stands for a prompt or an answer that is too long for the judge.
    """

    @property
    def identity(self) -> JudgeIdentity: ...

    def score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, float | None]]:
        """Margins: log P(yes) - log P(no)."""

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        """The first line of each answer, decoded greedily."""
