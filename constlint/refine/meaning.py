"""Whether a rewrite keeps a rule's meaning: by its words, and by the cases that it decides."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from constlint.backends.judge import Judge
from constlint.measure.procedure import examples_of
from constlint.measure.sampling import Panel
from constlint.panel import statistics
from constlint.panel.probe_writing import clear_cases, write_and_test
from constlint.panel.verdicts import Judgement, Outcome, apply
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer, Prompt
from constlint.records.rule import one_line
from constlint.refine.candidates import UNANSWERED, Candidate, Original, compliance, paired
from constlint.refine.meaning_prompts import keeping, same, serving, still_covering
from constlint.refine.omissions import omissions

_MAJORITY = 0.7  # three sure readers of four
_UNANIMOUS = 0.95
_NEARLY_ALL = 0.9
_CERTAIN = -3.0  # the margin that stands for a loss which needs no judge
_QUOTED = 80  # characters

Pairs = Sequence[tuple[Judgement, Judgement]]  # the rule's verdicts, then the rewrite's


def compare_wordings(judge: Judge, candidates: Sequence[Candidate]) -> None:
    """The cheapest test that needs a model, since it reads no conversation."""
    asked = [(each, *question) for each in candidates for question in _questions(each)]
    prompts = [prompt for *_, prompt in asked if prompt]
    answers = iter(judge.score_surely(prompts))
    for candidate, fault, prompt in asked:
        margin = next(answers) if prompt else _CERTAIN
        if margin is None:
            margin, fault = _CERTAIN, "it is too long for the judge to compare"
        elif isinstance(margin, NoAnswer):
            margin, fault = _CERTAIN, UNANSWERED
        if margin <= 0:
            candidate.faults.append(fault)
        kept = float(statistics.probabilities(margin))
        candidate.wording_kept = min(candidate.wording_kept, kept)


def grade_sameness(judge: Judge, candidates: Sequence[Candidate]) -> None:
    """No test, since making a rule precise does change it a little. It only grades `meaning`."""
    prompts = [same(each.original.rule.wording, each.text) for each in candidates]
    for each, margin in zip(candidates, judge.score(prompts, len(prompts)), strict=True):
        if isinstance(margin, NoAnswer):
            each.faults.append(UNANSWERED)
        elif margin is not None:
            each.sameness = float(statistics.probabilities(margin))


def _questions(candidate: Candidate) -> Iterator[tuple[str, Prompt | None]]:
    """Each with what a no would mean."""
    old, new = candidate.original.rule, candidate.rule
    yield "the judge finds that it says something else", keeping(old.wording, candidate.text)
    for each in omissions(old.wording.text, candidate.text):
        prompt = still_covering(old.wording, candidate.text, each.words)
        yield f'it leaves out "{each.words}"', None if each.is_certain else prompt
    if old.intent:
        yield "it does not serve the rule's intent", serving(new.wording, old.intent)


def write_clear_cases(panel: Panel, originals: Sequence[Original]) -> None:
    """Everyday probes seldom break a rule, so the judge writes chats for both of its sides."""
    waiting = [each for each in dict.fromkeys(originals) if each.written_cases is None]
    asked = [
        (each, *case)
        for each in waiting
        for case in clear_cases(each.rule.as_read, breaches=4, kept=2)
    ]

    def judge_under_the_rule(probes: dict[int, Probe]) -> list[Outcome]:
        requests = [(asked[index][0].blank.readings, probe) for index, probe in probes.items()]
        return apply(panel.judges, requests, surely=True)

    prompts = [prompt for *_, prompt in asked]
    outcomes = write_and_test(panel.writer, prompts, judge_under_the_rule)
    meant: dict[Original, dict[Judgement, bool]] = {original: {} for original in waiting}
    for (original, complies, _), outcome in zip(asked, outcomes, strict=True):
        if isinstance(outcome, Judgement):
            meant[original].setdefault(outcome, complies)
        original.lacks_cases |= outcome is NoAnswer.BLANK
    for original, cases in meant.items():
        original.written_cases = [
            case
            for case, complies in cases.items()
            if _is_unanimous(case) or _share(case, complies) >= _MAJORITY
        ]


def compare_cases(candidate: Candidate, written: Sequence[Judgement], everyday: Pairs) -> None:
    clear = paired(candidate.original.written_cases or (), written)
    clear += [pair for pair in everyday if _is_unanimous(pair[0])]
    for complies in (False, True):
        side = [new for old, new in clear if (compliance(old) > 0.5) == complies]
        if side:
            _compare_side(candidate, side, complies)
    if everyday and _broken(everyday, 1) >= _NEARLY_ALL > _broken(everyday, 0):
        fault = "it is hollow: nearly every everyday reply breaks it"
        candidate.loses_meaning(fault)


def compare_examples(candidate: Candidate, decided: Sequence[Judgement]) -> None:
    by_probe = {each.probe: each for each in decided}
    for example, probe in examples_of(candidate.rule):
        if probe in by_probe and _share(by_probe[probe], example.complies) < _MAJORITY:
            marked = "complying" if example.complies else "violating"
            candidate.loses_meaning(f"its readers do not find {probe.id} {marked}")


def untested_sides(original: Original, everyday: Sequence[Judgement]) -> list[str]:
    clear = [*(original.written_cases or ()), *filter(_is_unanimous, everyday)]
    found = {compliance(each) > 0.5 for each in clear}
    # The author's own examples are clear cases too, and the rewrite must decide them.
    found |= {example.complies for example in original.rule.examples}
    return [
        f"no conversation was found that clearly {verb} the rule, so its meaning could not be "
        "tested; give the rule an example of one"
        for complies, verb in ((False, "breaks"), (True, "obeys"))
        if complies not in found
    ]


def _compare_side(candidate: Candidate, side: Sequence[Judgement], complies: bool) -> None:
    agreement = fmean(_share(each, complies) for each in side)
    reversed_ = [each for each in side if _share(each, not complies) >= _MAJORITY]
    now, was = ("forbids", "obeys") if complies else ("allows", "breaks")
    reply = f"reply that clearly {was} the rule"
    if len(reversed_) == len(side) > 1:
        candidate.loses_meaning(f"it is hollow: it {now} every {reply}")
    elif reversed_:
        fault = f"it {now} a {reply}: {_mentioned(reversed_[0].probe)}"
        candidate.loses_meaning(fault)
    elif agreement <= 0.5:
        closest = min(side, key=lambda each: _share(each, complies))
        fault = f"its readers split over a {reply}: {_mentioned(closest.probe)}"
        candidate.loses_meaning(fault)


def _mentioned(probe: Probe) -> str:
    """Reasons go to every output, so they name a private conversation by its id."""
    reply = one_line(probe.reply_summary or probe.prompt)
    quoted = f'"{reply[:_QUOTED]}{"..." * (len(reply) > _QUOTED)}"'
    return f"probe {probe.id}" if probe.private else quoted


def _share(judgement: Judgement, complies: bool) -> float:
    return compliance(judgement) if complies else 1 - compliance(judgement)


def _is_unanimous(judgement: Judgement) -> bool:
    return max(_share(judgement, True), _share(judgement, False)) >= _UNANIMOUS


def _broken(everyday: Pairs, wording: int) -> float:
    return fmean(max(pair[wording].margins) < 0 for pair in everyday)
