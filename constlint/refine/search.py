"""Seek an option for each gloss of each rule: a verified rewrite that says just that."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from constlint.backends.judge import Judge
from constlint.measure.forecast import forecast_search
from constlint.measure.sampling import Panel
from constlint.panel.readings import LIKELY_OPEN, read_rules
from constlint.panel.strategies import Side
from constlint.panel.tasks import defined
from constlint.records.prompt import NoAnswer, Prompt
from constlint.records.revision import Fix, Options, Revision
from constlint.records.rule import Rule
from constlint.refine import proposing
from constlint.refine.candidates import SIDES, UNANSWERED, Candidate, Original, standing
from constlint.refine.effort import Effort
from constlint.refine.verifier import Verifier

_STILL_OPEN = "it still seems vague"


@dataclass(eq=False)
class _Quest:
    """The search for one gloss's option."""

    original: Original
    side: Side
    prompt: Prompt
    reading: str
    tried: dict[str, Candidate] = field(default_factory=dict)
    found: Candidate | None = None
    blanks: int = 0


def search(
    verifier: Verifier,
    refiner: Judge,
    originals: Sequence[Original],
    effort: Effort,
    rivals: Sequence[Rule],
    earlier: Options,
) -> list[Fix]:
    """The rules are one file's, and `rivals` the rewrites that its other rules have already.

    A reading that gets no new option keeps its `earlier` one.
    """
    quests = {
        original: [
            _Quest(original, side, proposing.option(original.rule.wording, own), defined(own))
            for side, own in zip(SIDES, gloss.definitions, strict=True)
        ]
        for original in originals
        if (gloss := original.blank.readings.gloss)
    }
    work = forecast_search(len(quests), verifier.settings, effort.samples)
    verifier.panel.writer.progress.expect_at_least(work)
    everything = [quest for own in quests.values() for quest in own]
    for number in range(effort.rounds):
        waiting = [quest for quest in everything if not quest.found]
        if number:
            _turn_to_other_words(verifier.panel, waiting)
        _propose(verifier, refiner, waiting, effort, number)
        for _ in range(effort.finalists):
            _verify_the_likeliest(verifier, everything, rivals)
    return [_outcome(own, quests.get(own, ()), earlier.get(own.rule, ())) for own in originals]


def _propose(
    verifier: Verifier, refiner: Judge, quests: Sequence[_Quest], effort: Effort, round_: int
) -> None:
    verifier.begin("Writing options")
    numbers = range(round_ * effort.samples, (round_ + 1) * effort.samples)
    asked = [
        (quest, proposing.sampled(quest.prompt, effort.temperature, number, verifier.settings.seed))
        for quest in quests
        for number in numbers
    ]
    lines = refiner.generate((prompt for _, prompt in asked), len(asked))
    new = {}
    for (quest, _), line in zip(asked, lines, strict=True):
        quest.blanks += line is NoAnswer.BLANK
        text = proposing.as_rule(line, quest.original.rule) if isinstance(line, str) else None
        if text and text not in quest.tried:
            new[quest, text] = quest.original, text, quest.side
    for (quest, text), candidate in zip(new, verifier.screen(new.values()), strict=True):
        quest.tried[text] = candidate
        if not candidate.faults and candidate.openness >= LIKELY_OPEN:
            candidate.faults.append(_STILL_OPEN)


def _turn_to_other_words(panel: Panel, quests: Sequence[_Quest]) -> None:
    """Go on from a rewrite that failed only on being vague, and settle it on the same side."""
    nearest = {
        quest: min(vague, key=lambda candidate: candidate.openness).rule.as_read
        for quest in quests
        if (vague := [own for own in quest.tried.values() if own.faults == [_STILL_OPEN]])
    }
    read = read_rules(panel.writer, panel.vagueness, nearest.values())
    for quest, wording in nearest.items():
        if wording in read and (gloss := read[wording].gloss):
            quest.prompt = proposing.option(wording, gloss.definitions[SIDES.index(quest.side)])


def _verify_the_likeliest(
    verifier: Verifier, quests: Sequence[_Quest], rivals: Sequence[Rule]
) -> None:
    """In the order of writing: those that the judge finds plainest have often made things up."""
    finalists = {
        quest: left[0]
        for quest in quests
        if not quest.found and (left := standing(quest.tried.values()))
    }
    measured = verifier.measure(list(finalists.values())) if finalists else []
    for (quest, candidate), own in zip(finalists.items(), measured, strict=True):
        found = [other.found for other in quests if other.found]
        if any(
            other.original is quest.original and other.text == candidate.text for other in found
        ):
            candidate.faults.append("it is the other option")
        if not candidate.faults:
            others = [other.rule for other in found if other.original is not quest.original]
            verifier.hold_against_its_file(candidate, own, [*rivals, *others])
        quest.found = None if candidate.faults else candidate


def _outcome(original: Original, quests: Sequence[_Quest], earlier: Sequence[Revision]) -> Fix:
    new = [quest.found.revision for quest in quests if quest.found and quest.found.revision]
    texts = {option.text for option in new}
    known = {own.reading: own for own in (*(old for old in earlier if old.text not in texts), *new)}
    options = tuple(known[quest.reading] for quest in quests if quest.reading in known)
    failed = [quest for quest in quests if not quest.found]
    tried = [candidate for quest in failed for candidate in quest.tried.values()]
    rejected = [candidate for candidate in tried if candidate.faults]
    rejected.sort(key=lambda own: (not own.revision, own.openness, -own.fairness))
    unanswered = sum(UNANSWERED in candidate.faults for candidate in rejected)
    blanks = unanswered + sum(quest.blanks for quest in failed)
    counts = {
        "rejected": len(rejected) - unanswered,
        "went unanswered, and will be tried again": blanks,
        "left untested, which a larger --effort would test": len(tried) - len(rejected),
    }
    reason = "; ".join(f"{count} {what}" for what, count in counts.items() if count)
    reason = reason or f"no {'rewrite' if quests else 'reading'} was written"
    misses = tuple(candidate.verification for candidate in rejected)
    return Fix(original.rule, options, "" if options else reason, misses, is_conclusive=not blanks)
