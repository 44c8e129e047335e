"""Which rules have open words: the judge says, if it can tell the reference rules apart."""

from collections.abc import Callable, Sequence
from functools import cached_property

from constlint.backends.backend import ONE_VOTE, Margin
from constlint.backends.judge import Judge
from constlint.panel import tasks
from constlint.panel.calibration import CRISP_RULES, VAGUE_RULES
from constlint.records.prompt import NoAnswer, Prompt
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
        if rules and self._stand_in:
            if self._is_judge_trusted is None:
                return [NoAnswer.BLANK] * len(rules)
            if not self._is_judge_trusted:
                return self._stand_in(rules)
        return self._judge.score_surely([tasks.is_vague(rule) for rule in rules])

    @cached_property
    def _is_judge_trusted(self) -> bool | None:
        """None if it turns on the unanswered questions, which the next run may decide otherwise."""
        expected = reference_answers()
        given = list(zip(expected.values(), self._judge.score_surely(list(expected)), strict=True))
        is_proven = True
        for kind, side in (("crisp", -ONE_VOTE), ("vague", ONE_VOTE)):
            answers = [own for right, own in given if right == side]
            marks = [own * side > 0 for own in answers if isinstance(own, int | float)]
            needed = _LEAST_RIGHT * len(answers)
            if len(answers) - marks.count(False) < needed:
                self._judge.progress.say(
                    f"{self._judge.identity.name} recognises {sum(marks)} of {len(answers)} {kind} "
                    "reference rules, so the small encoder says which rules have open words"
                )
                return False
            is_proven &= sum(marks) >= needed
        return is_proven or None
