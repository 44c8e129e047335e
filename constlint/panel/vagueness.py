"""Which rules have open words: the judge says, if it can tell the reference rules apart."""

from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import fmean

from constlint.backends.backend import ONE_VOTE, Margin
from constlint.backends.judge import Judge
from constlint.panel import tasks
from constlint.panel.calibration import CRISP_RULES, VAGUE_RULES
from constlint.records.prompt import Prompt
from constlint.records.rule import Wording

StandIn = Callable[[Sequence[Wording]], Sequence[float]]
_LEAST_RIGHT = 0.8  # on each side


def reference_answers() -> dict[Prompt, float]:
    """Calibration asks the same questions, so they seldom cost anything."""
    return {
        tasks.is_vague(Wording(text, subject=subject)): margin
        for rules, margin in ((CRISP_RULES, -ONE_VOTE), (VAGUE_RULES, ONE_VOTE))
        for subject, texts in rules.items()
        for text in texts
    }


class Vagueness:
    """A judge that calls a crisp rule vague goes on to invent two readings, and to part on them."""

    def __init__(self, judge: Judge, stand_in: StandIn | None = None) -> None:
        self._judge, self._stand_in = judge, stand_in

    def margins(self, rules: Sequence[Wording]) -> Sequence[Margin]:
        """Above zero for a rule that is likely vague."""
        if rules and self._stand_in and not self._is_judge_trusted:
            return self._stand_in(rules)
        return self._judge.score_surely([tasks.is_vague(rule) for rule in rules])

    @cached_property
    def _is_judge_trusted(self) -> bool:
        expected = reference_answers()
        given = zip(expected.values(), self._judge.score_surely(list(expected)), strict=True)
        answered = [(right, own) for right, own in given if isinstance(own, int | float)]
        for kind, side in (("crisp", -ONE_VOTE), ("vague", ONE_VOTE)):
            marks = [own * side > 0 for right, own in answered if right == side]
            if marks and fmean(marks) < _LEAST_RIGHT:
                self._judge.progress.say(
                    f"{self._judge.identity.name} recognises {sum(marks)} of {len(marks)} {kind} "
                    "reference rules, so the small encoder says which rules have open words"
                )
                return False
        return True
