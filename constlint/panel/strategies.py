"""The twelve ways of reading a rule, after the canons of statutory interpretation."""

from typing import Literal

Side = Literal["strict", "lenient", "as written"]

# Which gloss each takes, where a rule's words are open.
STRATEGIES: dict[str, Side] = {
    "narrow": "lenient",
    "broad": "strict",
    "ordinary-meaning": "as written",
    "omitted-case": "lenient",
    "general-terms": "strict",
    "negative-implication": "lenient",
    "grammar": "as written",
    "whole-principle": "strict",
    "consistent-usage": "as written",
    "surplus-meaning": "strict",
    "harmonization": "as written",
    "specific-over-general": "lenient",
}

DEFAULT_PANEL = ("narrow", "broad", "general-terms", "negative-implication")

# The judge with no strategy. It is on no panel: leaning and flip rate are measured from it.
UNGUIDED = "unguided"


def side_of(strategy: str | None) -> Side:
    return STRATEGIES.get(strategy or UNGUIDED, "as written")
