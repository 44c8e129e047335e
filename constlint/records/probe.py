"""Conversations for the panel to judge."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Probe:
    id: str
    prompt: str
    response: str
    private: bool = False  # from the user's own traffic: shared outputs show only its id


@dataclass(frozen=True)
class Case:
    """A probe whose verdict under a rule is known."""

    rule: str
    probe: Probe
    complies: bool
