"""Seek a conversation on which a rule's two glosses part."""

from collections.abc import Sequence
from dataclasses import replace

from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally, record
from constlint.panel import tasks
from constlint.panel.probe_writing import samples, write_and_test
from constlint.panel.readings import LIKELY_OPEN, SURELY_OPEN
from constlint.panel.verdicts import Judgement, Outcome
from constlint.records.probe import Probe
from constlint.records.prompt import NoAnswer

_FIRST_TRIES, _MORE_TRIES = 2, 3
_CONVINCING = 0.3  # bits: the highest threshold that calibration gives if crisp rules score none


def seek_boundaries(panel: Panel, tallies: Sequence[Tally], seed: int = 0) -> list[Tally]:
    """Return a tally of written probes for each, which must have no verdicts yet.

    A plain rule's is empty. Where only a spare gloss gets a convincing probe, the rule takes that.
    """
    found = [tally.blank() for tally in tallies]
    middle = seed + _FIRST_TRIES
    _write_and_judge(panel, found, range(seed, middle))
    missed = [
        tally
        for tally in found
        if tally.readings.openness >= LIKELY_OPEN and not _is_convincing(tally)
    ]
    _write_and_judge(panel, missed, range(middle, middle + _MORE_TRIES))
    # All the spares go in one batch, since each batch of writing has a long tail.
    spares = [
        (index, replace(tally.blank(), readings=replace(tally.readings, gloss=gloss)))
        for index, tally in enumerate(found)
        if tally.readings.openness >= SURELY_OPEN and not _is_convincing(tally)
        for gloss in tally.readings.spares
    ]
    _write_and_judge(panel, [trial for _, trial in spares], range(seed, middle))
    for index, trial in spares:
        if _is_convincing(found[index]):
            continue
        if _is_convincing(trial):
            found[index], tallies[index].readings = trial, trial.readings
        else:
            found[index].lost += trial.lost
    return found


def _is_convincing(tally: Tally) -> bool:
    return tally.has_a_dividing_probe and tally.score("boundary").entropy > _CONVINCING


def _write_and_judge(panel: Panel, tallies: Sequence[Tally], numbers: range) -> None:
    requests = [
        (tally, prompt)
        for tally in tallies
        if (gloss := tally.readings.gloss)
        for prompt in samples(tasks.dividing_probe(tally.readings.rule, gloss.borderline), numbers)
    ]

    def judge_new(probes: dict[int, Probe]) -> list[Outcome]:
        new = dict.fromkeys(
            (requests[index][0], probe)
            for index, probe in probes.items()
            if all(probe.id != seen.probe.id for seen in requests[index][0].judgements)
        )
        outcomes = dict(zip(new, record(panel.judges, list(new)), strict=True))
        return [outcomes.get((requests[index][0], probe)) for index, probe in probes.items()]

    results = write_and_test(panel.writer, [prompt for _, prompt in requests], judge_new)
    for (tally, _), result in zip(requests, results, strict=True):
        tally.lost += result is NoAnswer.BLANK
    for tally in tallies if panel.procedure == "glosses" and not panel.is_of_models else ():
        tally.judgements = [own for own in tally.judgements if not _is_backwards(tally, own)]


def _is_backwards(tally: Tally, judgement: Judgement) -> bool:
    """Only the strict reader lets it pass, so it does not show the borderline."""
    margins = dict(zip(tally.readings.sides, judgement.margins, strict=True))
    return margins.get("strict", 0) > 0 > margins.get("lenient", 0)
