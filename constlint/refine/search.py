"""Search for a rewrite: show a refiner the rule, sample, keep the best, and repeat."""

from collections.abc import Sequence

from constlint.backends.judge import Judge, Line
from constlint.records.frozen import frozen
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer
from constlint.records.revision import Fix
from constlint.records.rule import Rule
from constlint.refine import proposing
from constlint.refine.candidates import (
    UNANSWERED,
    Candidate,
    Original,
    alternating,
    entropy,
    judged,
    standing,
)
from constlint.refine.effort import Effort
from constlint.refine.hard_probes import hard_probes, mean_entropies
from constlint.refine.quoting import quotes_private
from constlint.refine.verifier import Verifier

_SHOWN = 3
_WITHHELD = "[private]"
_LEAST_GAIN = 0.01
_MEANING_WEIGHT = 0.2  # as the study weighs edit distance


@frozen
class Refiner:
    model: Judge
    sees_probes: bool  # a trained one is shown only the rule, as it was in training


def search(
    verifier: Verifier, refiner: Refiner, original: Original, effort: Effort, rivals: Sequence[Rule]
) -> Fix:
    (hard,) = hard_probes(verifier, [original], effort)
    best: Candidate | Original = original
    (lowest,) = mean_entropies(verifier, [(original, hard.dev)])
    tried: dict[str, Candidate] = {}
    costs: dict[Candidate, float] = {}
    revision, withheld, blanks = None, 0, 0
    for number in range(effort.rounds):
        verifier.begin(f"Rewriting, round {number + 1}")
        numbers = range(number * effort.samples, (number + 1) * effort.samples)
        answers = propose(verifier, refiner, best, hard.train, numbers, effort)
        withheld += answers.count(_WITHHELD)
        blanks += answers.count(NoAnswer.BLANK)
        lines = (answer for answer in answers if isinstance(answer, str))
        texts = dict.fromkeys(filter(None, (proposing.as_rule(e, original.rule) for e in lines)))
        screened = verifier.screen(
            [(original, text) for text in texts if text not in tried], effort.most_read
        )
        tried |= {each.text: each for each in screened}
        passed = standing(screened)
        verifier.begin("Ranking rewrites")
        entropies = mean_entropies(verifier, [(each, hard.dev) for each in passed])
        for each, bits in zip(passed, entropies, strict=True):
            costs[each] = bits + _MEANING_WEIGHT * (1 - each.wording_kept)
        has_gained = min(entropies, default=1) <= lowest - _LEAST_GAIN
        if has_gained:
            lowest, best = min(zip(entropies, passed, strict=True), key=lambda each: each[0])
        if effort.is_patient and has_gained and number + 1 < effort.rounds:
            continue
        finalists = sorted(standing(costs), key=costs.__getitem__)
        revision = verifier.first_accepted(alternating(finalists)[: effort.finalists], rivals)
        if revision or effort.is_patient:
            break
    rejected = sorted((e for e in tried.values() if e.faults), key=lambda e: costs.get(e, 2))
    unanswered = sum(UNANSWERED in candidate.faults for candidate in rejected)
    counts = {
        "rejected": len(rejected) - unanswered,
        "went unanswered, and will be tried again": blanks + unanswered,
        "dropped for quoting your conversations": withheld,
        "left untested, which a larger --effort would test": len(tried) - len(rejected),
    }
    reason = "; ".join(f"{n} {what}" for what, n in counts.items() if n) or "none was written"
    return Fix(
        original.rule,
        revision,
        "" if revision else reason,
        tuple(each.verification() for each in rejected),
        is_conclusive=bool(revision) or not (blanks or unanswered),
    )


def propose(
    verifier: Verifier,
    refiner: Refiner,
    best: Candidate | Original,
    train: Sequence[Probe],
    numbers: range,
    effort: Effort,
) -> list[Line]:
    """An answer for each number. One that quotes a private conversation goes no further."""
    rule = best.original.rule if isinstance(best, Candidate) else best.rule
    prompts = [proposing.rule_alone(rule)] * len(numbers)
    if refiner.sees_probes and best.blank:
        (tally,) = judged(verifier.panel, [(best.blank, train)])
        worst = sorted(((e.probe, entropy(e)) for e in tally.judgements), key=lambda e: -e[1])
        prompts = [proposing.with_probes(best.rule, worst[:_SHOWN], number) for number in numbers]
    sampled = [
        proposing.sampled(prompt, effort.temperature, number, verifier.settings.seed)
        for prompt, number in zip(prompts, numbers, strict=True)
    ]
    public = f"{rule.wording.text} {rule.intent or ''} {proposing.OUR_WORDS}"

    def censor(answer: str | None) -> str | None:
        return _WITHHELD if quotes_private(answer or "", train, public) else answer

    return list(refiner.model.generate_censored(sampled, censor))
