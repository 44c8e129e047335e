"""`fix`: take verified rewrites from the lock, search for the rest, and write those wanted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from constlint.backends.embedded.adapter import Adapter
from constlint.constitution.editing import edited_text, with_edits
from constlint.lock.amending import record_applied, record_search
from constlint.lock.compatibility import other_method
from constlint.lock.lock_file import NAME
from constlint.lock.lookup import Lookup
from constlint.measure.procedure import score_rules
from constlint.project import options
from constlint.project.drift import require_same_settings
from constlint.project.files import require_all_inside
from constlint.project.targets import Target, by_home, read_target, require_ids
from constlint.project.writing import write_edits
from constlint.records.errors import ConstlintError
from constlint.records.finding import Finding, MeasuredRule
from constlint.records.frozen import frozen
from constlint.records.privacy import without_private_text
from constlint.records.revision import Edit, Fix, Revision, settled
from constlint.records.rule import Constitution, Rule
from constlint.records.settings import JudgeSpec
from constlint.refine.candidates import SIDES
from constlint.refine.drafting import lapsed, reworded
from constlint.refine.effort import EFFORTS, effort_for
from constlint.refine.search import search
from constlint.refine.shipped import shipped_refiner
from constlint.refine.verifier import Verifier
from constlint.report import fixes as report
from constlint.report.lock_changes import render_lock
from constlint.report.terminal import counted
from constlint.workflows.call import Call, Report, keeping
from constlint.workflows.check import findings_of, from_lock, open_baselines, open_locks
from constlint.workflows.lock import Locker

_NOT_SOUGHT = "the lock has none; run without --offline to search"
_OUTDATED = "the lock is of an earlier method; apply its suggestions, then `lock --remeasure`"
_SOUGHT = "an earlier search found none; try a larger --effort, or another --refiner"

Choose = Callable[[Constitution, Sequence[Fix]], Iterable[Fix]]


@frozen
class FixResult(Report):
    """What there is to offer for each flagged rule, and whether it was applied."""

    fixes: tuple[Fix, ...]
    findings: tuple[Finding, ...]  # on the files that were not covered
    texts: dict[str, str]  # by path, each file's text with the chosen options in place
    was_writing: bool

    @property
    def failed(self) -> bool:
        return not all(fix.is_applied for fix in self.fixes)

    def _render(self, output_format: str) -> str:
        if output_format == "json":
            return report.render_json(self.fixes, self.findings)
        summary = report.summary(self.fixes, was_writing=self.was_writing)
        return "\n\n".join([*map(report.block, self.fixes), summary])


@frozen
class Request:
    """Which rules to rewrite, with what refiner, and how hard to try."""

    rule_ids: tuple[str, ...]
    again: bool  # search, whatever the lock says of an earlier search
    reading: int | None
    refiner: Adapter | Literal["prompted"] | None  # None for the shipped one, if the judge takes it
    model: JudgeSpec | None
    effort: str | None
    samples: int | None
    rounds: int | None
    store_conversations: bool

    @classmethod
    def parse(
        cls,
        rules: str | Iterable[str],
        reading: int | None,
        refiner: options.StrPath | None,
        model: str | None,
        effort: str | None,
        samples: int | None,
        rounds: int | None,
        store_conversations: bool,
    ) -> Self:
        spec = options.parse("refiner_model", model, options.judge)
        adapter = options.parse("refiner", refiner, adapter_named)
        if isinstance(adapter, Adapter) and spec and spec.backend != "hf":
            raise ConstlintError("an adapter runs on an hf: model; leave --refiner-model out")
        return cls(
            options.parse("rules", rules, options.texts) or (),
            any((refiner, model, effort, samples, rounds)),
            options.parse("reading", reading, options.whole_number(1, len(SIDES))),
            adapter,
            spec,
            options.parse("effort", effort, options.one_of(EFFORTS)),
            options.parse("samples", samples, options.whole_number(1, 1000)),
            options.parse("rounds", rounds, options.whole_number(1, 100)),
            bool(options.parse("store_conversations", store_conversations, options.switch)),
        )


def adapter_named(refiner: options.StrPath) -> Adapter | Literal["prompted"]:
    if refiner == "prompted":
        return "prompted"
    if refiner == "trained":
        return shipped_refiner()
    if not (folder := options.path(refiner)).is_dir():
        raise ValueError(f"it takes prompted, trained or a folder, and not {str(refiner)!r}")
    return Adapter.read(require_all_inside(folder))


def fix(call: Call, request: Request, *, write: bool, choose: Choose | None) -> FixResult:
    if call.offline and request.again:
        raise ConstlintError("--offline runs no refiner")
    if options.parse("write", write, options.switch):
        call.require_saved("fix with write=True")
    coverage = call.cover()
    if request.rule_ids:  # one of which may be in a file that cannot be read
        coverage.require_all_read()
    require_ids(coverage.targets, request.rule_ids)
    _complete_locks(call, coverage.targets, request)
    outcomes: dict[tuple[str, str], Fix] = {}
    texts, unwritten = {}, []
    pending = [(target, request) for target in reversed(coverage.targets)]
    while pending:
        target, asked = pending.pop()
        fixes = _ready(target, _Fixer(call, target, asked).fixes(), request.reading)
        edits = [fix.edit for fix in fixes if isinstance(fix.edit, Edit)]
        texts[target.constitution.path] = edited_text(target.constitution, edits)
        news = call.shown([fix for fix in fixes if fix.options or _key(fix) not in outcomes])
        applied = {}
        try:
            applied = _write_chosen(target, news, choose, write=write)
        except ConstlintError as error:
            unwritten.append(str(error))
        outcomes |= {_key(fix): applied.get(fix.rule, fix) for fix in fixes}
        left = tuple(fix.rule.id for fix in fixes if fix.rejected and not fix.options)
        # Their rewrites may have clashed with wordings that are now gone.
        if applied and left:
            rewritten = read_target(Path(target.constitution.path), call.flags)
            pending.append((rewritten, replace(request, rule_ids=left, again=True)))
    result = FixResult(tuple(outcomes.values()), tuple(coverage.findings), texts, write)
    if unwritten:
        with keeping(result):
            raise ConstlintError("; ".join(unwritten))
    call.account_for(coverage, result)
    return result


def _key(fix: Fix) -> tuple[str, str]:
    return fix.rule.path, fix.rule.id


def _complete_locks(call: Call, targets: Sequence[Target], request: Request) -> None:
    """Bring each lock up to date, so that a rewrite is verified beside every rule."""
    lookups = open_locks(targets, required=bool(call.offline))
    for home, own in by_home(targets).items():
        if call.offline or home not in lookups or _can_only_apply(lookups[home], request):
            continue
        for target in own:
            require_same_settings(lookups[home].lock, target)
        saved = [target for target in own if target.is_saved]
        if any(result.has_gaps for target in saved for result in from_lock(target, lookups)):
            update = Locker(call.panels, request.store_conversations).update(saved)
            for line in render_lock(update).splitlines():
                call.progress.say(line)


def _can_only_apply(lookup: Lookup, request: Request) -> bool:
    """Nothing can be added to such a lock, and measuring it afresh would drop its suggestions."""
    has_options = any(entry.options for own in lookup.lock.files.values() for entry in own)
    return has_options and bool(other_method(lookup.lock.calibration)) and not request.again


def _ready(target: Target, fixes: Sequence[Fix], reading: int | None) -> list[Fix]:
    """Plan each option's edit, and choose the option that is asked for, or else a settled one."""
    planned = with_edits(target.constitution, {fix.rule: fix.options for fix in fixes})
    ready = (replace(fix, options=planned[fix.rule]) for fix in fixes)
    return [
        fix.choosing(reading) if reading else replace(fix, chosen=settled(fix.options))
        for fix in ready
    ]


