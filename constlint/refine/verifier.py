"""The one verifier of `fix`, `compare` and the training reward. Its cheapest tests come first."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from constlint.checks.figures import against_threshold
from constlint.measure.comparison import with_conflicts
from constlint.measure.procedure import Begin, Measured, examples_of, score_rules
from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally
from constlint.records.errors import ConstlintError
from constlint.records.finding import MeasuredRule
from constlint.records.frozen import frozen
from constlint.records.measurement import FEWEST_EVERYDAY_PROBES, Calibration, Measurement, Reason
from constlint.records.probe import Probe
from constlint.records.revision import Change, Revision, Verification, basis_of
from constlint.records.rule import Constitution, Rule
from constlint.records.settings import Settings
from constlint.refine import meaning
from constlint.refine.candidates import (
    UNANSWERED,
    Candidate,
    Original,
    alternating,
    compliance,
    judged,
    paired,
    standing,
)
from constlint.refine.drafting import drafting_faults, failing_findings, keeps_its_subject, reworded
from constlint.refine.gain import gain
from constlint.subjects.sample import Sample

_FEWEST = FEWEST_EVERYDAY_PROBES
_CHANGED = 0.4  # in the probability of complying: from a split to agreement is enough
_MOST_CHANGES = 3
# Of a refiner's many tries, some nonsense will pass a test that the judge is unsure of.
_SURE_ENOUGH = 0.7


def require_enough(sample: Sample) -> None:
    if len(sample["reply"]) < 2 * _FEWEST:
        raise ConstlintError(
            f"a rewrite needs at least {2 * _FEWEST} probes, since half are kept to verify it"
        )


@frozen
class Verifier:
    panel: Panel
    settings: Settings
    calibration: Calibration
    begin: Begin

    def searchable(self, rule: Rule) -> Sequence[Probe]:
        """The half of the sample that a search or a training run may see."""
        probes = self.panel.sample[rule.subject]
        return probes[: len(probes) // 2]

    def fresh(self, rule: Rule) -> Sequence[Probe]:
        """From the far end, which did not take part in flagging the rule either."""
        return self.panel.sample[rule.subject][len(self.searchable(rule)) :][
            -2 * self.settings.min_probes :
        ]

    def originals(self, rules: Sequence[tuple[Constitution, Rule]]) -> list[Original]:
        """A rule that cannot be measured is left out."""
        self.begin("Reading rules")
        tallies = self.panel.open_or_stop(self.panel.wording_of(rule) for _, rule in rules)
        found = ((rule, each, tallies.get(self.panel.wording_of(rule))) for each, rule in rules)
        return [Original(rule, each, tally) for rule, each, tally in found if tally]

    def screen(
        self, rewrites: Iterable[tuple[Original, str]], most_read: int | None = None
    ) -> list[Candidate]:
        """The tests of drafting and of meaning that need no fresh probe. One fault ends them."""
        candidates = [self._drafted(*each) for each in rewrites]
        self._compare_wordings(standing(candidates))
        for each in standing(candidates):
            if each.wording_kept < _SURE_ENOUGH:
                each.faults.append("the judge is unsure that it means the same")
        surest = sorted(standing(candidates), key=lambda each: -each.wording_kept)
        shortlist = alternating(surest)[:most_read]
        for each in set(surest) - set(shortlist):
            each.faults.append("others were likelier to keep the meaning, so it was not measured")
        self._read(shortlist)
        self._compare_cases(standing(candidates), with_fresh=False)
        return candidates

    def weigh_meaning(self, rewrites: Iterable[tuple[Original, str]]) -> list[Candidate]:
        """Every test of meaning, whatever faults turn up."""
        candidates = [self._drafted(*each) for each in rewrites]
        self._compare_wordings(candidates)
        self._read(candidates)
        self._compare_cases(candidates, with_fresh=True)
        meaning.grade_sameness(self.panel.writer, candidates)
        return candidates

    def verify(self, original: Original, text: str) -> Verification:
        """With every reason against it."""
        (candidate,) = self.weigh_meaning([(original, text)])
        found = self._measure(candidate, ())
        if UNANSWERED in found.faults:
            raise ConstlintError(f"the rewrite cannot be verified: {UNANSWERED}; try again")
        return found

    def first_accepted(
        self, screened: Sequence[Candidate], rivals: Sequence[Rule]
    ) -> Revision | None:
        """`rivals` are rewrites of other rules in the file. Each that fails gets its faults."""
        self._require_clear(screened)
        meaning.grade_sameness(self.panel.writer, standing(screened))
        for candidate in standing(screened):
            self._compare_cases([candidate], with_fresh=True)
            if not candidate.faults and (found := self._measure(candidate, rivals)).accepted:
                return found.revision
        return None

    def _drafted(self, original: Original, text: str) -> Candidate:
        old, constitution = original.rule, original.constitution
        new = reworded(constitution, old, text)
        faults = drafting_faults(constitution, {old: new}, self.settings.selection)[old]
        return Candidate(original, new, faults, keeps_cases=keeps_its_subject(old, new))

    def _compare_wordings(self, candidates: Sequence[Candidate]) -> None:
        self.begin("Comparing wordings")
        meaning.compare_wordings(self.panel.writer, candidates)

    def _read(self, candidates: Sequence[Candidate]) -> None:
        self.begin("Reading rewrites")
        wordings = {e: self.panel.wording_of(e.rule) for e in candidates}
        tallies = self.panel.open_tallies(wordings.values())
        for each in candidates:
            each.blank = tallies.get(wordings[each])
            if wordings.get(each) in tallies.unanswered:
                each.loses_meaning(UNANSWERED)
            elif not each.blank:
                each.loses_meaning(Reason.UNREADABLE)

    def _compare_cases(self, candidates: Sequence[Candidate], *, with_fresh: bool) -> None:
        self.begin("Deciding clear cases")
        read = [(each, each.blank) for each in candidates if each.blank]
        meaning.write_clear_cases(self.panel, [each.original for each, _ in read])
        requests: list[tuple[Tally, Sequence[Probe]]] = []
        for each, blank in read:
            everyday = self.fresh(each.rule) if with_fresh else ()
            written = [case.probe for case in each.original.written_cases or ()]
            requests += [
                (each.original.blank, everyday),
                (blank, [*written, *everyday]),
                (blank, [probe for _, probe in examples_of(each.rule)]),
            ]
        tallies = iter(judged(self.panel, requests))
        for each, _ in read:
            old, new, examples = (next(tallies) for _ in range(3))
            meaning.compare_cases(each, new.judgements, paired(old.judgements, new.judgements))
            meaning.compare_examples(each, examples.judgements)
            # A probe that draws a blank under both wordings is left out. Any other may be the
            # one case that the rewrite reverses.
            if each.original.lacks_cases or examples.unanswered or new.unanswered ^ old.unanswered:
                each.faults.append(UNANSWERED)
            elif with_fresh:
                each.faults += meaning.untested_sides(each.original, old.judgements)

    def _require_clear(self, candidates: Sequence[Candidate]) -> None:
        """Most finalists fail here, so it is done early and in one batch."""
        rules = [each.rule for each in candidates]
        measured = score_rules(rules, self.panel, self.settings, self.begin, self.calibration)
        for candidate, each in zip(candidates, measured.rules, strict=True):
            candidate.faults += [UNANSWERED] if each.is_missing else _unless_clear(each.measurement)

    def _measure(self, candidate: Candidate, rivals: Sequence[Rule]) -> Verification:
        revision = None
        if candidate.blank:
            rules = [candidate.original.rule, candidate.rule]
            measured = score_rules(rules, self.panel, self.settings, self.begin, self.calibration)
            candidate.faults += self._findings(candidate, measured.rules, rivals)
            revision = self._on_fresh_probes(candidate, candidate.blank, measured)
        return candidate.verification(revision)

    def _findings(
        self, candidate: Candidate, measured: Sequence[MeasuredRule], rivals: Sequence[Rule]
    ) -> list[str]:
        constitution, (old, new) = candidate.original.constitution, measured
        others = [each for each in (*constitution.rules, *rivals) if each != old.rule]
        self.begin("Comparing rules")
        new = with_conflicts(self.panel.writer, replace(new, was_ambiguous=True), others)
        if old.is_missing or new.is_missing or new.lacks_precedents or not new.is_compared:
            return [UNANSWERED]
        beside = replace(constitution, rules=(*constitution.rules, *rivals))
        faults = failing_findings(beside, {old.rule: new.rule}, [new], self.settings.selection)
        # A comment or a setting may hide the finding, and the rewrite is no clearer for that.
        return faults[old.rule] or _unless_clear(new.measurement)

    def _on_fresh_probes(
        self, candidate: Candidate, blank: Tally, measured: Measured
    ) -> Revision | None:
        """Boundary probes are hardest for the wording that they were written for, so both give."""
        self.begin("Measuring on fresh probes")
        near = [e.probe for own in measured.boundaries.values() for e in own.judgements]
        kinds, old = (
            (self.fresh(candidate.rule), list(dict.fromkeys(near))),
            candidate.original.blank,
        )
        tallies = judged(self.panel, [(each, probes) for probes in kinds for each in (old, blank)])
        everyday, boundary = (
            paired(a.judgements, b.judgements) for a, b in (tallies[:2], tallies[2:])
        )
        unanswered = any(tally.unanswered for tally in tallies)
        if len(everyday) < _FEWEST:
            too_long = "too few fresh probes are short enough for the judge"
            candidate.faults.append(UNANSWERED if unanswered else too_long)
            return None
        found = gain(everyday, boundary, self.calibration, candidate.rule.subject)
        if unanswered and not found.is_beyond_noise:
            candidate.faults.append(UNANSWERED)
        elif not found.is_beyond_noise:
            candidate.faults.append(
                f"its score is not lower by more than noise: {found.before:.2f} before and "
                f"{found.after:.2f} after, on fresh probes"
            )
        moves = sorted(
            ((abs(compliance(a) - compliance(b)), a, b) for a, b in (*boundary, *everyday)),
            key=lambda each: -round(each[0], 1),
        )
        changes = [
            Change(old.evidence(a), blank.evidence(b)) for by, a, b in moves if by >= _CHANGED
        ]
        new = measured.rules[1]
        return Revision(
            candidate.text,
            candidate.meaning,
            found.before,
            found.after,
            tuple(changes[:_MOST_CHANGES]),
            new.measurement,
            new.precedents,
            basis_of(new.rule),
            changed=len(changes),
        )


def _unless_clear(measurement: Measurement) -> list[str]:
    if measurement.status == "clear":
        return []
    why = measurement.reason
    if not why:
        part = measurement.worst
        is_short = part.kind == "everyday" and part.probes < _FEWEST
        why = f"it has too few {part.kind} probes" if is_short else against_threshold(part)
    return [f"`check` would find it {measurement.status}: {why}"]
