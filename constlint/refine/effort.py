"""How much a search does: sized to two cores, to a GPU, or as in the study."""

from constlint.backends.backend import Capabilities
from constlint.records.frozen import frozen


@frozen
class Effort:
    looked_at: int  # everyday probes, among which the hardest are sought
    hardest: int  # of those, in each of the train and dev sets
    samples: int  # rewrites a round
    temperature: float
    rounds: int
    most_read: int | None  # of those that pass the cheapest tests
    finalists: int  # a round: those that are verified in full
    is_patient: bool = False  # it verifies only once the rounds stop gaining


EFFORTS = {
    "small": Effort(12, 4, samples=12, temperature=0.7, rounds=2, most_read=6, finalists=4),
    "large": Effort(48, 12, samples=24, temperature=0.8, rounds=4, most_read=None, finalists=8),
    "study": Effort(1000, 20, 10, 1.0, rounds=10, most_read=None, finalists=1, is_patient=True),
}


def effort_for(judge: Capabilities) -> str:
    """Choose the effort that suits the judge's speed: a CPU's, or a GPU's."""
    return "small" if judge.tokens_per_second < 1000 else "large"
