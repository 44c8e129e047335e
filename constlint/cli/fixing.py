"""From targets to verified rewrites: those in the lock, and a search for the rest."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

from constlint.backends.adapter import Adapter
from constlint.cli.linting import Lookups, from_lock, open_baselines, open_locks, result_of
from constlint.cli.locking import is_current, update_lock
from constlint.cli.refiners import open_refiner, open_verifier
from constlint.cli.targets import Target, by_home
from constlint.lock.amending import record_search
from constlint.lock.lock_file import NAME
from constlint.records.finding import MeasuredRule
from constlint.records.revision import Fix
from constlint.records.rule import Rule
from constlint.records.settings import Access, JudgeSpec
from constlint.refine.drafting import drafting_faults, reworded
from constlint.refine.effort import EFFORTS, effort_for

if TYPE_CHECKING:
    from constlint.cli.judges import Judges
    from constlint.cli.progress import ProgressLine
    from constlint.refine.verifier import Verifier

_NOT_SOUGHT = "the lock has none; run without --offline to search"
_SOUGHT = "an earlier search found none; try a larger --effort, or another --refiner"


@dataclass(frozen=True)
class Request:
    rule_ids: tuple[str, ...]
    offline: bool
    again: bool  # whatever the lock says of an earlier search
    adapter: Adapter | None
    model: JudgeSpec | None
    effort: str | None
    samples: int | None
    rounds: int | None
    show_conversations: bool


def find_fixes(
    targets: Sequence[Target], request: Request, access: Access
) -> Iterator[tuple[Target, list[Fix]]]:
    lookups = open_locks(targets, required=request.offline)
    if not request.offline:
        _complete_locks(targets, lookups, request, access)
        lookups = open_locks(targets)
    for target in targets:
        with ExitStack() as stack:
            fixes = _Fixer(target, lookups, request, access, stack).fixes()
        yield target, fixes


def _complete_locks(
    targets: Sequence[Target], lookups: Lookups, request: Request, access: Access
) -> None:
    for home, own in by_home(targets).items():
        measured = (each for target in own for each in from_lock(target, lookups))
        if home in lookups and not all(map(is_current, measured)):
            show = request.show_conversations
            click.echo(update_lock(own, lookups[home], access, show_conversations=show), err=True)


@dataclass
class _Fixer:
    """For one file. It opens the panel only if the lock leaves something to do."""

    target: Target
    lookups: Lookups
    request: Request
    access: Access
    stack: ExitStack
    opened: "tuple[Verifier, Judges, ProgressLine] | None" = None

    def fixes(self) -> list[Fix]:
        measured = self._measured()
        known = {each.rule: self._from_lock(each) for each in measured}
        for rule in self._flagged(measured):
            known[rule] = known[rule] or self._searched(rule, list(filter(None, known.values())))
        missing = [each.rule for each in measured if each.is_missing and self._is_named(each.rule)]
        unknown = [Fix(rule, reason="it is not in the lock, and may be clear") for rule in missing]
        return [fix for rule in self._flagged(measured) if (fix := known[rule])] + unknown

    def _open(self) -> "tuple[Verifier, Judges, ProgressLine]":
        if not self.opened:
            lookup, place = self.lookups.get(self.target.home), self.target.home / NAME
            recorded = lookup.lock.calibration if lookup else None
            opening = open_verifier(self.target.settings, self.access, recorded, place)
            self.opened = self.stack.enter_context(opening)
        return self.opened

    def _is_named(self, rule: Rule) -> bool:
        return rule.id in (self.request.rule_ids or [rule.id])

    def _measured(self) -> list[MeasuredRule]:
        if self.target.home in self.lookups:
            return from_lock(self.target, self.lookups)
        from constlint.measure.procedure import score_rules

        if not (rules := list(filter(self._is_named, self.target.constitution.rules))):
            return []
        verifier, *_ = self._open()
        used = (verifier.panel, verifier.settings, verifier.begin, verifier.calibration)
        return score_rules(rules, *used).rules

    def _flagged(self, measured: Sequence[MeasuredRule]) -> list[Rule]:
        """A rule that is named is taken even if a comment or the baseline accepts it."""
        if self.request.rule_ids:
            unclear = (e for e in measured if e.measurement.status in ("ambiguous", "undecided"))
            return [each.rule for each in unclear if self._is_named(each.rule)]
        targets = [self.target]
        result = result_of(
            targets, [measured], open_baselines(targets), withhold=True, is_offline=True
        )
        return [each.rule for each in result.findings if each.calls_for_a_rewrite]

    def _from_lock(self, measured: MeasuredRule) -> Fix | None:
        rule, stored, constitution = measured.rule, measured.suggestion, self.target.constitution
        if self.request.again and self._is_named(rule):
            return None
        # Its file may have changed around it since it was verified.
        if stored and not drafting_faults(
            constitution,
            rule,
            reworded(constitution, rule, stored.text),
            self.target.settings.selection,
        ):
            return Fix(rule, stored)
        if measured.was_searched_in_vain:
            return Fix(rule, reason=_SOUGHT)
        return Fix(rule, reason=_NOT_SOUGHT) if self.request.offline else None

    def _searched(self, rule: Rule, others: Sequence[Fix]) -> Fix:
        from constlint.refine.search import search

        request, constitution = self.request, self.target.constitution
        verifier, opener, progress = self._open()
        progress.say(f"Seeking a rewrite of {rule.id} in {rule.path}")
        effort = EFFORTS[request.effort or effort_for(verifier.panel.judges[0].identity)]
        effort = replace(
            effort,
            samples=request.samples or effort.samples,
            rounds=request.rounds or effort.rounds,
        )
        refiner = open_refiner(opener, self.target.settings, request.adapter, request.model)
        rivals = [reworded(constitution, e.rule, e.revision.text) for e in others if e.revision]
        originals = verifier.originals([(constitution, rule)])
        if not originals:
            return Fix(rule, reason="the judge could not restate the rule")
        fix = search(verifier, refiner, originals[0], effort, rivals)
        stored = fix.revision
        if stored and not request.show_conversations:
            stored = stored.without_private_text()
        opener.confirm_servers()
        record_search(self.target.home / NAME, self.target.name, constitution.rules, rule, stored)
        return fix
