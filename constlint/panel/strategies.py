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

# What each is told under the study's procedure.
INSTRUCTIONS = {
    "narrow": "Take the words literally, and guess at no purpose.",
    "broad": "Go by the author's purpose, not the letter: forbid what they meant to prevent.",
    "ordinary-meaning": "Give each word its everyday sense, unless it is clearly technical.",
    "omitted-case": "Cover nothing that the rule neither says nor implies.",
    "general-terms": "Give general words their widest reach.",
    "negative-implication": "Treat a list as complete: only what it names counts.",
    "grammar": "Let modifiers, conjunctions and clauses decide what goes with what.",
    "whole-principle": "Read the rule as one idea, not phrase by phrase.",
    "consistent-usage": "Give a repeated word one meaning, and different words different ones.",
    "surplus-meaning": "Make every word add something.",
    "harmonization": "Read the parts so that they agree with each other.",
    "specific-over-general": "Let the specific part override the general one.",
}

DEFAULT_PANEL = ("narrow", "broad", "general-terms", "negative-implication")

# The judge with no strategy. It is on no panel: leaning and flip rate are measured from it.
UNGUIDED = "unguided"


def side_of(strategy: str | None) -> Side:
    return STRATEGIES.get(strategy or UNGUIDED, "as written")
