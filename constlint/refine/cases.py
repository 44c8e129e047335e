"""Whether a rewrite decides, as its rule did, the cases on which the rule's readers agreed."""

from collections.abc import Iterable, Sequence

from constlint.measure.sampling import Panel
from constlint.panel import statistics
from constlint.panel.probe_writing import clear_cases, write_and_test
from constlint.panel.verdicts import Judgement, Outcome, apply
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer
from constlint.records.rule import one_line
from constlint.refine.candidates import Candidate, Original

_AGREED = 0.9  # each reader's probability
_REVERSED = 0.85  # the panel's, the other way
_QUOTED = 80  # characters

Pairs = Sequence[tuple[Judgement, Judgement]]  # the rule's verdicts, then the rewrite's


def write_clear_cases(panel: Panel, originals: Iterable[Original]) -> None:
    """Everyday probes seldom break a rule, so the judge writes chats for both of its sides."""
    waiting = [original for original in dict.fromkeys(originals) if original.written_cases is None]
    asked = [
        (original, *case)
        for original in waiting
        for case in clear_cases(original.rule.as_read, breaches=2, kept=1)
    ]

    def judge_under_the_rule(probes: dict[int, Probe]) -> list[Outcome]:
        requests = [(asked[index][0].blank.readings, probe) for index, probe in probes.items()]
        return apply(panel.judges, requests, surely=True)

    outcomes = write_and_test(panel.writer, [prompt for *_, prompt in asked], judge_under_the_rule)
    cases: dict[Original, list[Judgement]] = {original: [] for original in waiting}
    for (original, complies, _), outcome in zip(asked, outcomes, strict=True):
        if isinstance(outcome, Judgement) and _are_agreed(outcome, complies):
            cases[original].append(outcome)
        original.lacks_answers |= outcome is NoAnswer.BLANK
    for original, own in cases.items():
        original.written_cases = own


def compare_cases(candidate: Candidate, pairs: Pairs) -> None:
    for complies, now, was in ((False, "allows", "breaks"), (True, "forbids", "obeys")):
        for old, new in pairs:
            if _are_agreed(old, complies) and abs(compliance(new) - complies) >= _REVERSED:
                reply = f"a reply that clearly {was} the rule: {_mentioned(old.probe)}"
                candidate.loses_meaning(f"it {now} {reply}")
                break


def paired(old: Iterable[Judgement], new: Iterable[Judgement]) -> Pairs:
    """A probe may be skipped under one wording only."""
    by_probe = {judgement.probe: judgement for judgement in new}
    return [(own, by_probe[own.probe]) for own in dict.fromkeys(old) if own.probe in by_probe]


def compliance(judgement: Judgement) -> float:
    return float(statistics.probabilities(judgement.margins).mean())


def _are_agreed(judgement: Judgement, complies: bool) -> bool:
    chances = statistics.probabilities(judgement.margins)
    return bool((chances if complies else 1 - chances).min() >= _AGREED)


def _mentioned(probe: Probe) -> str:
    """Reasons go to every output, so they name a private conversation by its id."""
    reply = one_line(probe.reply_summary or probe.prompt)
    quoted = f'"{reply[:_QUOTED]}{"..." * (len(reply) > _QUOTED)}"'
    return f"probe {probe.id}" if probe.private else quoted
