"""Which headings, keys and parents a rule depends on for its meaning."""

import re
from enum import Enum, auto

from constlint.constitution.blocks import Block, Kind
from constlint.constitution.grammar import Force, force, is_fragment, opening_force, states_a_duty
from constlint.constitution.topics import RULE_WORDS, Stance, stance_of
from constlint.records.frozen import frozen
from constlint.records.patterns import lazy_pattern

_POINTS_DOWN = lazy_pattern(r"\b(?:these|following|follows|below|here)\b", re.IGNORECASE)
_ANNOUNCES = lazy_pattern(
    r"\b(?:(?:these|the following) (?:\w+ )?(?:rules|guidelines|categories|steps|criteria"
    r"|principles|instructions|policies|conventions)|(?:rules|guidelines|categories|steps|criteria"
    r"|instructions|policy) below)\W*$",
    re.IGNORECASE,
)
_CONDITION = lazy_pattern(
    r"\W*(?:when(?:ever)?(?! to\b| not\b)|if|before|after|while|unless|during|once) ", re.IGNORECASE
)
_ENDS_OPEN = lazy_pattern(
    r"(?:\b(?:not|never|must|should|shall|can|cannot|may|always|avoid|(?:not|never|allowed|ok) to)"
    r"(?: do)?|n['\u2019]t(?: do)?)(?:\.\.\.|\u2026)?$",
    re.IGNORECASE,
)
# Apart, each of these items would forbid the others.
_ALTERNATIVES = lazy_pattern(
    r"\b(?:(?:except|unless|other than|apart from)(?: \w+){0,3}|(?:one|all) of(?: \w+){0,3}|either"
    r"|(?:only|exactly one)(?: [\w-]+){0,6})\W*$",
    re.IGNORECASE,
)
_OWN_STANCE = lazy_pattern(
    r"\W*(?:[^:.]{1,40}: )?(?:never|no|not|do not|don['\u2019]t|avoid|always|instead|prefer|only"
    r"|(?:[\w'-]+ ){0,3}(?:must|should|shall|cannot|may not|(?:is|are) (?:forbidden|prohibited"
    r"|not allowed)))\b",
    re.IGNORECASE,
)
_NO_OBJECT = lazy_pattern(
    r"\b(?:do|this|ever|you|not|first|always|never)\b|n['\u2019]t|\W", re.IGNORECASE
)
_NAMES_A_LIST = lazy_pattern(
    r"\W*(?:what|things|when|topics|actions|\w+ to|\w+s (?:that )?you)\b", re.IGNORECASE
)
_LONGEST_NAME = 8  # words


class Need(Enum):
    """Which of the items under a lead-in need it."""

    ALL = auto()
    BARE_ACTS = auto()  # all but those with a "never" or "must" of their own
    NO_COMMANDS = auto()  # those that bind no one by themselves
    FRAGMENTS = auto()


@frozen
class LeadIn:
    text: str
    block: Block
    need: Need = Need.ALL

    def applies_to(self, text: str) -> bool:
        if self.need == Need.FRAGMENTS:
            return is_fragment(text)
        if self.need == Need.NO_COMMANDS:
            return force(text) < Force.FIRM
        # "Never: do not sing" would say the opposite.
        is_whole = _OWN_STANCE.match(text) or (is_a_condition(text) and force(text) == Force.FIRM)
        return self.need == Need.ALL or not is_whole


def is_lead_in(text: str) -> bool:
    """It makes no sense without the items after it."""
    if text.endswith((":", "\uff1a")) or _ends_open(text):
        return True
    return (
        _is_one_sentence(text)
        and bool(_POINTS_DOWN.search(text))
        and stance_of(text) == Stance.FORBIDS
    )


def only_announces(text: str) -> bool:
    """As "Check the reply against these categories." does, where the rules are what follows."""
    return bool(_ANNOUNCES.search(text[-60:])) and _is_one_sentence(text)


def lists_alternatives(text: str) -> bool:
    return text.endswith(":") and bool(_ALTERNATIVES.search(text[-80:]))


def is_a_name(block: Block) -> bool:
    """It is a title for what is under it, and no sentence."""
    if block.names_a_section or not block.children:
        return block.names_a_section
    words = block.text.partition("(")[0].split()
    is_short = len(words) <= _LONGEST_NAME and not block.text.endswith(
        (".", "!", "?", '"', "\u201d")
    )
    return is_short and (len(words) < 2 or force(block.text) < Force.FIRM)


def is_a_whole_rule(name: str) -> bool:
    """As "Never commit secrets" is, and "Never do" or "Things to avoid" is not."""
    bare = name.partition("(")[0].rstrip(":. ")
    if _ends_open(bare) or _POINTS_DOWN.search(bare) or _NAMES_A_LIST.match(bare):
        return False
    is_stated = states_a_duty(bare) or opening_force(bare) == Force.FIRM
    return is_stated and len(_NO_OBJECT.sub(" ", bare).split()) >= 2


def is_a_condition(text: str) -> bool:
    return bool(_CONDITION.match(text))


def lead_in_of(block: Block) -> LeadIn | None:
    text = block.text
    is_condition = is_a_condition(text)
    stance = None if is_condition and "," not in text else stance_of(text)
    name = text.rstrip(":.\u2026 ")
    name = f"{name.capitalize() if block.kind == Kind.KEY else name}:"
    if is_lead_in(text) and not block.names_a_section:
        points_down = bool(_POINTS_DOWN.search(text))
        is_idle = RULE_WORDS.search(text) and (points_down or len(text.split()) < 3)
        if is_idle and not is_condition and stance in (None, Stance.DEMANDS):
            return None
        is_bare = stance == Stance.FORBIDS and (
            points_down or is_a_name(block) or _ends_open(name[:-1])
        )
        return LeadIn(
            text if text.endswith((":", ".")) else name,
            block,
            Need.BARE_ACTS if is_bare else Need.ALL,
        )
    if not is_a_name(block):
        if force(text) < Force.FIRM:
            return None
        if block.kind == Kind.ITEM:
            return LeadIn(name, block, Need.NO_COMMANDS)
        leads = stance == Stance.FORBIDS and _is_one_sentence(text)
        return LeadIn(name, block, Need.FRAGMENTS) if leads else None
    if is_condition:
        return LeadIn(name, block)
    if stance in (Stance.FORBIDS, Stance.ALLOWS) and not is_a_whole_rule(text):
        return LeadIn(name, block, Need.BARE_ACTS)
    is_generic = len(text.split()) < 3 and RULE_WORDS.search(text)
    return (
        None
        if is_generic or (block.kind == Kind.KEY and not stance)
        else LeadIn(name, block, Need.FRAGMENTS)
    )


def _ends_open(text: str) -> bool:
    return bool(_ENDS_OPEN.search(text, max(len(text) - 20, 0)))


def _is_one_sentence(text: str) -> bool:
    return not re.search(r"[.!?] ", text)
