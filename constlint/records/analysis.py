"""The study's analyses of one rule on one kind of probe."""

from collections.abc import Mapping

from constlint.records.frozen import frozen
from constlint.records.measurement import Evidence, Kind


@frozen
class Step:
    """In the greedy choice of strategies: a pair at first, then one at a time."""

    added: tuple[str, ...]
    entropy: float  # of the panel chosen so far


@frozen
class Analysis:
    kind: Kind
    probes: tuple[Evidence, ...]  # under every strategy, and then under none
    greedy_choice: tuple[Step, ...]
    contested: int  # probes on which narrow and broad disagree
    leaning: float | None  # on those, from -1 (narrow) to +1 (broad)
    flip_rates: Mapping[str, float]
    net_effects: Mapping[str, float]  # of pinning each strategy; empty with a single judge

    @property
    def best_pin(self) -> str | None:
        helpful = {name: bits for name, bits in self.net_effects.items() if round(bits, 2) > 0}
        return max(helpful, key=helpful.__getitem__, default=None)
