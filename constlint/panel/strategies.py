"""The twelve ways of reading a rule, after the canons of statutory interpretation."""

STRATEGIES = {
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

DEFAULT_PANEL = ("narrow", "broad", "general-terms", "surplus-meaning")

# The letter of a rule is its own words, so this reader applies them without a paraphrase.
VERBATIM = "narrow"

# The judge with no strategy. It is on no panel: leaning and flip rate are measured from it.
UNGUIDED = "unguided"
