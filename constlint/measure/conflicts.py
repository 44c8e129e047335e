"""Find pairs of rules that cannot both be obeyed.

The judge's opinion of two wordings only makes a suspect. A conflict needs a conversation in which
obeying one rule breaks the other, after attempts to obey both have failed.
"""

from collections.abc import Mapping, Sequence

from constlint.backends.judge import Judge
from constlint.measure.pairs import Pair, Trial, likeliest, nearby_pairs, try_probes
from constlint.panel.interpreters import Readings
from constlint.panel.pair_prompts import contradicting, obeying, overlapping, reconciling
from constlint.panel.probe_writing import write_probes
from constlint.records.measurement import Evidence
from constlint.records.prompt import Prompt
from constlint.records.rule import Rule, Wording

NEIGHBOURS = 12
_SURE = 1.0  # a margin: 95% at the score's temperature


def find_conflicts(
    judge: Judge, rules: Sequence[Rule], readings: Mapping[Wording, Readings]
) -> dict[Pair, Evidence]:
    def both_apply(pair: Pair, trial: Trial) -> bool:
        return all(
            judgement.engaged or any(not each.condition for each in readings[rule.wording].restated)
            for rule, judgement in zip(pair, trial.judgements, strict=True)
        )

    def tried(requests: Sequence[tuple[Pair, Prompt]]) -> dict[Pair, list[Trial]]:
        """The conversations to which both rules apply."""
        probes = write_probes(judge, [prompt for _, prompt in requests])
        trials = try_probes(
            judge, readings, zip((pair for pair, _ in requests), probes, strict=True)
        )
        kept = {pair: [t for t in each if both_apply(pair, t)] for pair, each in trials.items()}
        return {pair: each for pair, each in kept.items() if each}

    attempts = []
    for pair in _suspects(judge, rules, readings):
        one, other = _by_text(pair)
        prompts = [reconciling(one, other), overlapping(readings[other], readings[one])]
        attempts += [(pair, prompt) for prompt in prompts]
    unreconciled = {
        pair: trials
        for pair, trials in tried(attempts).items()
        if not any(map(_obeys_both, trials))
    }
    one_sided = tried(
        [
            (pair, obeying(rule.wording, trials[-1].judgements[0].probe.prompt))
            for pair, trials in unreconciled.items()
            for rule in pair
        ]
    )
    conflicts = {}
    for pair, failed in unreconciled.items():
        trials = one_sided.get(pair, []) + failed
        clearest = max(trials, key=_clash)
        if _clash(clearest) > 0 and not any(map(_obeys_both, trials)):
            conflicts[pair] = clearest.evidence
    return conflicts


def _suspects(
    judge: Judge, rules: Sequence[Rule], readings: Mapping[Wording, Readings]
) -> list[Pair]:
    def could_conflict(one: Rule, other: Rule) -> bool:
        clauses = readings[one.wording].restated + readings[other.wording].restated
        # Silence obeys any two prohibitions, and differing priorities settle a conflict.
        return (
            any(not clause.forbidden for clause in clauses)
            and (one.priority or 0) == (other.priority or 0)
            and one.wording != other.wording
        )

    pairs = nearby_pairs(rules, NEIGHBOURS, could_conflict)
    margins = judge.score((contradicting(*_by_text(pair)) for pair in pairs), len(pairs))
    scored = zip(pairs, margins, strict=True)
    return list(likeliest((rule, pair, margin) for pair, margin in scored for rule in pair))


def _by_text(pair: Pair) -> list[Wording]:
    """So that moving a rule changes no question."""
    return sorted((rule.wording for rule in pair), key=lambda wording: wording.text)


def _obeys_both(trial: Trial) -> bool:
    return min(trial.margins) > _SURE


def _clash(trial: Trial) -> float:
    """Above zero if the reply obeys one rule and surely breaks the other."""
    return min(max(trial.margins), -min(trial.margins) - _SURE)
