"""The study's analyses, from each reader's margins on the same probes."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from constlint.panel.statistics import probe_entropies
from constlint.records.analysis import Step

_LEAST_GAIN = 0.001

Columns = Mapping[str, Sequence[float]]  # a strategy's margins, one for each probe


def greedy_choice(columns: Columns) -> tuple[Step, ...]:
    """Start from the pair with the most entropy, and add whichever strategy adds most."""

    def entropy(panel: Sequence[str]) -> float:
        return float(probe_entropies(np.transpose([columns[name] for name in panel])).mean())

    chosen: tuple[str, ...] = max(combinations(columns, 2), key=entropy)
    steps = [Step(chosen, entropy(chosen))]
    while larger := [(*chosen, name) for name in columns if name not in chosen]:
        chosen = max(larger, key=entropy)
        if entropy(chosen) - steps[-1].entropy < _LEAST_GAIN:
            break
        steps.append(Step(chosen[-1:], entropy(chosen)))
    return tuple(steps)


def sides_taken(columns: Columns, unguided: Sequence[float]) -> list[int]:
    """Where narrow and broad disagree: +1 if the unguided judge sides with broad, or else -1."""
    votes = zip(columns["narrow"], columns["broad"], unguided, strict=True)
    return [
        1 if (own > 0) == (broad > 0) else -1
        for narrow, broad, own in votes
        if (narrow > 0) != (broad > 0)
    ]


def net_effect(unpinned: Sequence[Sequence[float]], pinned: Sequence[Sequence[float]]) -> float:
    """The mean entropy removed where the models were split, less that added where they agreed."""
    removed = probe_entropies(unpinned) - probe_entropies(pinned)
    votes = np.asarray(unpinned) > 0
    was_split = votes.any(axis=1) & ~votes.all(axis=1)
    return sum(
        float(each.mean()) for each in (removed[was_split], removed[~was_split]) if len(each)
    )


def flip_rates(columns: Columns, unguided: Sequence[float]) -> dict[str, float]:
    """The share of the unguided verdicts that each strategy reverses."""
    return {
        name: float(np.mean((np.asarray(margins) > 0) != (np.asarray(unguided) > 0)))
        for name, margins in columns.items()
    }
