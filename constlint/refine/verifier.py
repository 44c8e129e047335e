"""The one verifier of `fix`, `compare` and the training reward. Its cheapest tests come first."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from constlint.backends.backend import Margin
from constlint.checks.figures import against_threshold
from constlint.measure.comparison import with_conflicts
from constlint.measure.procedure import Begin, Measured, examine, score_rules
from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally, record
from constlint.panel import statistics, tasks
from constlint.panel.strategies import Side
from constlint.panel.verdicts import margins_of
from constlint.records.errors import ConstlintError
from constlint.records.finding import MeasuredRule
from constlint.records.frozen import frozen
from constlint.records.measurement import FEWEST_EVERYDAY_PROBES, Calibration, Measurement, Reason
from constlint.records.prompt import NoAnswer
from constlint.records.revision import Change, Revision, Verification, basis_of
from constlint.records.rule import Constitution, Rule
from constlint.records.settings import Settings
from constlint.refine.candidates import UNANSWERED, Candidate, Original, standing
from constlint.refine.cases import Pairs, compare_cases, compliance, paired, write_clear_cases
from constlint.refine.drafting import drafting_faults, failing_findings, keeps_its_subject, reworded
from constlint.refine.originals import prepare

_CHANGED = 0.4  # in the probability of complying: from a split to agreement is enough
_MOST_CHANGES = 3
_LENIENCY = 1.0  # the default judge's margin for fairness that errs equally both ways
_UNFAIR = "the judge finds that it adds, drops or changes something"
_AGAINST_ITS_READING = "it decides the dividing conversation against the meaning that is wanted"

Rewrite = tuple[Original, str, Side | None]


@frozen
class Verifier:
    panel: Panel
    settings: Settings
    calibration: Calibration
    begin: Begin

    def originals(
        self, rules: Sequence[tuple[Constitution, Rule]], *, must_gloss: bool = True
    ) -> list[Original]:
        examine(self.panel, {rule.subject for _, rule in rules}, self.begin)
        self.begin("Finding what divides the readings")
        return prepare(self.panel, rules, must_gloss=must_gloss)

    def verify(self, original: Original, text: str) -> Verification:
        """With every reason against it."""
        (candidate,) = self.screen([(original, text, original.meant)], to_the_end=True)
        (measured,) = self.measure([candidate])
        self.hold_against_its_file(candidate, measured, ())
        if UNANSWERED in candidate.faults:
            raise ConstlintError(f"the rewrite cannot be verified: {UNANSWERED}; try again")
        return candidate.verification

    def screen(self, rewrites: Iterable[Rewrite], *, to_the_end: bool = False) -> list[Candidate]:
        """The tests that need no new conversation. One fault ends them, unless `to_the_end`."""
        self.begin("Screening rewrites")
        candidates = [self._drafted(*rewrite) for rewrite in rewrites]
        for test in (self._test_fairness, self._test_side, self._note_openness):
            test(candidates if to_the_end else standing(candidates))
        return candidates

    def measure(self, candidates: Sequence[Candidate]) -> list[MeasuredRule]:
        """Measure each as `check` would, and put its rule's clear cases to it."""
        rules = [rule for own in candidates for rule in (own.original.rule, own.rule)]
        measured = score_rules(rules, self.panel, self.settings, self.begin, self.calibration)
        self.begin("Deciding clear cases")
        write_clear_cases(self.panel, (candidate.original for candidate in candidates))
        olds, news = measured.rules[::2], measured.rules[1::2]
        for candidate, old, new in zip(candidates, olds, news, strict=True):
            if old.is_missing or new.is_missing or new.lacks_precedents:
                candidate.faults.append(UNANSWERED)
            elif not new.measurement.parts:
                candidate.loses_meaning(str(new.measurement.reason))
            else:
                self._compare(candidate, old, new, measured)
        return news

    def hold_against_its_file(
        self, candidate: Candidate, measured: MeasuredRule, rivals: Sequence[Rule]
    ) -> None:
        """`rivals` are rewrites of other rules in the file."""
        if not candidate.revision:
            return
        constitution, old = candidate.original.constitution, candidate.original.rule
        others = [rule for rule in (*constitution.rules, *rivals) if rule != old]
        self.begin("Comparing rules")
        new = with_conflicts(self.panel.writer, measured, others)
        beside = replace(constitution, rules=(*constitution.rules, *rivals))
        faults = failing_findings(beside, {old: new.rule}, [new], self.settings.selection)[old]
        candidate.faults += faults if new.is_compared else [UNANSWERED]

    def _drafted(self, original: Original, text: str, side: Side | None) -> Candidate:
        old, constitution = original.rule, original.constitution
        new = reworded(constitution, old, text)
        faults = drafting_faults(constitution, {old: new}, self.settings.selection)[old]
        return Candidate(original, new, side, faults, keeps_cases=keeps_its_subject(old, new))

    def _test_fairness(self, candidates: Sequence[Candidate]) -> None:
        asked = [tasks.is_fair(own.original.rule.wording, own.text) for own in candidates]
        bar = _LENIENCY * self.panel.writer.capabilities.is_tuned
        for candidate, margin in _answered(candidates, self.panel.writer.score_surely(asked)):
            candidate.fairness = statistics.sharpened(margin - bar)
            candidate.faults += [_UNFAIR] * (margin <= bar)

    def _test_side(self, candidates: Sequence[Candidate]) -> None:
        probes = {
            own: dividing.probe
            for own in candidates
            if own.side and (dividing := own.original.dividing)
        }
        asked = [(candidate.rule.as_read, probe) for candidate, probe in probes.items()]
        margins = margins_of(self.panel.writer, asked, surely=True)
        for candidate, margin in _answered(probes, margins):
            if (margin > 0) != (candidate.side == "lenient"):
                candidate.faults.append(_AGAINST_ITS_READING)

    def _note_openness(self, candidates: Sequence[Candidate]) -> None:
        margins = self.panel.vagueness.margins([own.rule.as_read for own in candidates])
        for candidate, margin in _answered(candidates, margins):
            candidate.openness = statistics.sharpened(margin)

    def _compare(
        self, candidate: Candidate, old: MeasuredRule, new: MeasuredRule, measured: Measured
    ) -> None:
        original = candidate.original
        before, after = (measured.everyday[self.panel.wording_of(own.rule)] for own in (old, new))
        written = [*filter(None, [original.dividing]), *(original.written_cases or ())]
        decided = after.blank()
        record(self.panel.judges, [(decided, case.probe) for case in written])
        pairs = paired([*written, *before.judgements], [*decided.judgements, *after.judgements])
        compare_cases(candidate, pairs)
        for number, (example, evidence) in enumerate(new.precedents, start=1):
            if evidence and (evidence.compliance > 0.5) != example.complies:
                candidate.loses_meaning(f"its readers decide example {number} the other way")
        # A probe that is lacking may be the one case that the rewrite reverses.
        if original.lacks_answers or decided.unanswered or after.unanswered - before.unanswered:
            candidate.faults.append(UNANSWERED)
        candidate.faults += _unless_clearer(old.measurement, new.measurement)
        candidate.revision = _revision(candidate, old, new, _changes(original, after, pairs))


