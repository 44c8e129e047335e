"""What a judge is asked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Prompt:
    system: str
    question: str
    worked_examples: tuple[tuple[str, str], ...] = ()  # (question, answer)
    answer_limit: int = 256  # tokens: a generated answer that runs past it is dropped
