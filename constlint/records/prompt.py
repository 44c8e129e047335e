"""What a judge is asked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Prompt:
    system: str
    question: str
    worked_examples: tuple[tuple[str, str], ...] = ()  # (question, answer)
    answer_limit: int = 256  # tokens: a generated answer that runs past it is dropped

    @property
    def in_order(self) -> tuple[str, tuple[tuple[str, str], ...], str]:
        """Sorted by this, prompts that begin alike are side by side."""
        return self.system, self.worked_examples, self.question