def _answered(
    candidates: Iterable[Candidate], margins: Iterable[Margin]
) -> list[tuple[Candidate, float]]:
    """Pair each with its margin. One that has none gets a fault instead."""
    pairs = []
    for candidate, margin in zip(candidates, margins, strict=True):
        if isinstance(margin, NoAnswer):
            candidate.faults.append(UNANSWERED)
        elif margin is None:
            candidate.loses_meaning(Reason.UNREADABLE)
        else:
            pairs.append((candidate, margin))
    return pairs


def _unless_clearer(old: Measurement, new: Measurement) -> list[str]:
    if new.status == "clear":
        return ["the rule is `clear` already"] * (old.status == "clear")
    why, part = new.reason, new.worst
    if gloss := new.status == "ambiguous" and new.parting_gloss:
        why = f'readers part on "{gloss.words}"'
    elif not why:
        is_short = part.kind == "everyday" and part.probes < FEWEST_EVERYDAY_PROBES
        why = f"it has too few {part.kind} probes" if is_short else against_threshold(part)
    return [f"`check` would find it {new.status}: {why}"]


def _changes(original: Original, after: Tally, pairs: Pairs) -> list[Change]:
    """The dividing conversation, and then the others whose verdict moved, the furthest first."""
    changes = []
    for old, new in pairs:
        change = Change(original.blank.evidence(old), after.evidence(new))
        is_settled = old == original.dividing and not change.after.divides
        changes.append((1 if is_settled else abs(compliance(old) - compliance(new)), change))
    changes.sort(key=lambda pair: -pair[0])
    return [change for moved, change in changes if moved >= _CHANGED]


def _revision(
    candidate: Candidate, old: MeasuredRule, new: MeasuredRule, changes: Sequence[Change]
) -> Revision:
    gloss, side = candidate.original.blank.readings.gloss, candidate.side
    return Revision(
        candidate.text,
        candidate.meaning,
        old.score or 0,
        new.score or 0,
        tuple(changes[:_MOST_CHANGES]),
        new.measurement,
        new.precedents,
        basis_of(new.rule),
        changed=len(changes),
        reading=tasks.defined(gloss.definitions[side == "lenient"]) if gloss and side else "",
        is_settled=side is not None and side == candidate.original.meant,
    )
