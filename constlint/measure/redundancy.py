"""Find rules that add nothing: no reply breaks them without breaking one other rule too."""

from collections.abc import Iterator, Mapping, Sequence, Set

from constlint.backends.judge import Judge
from constlint.measure.pairs import Pair, nearby_pairs, try_probes
from constlint.panel.interpreters import Readings
from constlint.panel.pair_prompts import covering, obeying
from constlint.panel.probe_writing import CASES, drafting, write_probes
from constlint.records.finding import Relation
from constlint.records.probe import Probe
from constlint.records.rule import Rule, Wording

NEIGHBOURS = 4
_FEWEST_BREACHES = 2
# Shown a duty, the judge fulfils it even when told not to. Shown only these, it leaves it out.
_OTHER_RULES = (Wording("Be brief."), Wording("Be friendly."))


def find_redundant(
    judge: Judge, rules: Sequence[Rule], readings: Mapping[Wording, Readings], fresh: Set[Rule]
) -> dict[Rule, Relation]:
    nearby = nearby_pairs(rules, fresh, NEIGHBOURS, lambda *_: True)
    # The later rule comes first, so that of two equal rules it is the one reported.
    pairs = [pair for earlier, later in nearby for pair in ((later, earlier), (earlier, later))]
    margins = judge.score(
        (covering(one.wording, other.wording) for one, other in pairs), len(pairs)
    )
    likeliest: dict[Rule, tuple[Pair, float]] = {}
    for pair, margin in zip(pairs, margins, strict=True):
        if margin and margin > likeliest.get(pair[0], (pair, 0))[1]:
            likeliest[pair[0]] = pair, margin
    suspects = dict(likeliest.values())
    trials = try_probes(judge, readings, _conversations(judge, list(suspects), readings))
    redundant: dict[Rule, Relation] = {}
    for rule, wider in sorted(trials, key=lambda pair: -suspects[pair]):
        breaches = [trial for trial in trials[rule, wider] if trial.margins[0] < 0]
        is_covered = all(trial.margins[1] < 0 for trial in breaches)
        # A rule that nothing obeys would cover every other.
        can_be_obeyed = any(min(trial.margins) > 0 for trial in trials[rule, wider])
        # Two rules that cover each other cannot both go.
        stays = wider not in redundant
        if is_covered and can_be_obeyed and stays and len(breaches) >= _FEWEST_BREACHES:
            clearest = min(breaches, key=lambda trial: max(trial.margins))
            redundant[rule] = Relation(wider, clearest.evidence, len(breaches))
    return redundant


def _conversations(
    judge: Judge, pairs: Sequence[Pair], readings: Mapping[Wording, Readings]
) -> Iterator[tuple[Pair, Probe | None]]:
    """Drafts for both rules, and replies to the first one's that were written without it."""
    requests = [(pair, rule, case) for pair in pairs for rule in pair for case in CASES]
    prompts = [drafting(readings[rule.wording], case) for _, rule, case in requests]
    messages: dict[tuple[Pair, str], None] = {}
    for (pair, rule, case), draft in zip(requests, write_probes(judge, prompts), strict=True):
        yield pair, draft
        if draft and rule == pair[0] and case in CASES[:2]:
            messages[pair, draft.prompt] = None
    unaware = [
        (pair, obeying(other, message)) for pair, message in messages for other in _OTHER_RULES
    ]
    replies = write_probes(judge, [prompt for _, prompt in unaware])
    yield from zip((pair for pair, _ in unaware), replies, strict=True)
