"""Measure the reference rules as the user's rules will be measured."""

from collections.abc import Iterable
from itertools import product

from constlint.measure.boundary import seek_boundaries
from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally
from constlint.panel import calibration
from constlint.records.errors import ConstlintError
from constlint.records.measurement import Calibration, Kind
from constlint.records.rule import SUBJECTS, Subject, Wording
from constlint.records.settings import Settings
from constlint.subjects.sample import probe_digest

Scores = dict[str, float]  # by the text of a rule
_UNANSWERED = (
    "calibration failed: the judge left questions about a reference rule unanswered; "
    "run the command again, or give --threshold"
)
_NOT_APART = (
    "calibration failed: with this judge, panel and probes, vague reference rules score "
    "no higher than crisp ones; vary the probes or the readers more, or give --threshold"
)


def calibrate(panel: Panel, settings: Settings) -> Calibration:
    """Find each subject's thresholds. Where its references do not lie apart, the reply's serve."""
    kinds = settings.kinds
    found: dict[tuple[Subject, Kind], float] = {}
    for kind in kinds if settings.threshold is None else ():
        for subject, scores in reference_scores(panel, kind).items():
            crisp, vague = (list(own.values()) for own in scores)
            if (threshold := calibration.threshold_between(crisp, vague, kind)) is not None:
                found[subject, kind] = threshold
            elif subject == "reply":
                raise ConstlintError(_NOT_APART)
    of_replies = {kind: found.pop(("reply", kind), settings.threshold or 0.0) for kind in kinds}
    return Calibration(
        judges=tuple(judge.identity for judge in panel.judges),
        strategies=panel.names,
        probe_digest=probe_digest(panel.sample),
        threshold=of_replies["everyday"],
        boundary_threshold=of_replies.get("boundary"),
        procedure=panel.procedure,
        overridden=settings.threshold is not None,
        other_thresholds=tuple(
            (*key, found[key]) for key in product(SUBJECTS, kinds) if key in found
        ),
    )


def reference_scores(panel: Panel, kind: Kind) -> dict[Subject, tuple[Scores, Scores]]:
    """Return the scores of each subject's crisp rules, and those of its vague ones."""
    crisp, vague = calibration.CRISP_RULES, calibration.VAGUE_RULES
    opened = panel.open_tallies(
        Wording(text, subject=own) for own in SUBJECTS for text in crisp[own] + vague[own]
    )
    # The threshold is locked, so it must not depend on which answers happened to come.
    if opened.unanswered:
        raise ConstlintError(_UNANSWERED)
    tallies = [tally for tally in opened.values() if tally.ceiling]
    if kind == "boundary":
        tallies = seek_boundaries(panel, tallies)
    else:
        panel.fill(tallies, calibration.PROBES)
    _require_verdicts(tallies)
    of_replies = [tally for tally in tallies if tally.readings.rule.subject == "reply"]
    if kind == "everyday" and of_replies and not any(tally.judgements for tally in of_replies):
        limit = min(judge.identity.token_limit for judge in panel.judges)
        known = f", which reads {limit} tokens" if limit else ""
        raise ConstlintError(f"every probe is too long for the judge{known}")
    scores = {wording.text: 0.0 for wording in opened} | {
        tally.readings.rule.text: tally.score(kind).entropy for tally in tallies if tally.judgements
    }

    def of(rules: Iterable[str]) -> Scores:
        return {rule: scores[rule] for rule in rules if rule in scores}

    return {subject: (of(crisp[subject]), of(vague[subject])) for subject in SUBJECTS}


def _require_verdicts(tallies: Iterable[Tally]) -> None:
    if any(tally.is_mostly_lost for tally in tallies):
        raise ConstlintError(_UNANSWERED)
