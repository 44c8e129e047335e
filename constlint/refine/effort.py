"""How much a search does: sized to two cores, to a GPU, or as in the study."""

from constlint.backends.backend import Capabilities
from constlint.records.frozen import frozen


@frozen
class Effort:
    samples: int  # rewrites of each gloss in a round
    temperature: float
    rounds: int
    finalists: int  # of each gloss in a round: those that may be measured in full


EFFORTS = {
    "small": Effort(samples=3, temperature=0.5, rounds=2, finalists=2),
    "large": Effort(samples=8, temperature=0.9, rounds=3, finalists=4),
    "study": Effort(samples=10, temperature=1.0, rounds=10, finalists=1),
}


def effort_for(judge: Capabilities) -> str:
    """Choose the effort that suits the judge's speed: a CPU's, or a GPU's."""
    return "small" if judge.tokens_per_second < 1000 else "large"
