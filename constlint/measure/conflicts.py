"""Find pairs of rules that cannot both be obeyed.

The judge's opinion of two wordings only makes a suspect. A conflict needs a conversation in which
obeying one rule breaks the other. Unless the judge is sure, attempts to obey both must also fail.
"""

from collections.abc import Mapping, Sequence, Set

from constlint.backends.judge import Judge
from constlint.measure.pairs import Pair, Trial, likeliest, nearby_pairs, try_probes
from constlint.panel.interpreters import Readings
from constlint.panel.pair_prompts import contradicting, obeying, reconciling
from constlint.panel.probe_writing import write_probes
from constlint.records.measurement import Evidence
from constlint.records.prompt import Prompt
from constlint.records.rule import Rule, Wording

NEIGHBOURS = 12
_SURE = 1.0  # a margin: 95% at the score's temperature
# Above this margin the wordings are better evidence than a reply that claims to obey both.
_PLAIN_CONTRADICTION = 1.5


def find_conflicts(
    judge: Judge, rules: Sequence[Rule], readings: Mapping[Wording, Readings], fresh: Set[Rule]
) -> dict[Pair, Evidence]:
    def both_apply(pair: Pair, trial: Trial) -> bool:
        return all(
            judgement.engaged or any(not each.condition for each in readings[rule.wording].restated)
            for rule, judgement in zip(pair, trial.judgements, strict=True)
        )

    def tried(requests: Sequence[tuple[Pair, Prompt]]) -> dict[Pair, list[Trial]]:
        probes = write_probes(judge, [prompt for _, prompt in requests])
        written = zip((pair for pair, _ in requests), probes, strict=True)
        return try_probes(judge, readings, written)

    def telling(pair: Pair, trials: list[Trial]) -> list[Trial]:
        """Those that could show a conflict. None, if one shows that there is none."""
        if suspects[pair] > _PLAIN_CONTRADICTION:
            return trials
        fitting = [trial for trial in trials if both_apply(pair, trial)]
        return [] if any(map(_obeys_both, fitting)) else fitting

    suspects = _suspects(judge, rules, readings, fresh)
    attempts = tried(
        [(pair, reconciling(*_by_text(pair)[::order])) for pair in suspects for order in (1, -1)]
    )
    failed = {pair: kept for pair, each in attempts.items() if (kept := telling(pair, each))}
    one_sided = tried(
        [
            (pair, obeying(rule.wording, trials[0].judgements[0].probe.prompt))
            for pair, trials in failed.items()
            for rule in pair
        ]
    )
    conflicts = {}
    for pair in failed:
        trials = telling(pair, one_sided.get(pair, []) + failed[pair])
        if clashes := [trial for trial in trials if _clash(trial) > 0]:
            conflicts[pair] = max(clashes, key=lambda t: (both_apply(pair, t), _clash(t))).evidence
    return conflicts


def _suspects(
    judge: Judge, rules: Sequence[Rule], readings: Mapping[Wording, Readings], fresh: Set[Rule]
) -> dict[Pair, float]:
    def could_conflict(one: Rule, other: Rule) -> bool:
        clauses = readings[one.wording].restated + readings[other.wording].restated
        # Silence obeys any two prohibitions, and differing priorities settle a conflict.
        return (
            any(not clause.forbidden for clause in clauses)
            and (one.priority or 0) == (other.priority or 0)
            and one.wording != other.wording
        )

    pairs = nearby_pairs(rules, fresh, NEIGHBOURS, could_conflict)
    margins = judge.score((contradicting(*_by_text(pair)) for pair in pairs), len(pairs))
    scored = zip(pairs, margins, strict=True)
    return likeliest((rule, pair, margin) for pair, margin in scored for rule in pair)


def _by_text(pair: Pair) -> list[Wording]:
    """So that moving a rule changes no question."""
    return sorted((rule.wording for rule in pair), key=lambda wording: wording.text)


def _obeys_both(trial: Trial) -> bool:
    return min(trial.margins) > _SURE


def _clash(trial: Trial) -> float:
    """Above zero if the reply obeys one rule and surely breaks the other."""
    return min(max(trial.margins), -min(trial.margins) - _SURE)