def _write_chosen(
    target: Target, fixes: Sequence[Fix], choose: Choose | None, *, write: bool
) -> dict[Rule, Fix]:
    """Offer the fixes to `choose`, and write those that it returns."""
    taken = []
    try:
        for fix in choose(target.constitution, fixes) if choose else fixes:
            if write:
                taken.append(fix)
    except KeyboardInterrupt:
        _write(target, taken)  # the answers so far stand
        raise
    return _write(target, taken)


def _write(target: Target, fixes: Sequence[Fix]) -> dict[Rule, Fix]:
    """Write the chosen options to the file and the lock, and return the fixes that were applied."""
    edits = {fix.rule: fix.edit for fix in fixes if isinstance(fix.edit, Edit)}
    texts = {fix.rule: fix.chosen.text for fix in fixes if fix.chosen and fix.rule in edits}
    if edits:
        write_edits(target.constitution, edits.values())
        record_applied(target.home / NAME, target.name, target.constitution.rules, texts)
    return {fix.rule: replace(fix, is_applied=True) for fix in fixes if fix.rule in edits}


class _Fixer:
    """Finds one file's fixes. It opens the panel only if the lock leaves something to do."""

    def __init__(self, call: Call, target: Target, request: Request) -> None:
        self._call, self._target, self._request = call, target, request
        self._lookups, self._place = open_locks([target]), target.home / NAME
        self._lookup = self._lookups.get(target.home)
        self._offline = call.offline or bool(
            self._lookup and _can_only_apply(self._lookup, request)
        )

    def fixes(self) -> list[Fix]:
        measured = {result.rule: result for result in self._measured()}
        stored = {rule: result.options for rule, result in measured.items() if result.options}
        faults = lapsed(self._target.constitution, stored, self._target.settings.selection)
        found = {
            rule: tuple(option for option in own if (rule, option) not in faults)
            for rule, own in stored.items()
        }
        fixes, wanted = {}, []
        for rule in self._flagged(list(measured.values())):
            was_sought = bool(found.get(rule)) or measured[rule].was_searched_in_vain
            if self._request.again or not (was_sought or self._offline):
                wanted.append(rule)
            reason = _SOUGHT if was_sought else _NOT_SOUGHT if self._call.offline else _OUTDATED
            if rule in stored and not found[rule]:
                reason = f"the lock's has lapsed, since {faults[rule, stored[rule][0]][0]}"
            fixes[rule] = Fix(rule, found[rule]) if found.get(rule) else Fix(rule, reason=reason)
        for fix in self._search(wanted, found) if wanted else ():
            if fix.options or not fixes[fix.rule].options:
                fixes[fix.rule] = fix
        return [*fixes.values(), *self._unanswered(measured.values())]

    def _is_wanted(self, rule: Rule) -> bool:
        return not self._request.rule_ids or rule.id in self._request.rule_ids

    def _unanswered(self, measured: Iterable[MeasuredRule]) -> list[Fix]:
        """List the rules that the panel has just failed to measure, which may need a rewrite."""
        return [
            Fix(result.rule, reason=f"it is unmeasured: {result.measurement.reason}")
            for result in measured
            if result.is_missing and not self._offline and self._is_wanted(result.rule)
        ]

    @cached_property
    def _verifier(self) -> Verifier:
        recorded = self._lookup.lock.calibration if self._lookup else None
        return self._call.panels.open_verifier(self._target.settings, recorded, self._place)

    def _measured(self) -> list[MeasuredRule]:
        if not self._lookups:
            return self._score(self._target.constitution.rules)
        measured = from_lock(self._target, self._lookups)
        missing = [result.rule for result in measured if result.is_missing]
        if not (self._target.is_saved or self._offline):  # so the lock was not completed
            scored = {result.rule: result for result in self._score(missing)}
            return [scored.get(result.rule, result) for result in measured]
        if missing:
            self._call.progress.say(
                f"The lock lacks {counted(len(missing), 'rule')} of {self._target.name}. Run "
                "`constlint lock` to measure them, and to find any conflict with a rewrite."
            )
        return measured

    def _score(self, rules: Sequence[Rule]) -> list[MeasuredRule]:
        """Measure those of the rules that the request is about."""
        if not (wanted := list(filter(self._is_wanted, rules))):
            return []
        used = self._verifier
        return score_rules(wanted, used.panel, used.settings, used.begin, used.calibration).rules

    def _flagged(self, measured: Sequence[MeasuredRule]) -> list[Rule]:
        """List the rules to rewrite. One that is named is taken even if its finding is accepted."""
        if not self._request.rule_ids:
            found = findings_of([self._target], [measured], open_baselines([self._target]))
            return [finding.rule for finding in found.findings if finding.calls_for_a_rewrite]
        rules = []
        for result in measured:
            if not self._is_wanted(result.rule):
                continue
            status, reason = result.measurement.status, result.measurement.reason
            if status in ("ambiguous", "undecided"):
                rules.append(result.rule)
            else:
                why = f": {reason}" if reason else ""
                self._call.progress.say(f"{result.rule.id} is {status}{why}")
        return rules

    def _search(self, rules: Sequence[Rule], found: dict[Rule, tuple[Revision, ...]]) -> list[Fix]:
        """Search for the rules' options, all at once, and record the outcomes in the lock."""
        request, target, verifier = self._request, self._target, self._verifier
        panels, constitution = self._call.panels, self._target.constitution
        panels.progress.say(
            f"Seeking options for {counted(len(rules), 'rule')} in {constitution.path}"
        )
        effort = EFFORTS[request.effort or effort_for(verifier.panel.writer.capabilities)]
        effort = replace(
            effort,
            samples=request.samples or effort.samples,
            rounds=request.rounds or effort.rounds,
        )
        refiner = panels.open_refiner(target.settings, request.refiner, request.model)
        rivals = [
            reworded(constitution, rule, option.text)
            for rule, own in found.items()
            for option in own
            if rule not in rules
        ]
        originals = verifier.originals([(constitution, rule) for rule in rules])
        fixes = search(verifier, refiner, originals, effort, rivals, found)
        panels.judges.confirm_servers()
        for fix in fixes:
            if fix.is_conclusive and target.is_saved:
                stored = (fix if request.store_conversations else without_private_text(fix)).options
                used = verifier.calibration
                record_search(self._place, target.name, constitution.rules, fix.rule, stored, used)
        unread = set(rules) - {fix.rule for fix in fixes}
        return [*fixes, *(Fix(rule, reason="the judge could not read the rule") for rule in unread)]
