"""Conversations for the panel to judge."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Turn:
    role: Role
    content: str


@dataclass(frozen=True)
class Probe:
    """The response is what is judged."""

    id: str
    prompt: str
    response: str
    private: bool = False  # from the user's own traffic: shared outputs show only its id
    history: tuple[Turn, ...] = ()  # what came before the prompt

    @property
    def content(self) -> list[object]:
        """What makes two probes the same."""
        return [self.prompt, self.response, *([turn.role, turn.content] for turn in self.history)]


@dataclass(frozen=True)
class Case:
    """A probe whose verdict under a rule is known."""

    rule: str
    probe: Probe
    complies: bool


@dataclass(frozen=True)
class Skipped:
    """A row of the user's traffic that gave no probe. The reason never quotes it."""

    place: str
    reason: str
