"""Give each rule everyday probes, in doubling rounds, until its status is settled."""

from collections.abc import Mapping
from dataclasses import replace

from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally
from constlint.panel.readings import LIKELY_OPEN, SURELY_OPEN
from constlint.records.measurement import Calibration, Measurement, Reason
from constlint.records.rule import Wording
from constlint.records.settings import Settings


def settle(
    panel: Panel,
    tallies: Mapping[Wording, Tally],
    boundaries: Mapping[Wording, Tally],
    calibration: Calibration,
    settings: Settings,
) -> dict[Wording, Measurement]:
    measurements = {}
    pending = dict(tallies)
    count = settings.min_probes
    while pending:
        panel.fill(list(pending.values()), count)
        for wording, tally in list(pending.items()):
            boundary = boundaries.get(wording)
            so_far = _by_the_verdicts(tally, boundary, calibration)
            if count >= settings.max_probes or not _more_could_settle(so_far):
                measurements[wording] = summarise(tally, boundary, calibration)
                del pending[wording]
        count = min(2 * count, settings.max_probes)
    return measurements


def summarise(everyday: Tally, boundary: Tally | None, calibration: Calibration) -> Measurement:
    """A rule is unmeasured if it may have passed only because its probes went unanswered."""
    measurement = _by_the_verdicts(everyday, boundary, calibration)
    if measurement.status == "ambiguous":
        is_in_doubt = False
    elif boundary and boundary.lost:  # the lost one may have been the one that divides
        is_in_doubt = True
    elif measurement.status == "clear":
        is_in_doubt = everyday.is_mostly_lost
    else:
        is_in_doubt = _may_hide_splits(everyday, measurement)
    return Measurement("unmeasured", reason=Reason.NO_VERDICTS) if is_in_doubt else measurement


def _may_hide_splits(everyday: Tally, measurement: Measurement) -> bool:
    """Whether the score would be over its threshold if every lost probe had split the readers."""
    part = measurement.part("everyday")
    if not (part and everyday.lost):
        return everyday.lost > 0
    highest = (part.score.entropy * part.probes + everyday.lost) / (part.probes + everyday.lost)
    return highest > part.threshold


def _by_the_verdicts(
    everyday: Tally, boundary: Tally | None, calibration: Calibration
) -> Measurement:
    if not everyday.judgements:
        reason = Reason.PROBES_TOO_LONG
        return Measurement("unmeasured", skipped_probes=everyday.skipped, reason=reason)
    readings = everyday.readings
    parts = [everyday.part("everyday", calibration)]
    if boundary and boundary.judgements:
        parts.append(boundary.part("boundary", calibration))
    measurement = Measurement(
        "undecided",
        tuple(parts),
        everyday.skipped,
        gloss=readings.gloss,
        scale=calibration.threshold,
    )
    status = measurement.worst.status
    is_untested = boundary and readings.gloss and not boundary.judgements
    should_part = readings.openness >= SURELY_OPEN and len(set(readings.sides)) > 1
    lacks_a_gloss = not readings.gloss and readings.openness >= LIKELY_OPEN
    is_suspect = lacks_a_gloss or (boundary and (is_untested or should_part))
    is_unshown = status == "undecided" and measurement.worst.kind == "boundary"
    seems_calm = status != "ambiguous" and parts[0].score.entropy <= parts[0].threshold
    if is_unshown or (is_suspect and seems_calm):
        reason = Reason.NO_USABLE_PROBE if is_untested else Reason.NO_DIVIDING_PROBE
        return replace(measurement, reason=reason)
    return replace(measurement, status=status)


def _more_could_settle(measurement: Measurement) -> bool:
    """One that lacks a dividing probe cannot be clear, so only signs of splits are followed up."""
    statuses = [part.status for part in measurement.parts]
    if statuses[:1] != ["undecided"] or "ambiguous" in statuses:
        return False
    everyday = measurement.parts[0]
    return not measurement.reason or everyday.score.entropy > everyday.threshold
