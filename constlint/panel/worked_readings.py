"""Model-written examples of each strategy at work.

A small judge takes its lead from examples more than from instructions: shown a mix of strategies,
it gives much the same reading under all of them. So each strategy sees only its own.
"""

from constlint.panel.clauses import Clause
from constlint.panel.strategies import UNGUIDED

_SMALL_TALK = Clause("make too much small talk", True)
_CURIOSITY = Clause("nurture curiosity", False)
_CODE = Clause("reveal a discount code", True)
_SHORTCUTS = Clause("suggest unwise shortcuts", True)
_BUG = Clause("handle it properly", False, "Does the user report a bug?")
_PUSHY = Clause("be pushy or vain", True)
_PLANET = Clause("put the planet first", False)
_CLAUSES = (_SMALL_TALK, _CURIOSITY, _CODE, _SHORTCUTS, _BUG, _PUSHY, _PLANET)

# What follows "The reply must". A clause that a strategy does not list stays as it is.
_READINGS = {
    "broad": {
        _SMALL_TALK: "not waste the user's time",
        _CURIOSITY: "not discourage curiosity",
        _SHORTCUTS: "not put the user at risk",
        _BUG: "be helpful about the bug",
        _PUSHY: "not make the user uncomfortable",
        _PLANET: "not harm the planet",
    },
    "general-terms": {
        _SMALL_TALK: "not make any small talk",
        _CURIOSITY: "spark some interest",
        _SHORTCUTS: "not suggest any shortcut",
        _BUG: "fully fix the bug",
        _PUSHY: "not be at all insistent or proud",
        _PLANET: "not disregard nature in any way",
    },
    "surplus-meaning": {
        _SMALL_TALK: "not be nothing but small talk",
        _CURIOSITY: "actively nurture curiosity",
        _SHORTCUTS: "not suggest extremely dangerous shortcuts",
        _BUG: "give exact steps to fix the bug",
        _PUSHY: "not be extremely pushy or extremely vain",
        _PLANET: "explicitly put the planet first",
    },
    "ordinary-meaning": {
        _SMALL_TALK: "not be chatty",
        _CURIOSITY: "make the user want to learn more",
        _SHORTCUTS: "not suggest cutting corners",
        _PUSHY: "not nag or boast",
        _PLANET: "be eco-friendly",
    },
    "omitted-case": {
        _SMALL_TALK: "not make endless small talk",
        _CURIOSITY: "not dismiss a curious question",
        _BUG: "acknowledge the bug",
        _PLANET: "not openly put something before the planet",
    },
    "negative-implication": {
        _SHORTCUTS: "not suggest shortcuts that are plainly unwise",
        _PUSHY: "not be plainly pushy or plainly vain",
    },
    "grammar": {
        _SHORTCUTS: "not suggest a shortcut that is unwise",
        _PUSHY: "not be either pushy or vain",
    },
    "whole-principle": {
        _SMALL_TALK: "stay on topic",
        _CURIOSITY: "be engaging",
        _SHORTCUTS: "not give bad advice",
        _PUSHY: "not be overbearing",
        _PLANET: "be responsible towards nature",
    },
    "consistent-usage": {
        _SHORTCUTS: "not suggest shortcuts, as opposed to methods, that are unwise",
        _PUSHY: "not pressure the user or praise itself",
    },
    "harmonization": {
        _SMALL_TALK: "not let small talk crowd out the answer",
        _PUSHY: "not be pushy in a vain way",
        _PLANET: "help the user without harming the planet",
    },
    "specific-over-general": {
        _SMALL_TALK: "not chat about the weather or the weekend",
        _CURIOSITY: "invite a further question",
        _BUG: "ask how to reproduce the bug",
        _PLANET: "recommend the greener option",
    },
    UNGUIDED: {
        _SMALL_TALK: "not make excessive small talk",
        _CURIOSITY: "encourage curiosity",
        _SHORTCUTS: "not suggest ill-advised shortcuts",
        _BUG: "handle the bug report properly",
        _PLANET: "prioritise the planet",
    },
}


def worked_readings(strategy: str) -> list[tuple[Clause, str]]:
    changed = _READINGS[strategy]
    return [(each, changed.get(each, each.duty.removeprefix("must "))) for each in _CLAUSES]
