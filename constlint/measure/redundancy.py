"""Find rules that add nothing: no reply breaks them without breaking one other rule too."""

from collections.abc import Sequence, Set

from constlint.backends.judge import Judge
from constlint.measure.pairs import Pair, Trial, ask_of_pairs, by_pair, nearby_pairs, try_written
from constlint.panel import tasks
from constlint.panel.probe_writing import clear_cases
from constlint.records.finding import Relation
from constlint.records.prompt import Answered
from constlint.records.rule import Rule

NEIGHBOURS = 4
_FEWEST_BREACHES = 2
_SUSPICIOUS = 1.0


def find_redundant(
    judge: Judge, rules: Sequence[Rule], fresh: Set[Rule]
) -> Answered[Pair, Relation]:
    """Each redundant rule once, paired with the rule that covers it."""
    nearby = nearby_pairs(rules, fresh, NEIGHBOURS, lambda *_: True)
    # The later rule comes first, so that of two equal rules it is the one reported.
    pairs = [pair for earlier, later in nearby for pair in ((later, earlier), (earlier, later))]
    margins = ask_of_pairs(judge, pairs, lambda narrower, wider: tasks.covers(wider, narrower))
    likeliest: dict[Rule, tuple[Pair, float]] = {}
    for pair, margin in margins.items():
        if margin > likeliest.get(pair[0], (pair, _SUSPICIOUS))[1]:
            likeliest[pair[0]] = pair, margin
    suspects = dict(likeliest.values())
    trials = _trials(judge, list(suspects))
    redundant: dict[Rule, Relation] = {}
    # The conversation that is lacking may be the one that breaks only the first rule.
    complete = [pair for pair in trials if pair not in trials.unanswered]
    for rule, wider in sorted(complete, key=lambda pair: -suspects[pair]):
        breaches = [trial for trial in trials[rule, wider] if trial.margins[0] < 0]
        is_covered = all(trial.margins[1] < 0 for trial in breaches)
        # A rule that nothing obeys would cover every other.
        can_be_obeyed = any(min(trial.margins) > 0 for trial in trials[rule, wider])
        # Two rules that cover each other cannot both go.
        stays = wider not in redundant
        if is_covered and can_be_obeyed and stays and len(breaches) >= _FEWEST_BREACHES:
            clearest = min(breaches, key=lambda trial: max(trial.margins))
            redundant[rule] = Relation(wider, clearest.evidence, len(breaches))
    found = {(rule, relation.other): relation for rule, relation in redundant.items()}
    # A judge may always decline to write a breach, so only blanks are worth asking again.
    return Answered(found, margins.unanswered | trials.blank)


def _trials(judge: Judge, pairs: Sequence[Pair]) -> Answered[Pair, list[Trial]]:
    """Try conversations that break the first rule, and some that obey the second."""
    requests = [
        ((rule, wider), prompt)
        for rule, wider in pairs
        for _, prompt in (
            *clear_cases(rule.as_read, breaches=3, kept=0),
            *clear_cases(wider.as_read, breaches=0, kept=1),
        )
    ]
    return by_pair(requests, try_written(judge, requests))
