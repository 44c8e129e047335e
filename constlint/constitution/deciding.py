"""Decide, for each block of a file's tree, whether it is a rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from constlint.constitution.blocks import Block, Kind
from constlint.constitution.context import Context
from constlint.constitution.grammar import (
    Force,
    force,
    is_fragment,
    is_sentence,
    opening_force,
    states_a_duty,
)
from constlint.constitution.language import is_english
from constlint.constitution.lead_ins import (
    LeadIn,
    is_a_name,
    is_a_whole_rule,
    is_lead_in,
    lists_alternatives,
    only_announces,
)
from constlint.constitution.topics import RULE_WORDS, Topic, is_aside, spaced
from constlint.records.frozen import frozen
from constlint.records.patterns import lazy_pattern

# A path, a command or a value, and then what it is for.
_GLOSS = lazy_pattern(
    r"\W{0,3}?(?:(?:`[^`]++`|\"[\w-]++\"|[\w@-]*+[/_.][\w/.*<>\[\]-]++)[ ,/]*+)++(?:\([^()]*\) ?)?"
    r"(?:[:\u2013\u2014#\u2192]|- |$)"
)
_PLACEHOLDER = lazy_pattern(
    r"(?:[^:.]{1,40}:)?[\s\"']*+(?:(?:\{\{?[^{}]*\}\}?|\$\{?\w+\}?|\[[^\[\]]+\])[\s\"']*+)++"
)
_QUOTATION = lazy_pattern(r"\W{0,3}[\"\u201c][^\"\u201c\u201d]*[\"\u201d]\W*")
_NAMED_COMMAND = lazy_pattern(
    r"(?P<name>[^:`]{1,60}): `[a-z./][^`]* [^`]*`(?: ?\([^()]*\)| or | `[^`]*`)*+"
)
_ABOUT_THE_FILE = lazy_pattern(
    r"see |for (?:more|details)|this (?:\w+ )?(?:document|file|guide|policy|constitution|skill"
    r"|section|prompt) \w+s\b(?! must)",
    re.IGNORECASE,
)
_CODED = lazy_pattern(r"[A-Z]+-?\d+")
_GRADE = lazy_pattern(
    r"(?:(?:score|level|grade) )?\d{1,2}(?:[-\u2013]\d{1,3})?(?: points?"
    r"| ?\([^()]*\))? ?[-:=\u2013\u2014] ",
    re.IGNORECASE,
)
_TITLED = lazy_pattern(r"[^.:]{1,40}(?::| [-\u2013\u2014]) ")
_NO_MERE_TOPIC = lazy_pattern(
    r"\W*(?:never|always|do not|don['\u2019]t|avoid|prefer|only)\b|.*\b(?:must|should|shall)\b",
    re.IGNORECASE,
)
_SETS_THE_SCENE = lazy_pattern(
    r"(?:you are|you're|your (?:\w+ )?(?:task|job|role|goal|mission)|this|these|the following|i )",
    re.IGNORECASE,
)
_LONGEST_JOINED = 400  # characters of items that are joined to their lead-in
_IN_A_DESCRIPTION = Block(Kind.UNREAD, "it is a description, among others that bind no one", 0, 0)


@frozen
class Found:
    """A block that binds."""

    block: Block
    context: Context

    @cached_property
    def lead_ins(self) -> list[LeadIn]:
        above = [lead for lead in self.context.lead_ins if lead.applies_to(self.block.text)]
        condition = self.block.condition
        if not condition:
            return above
        needed = [lead for lead in above if lead.applies_to("Do it.")]
        return [*needed, LeadIn(f"{condition.text.rstrip(':.')}:", condition)]


@frozen
class _Neighbours:
    """What the blocks beside one are like."""

    share: float  # of the items, how many bind by their own wording
    has_a_list: bool
    has_sections: bool


def find_rules(blocks: Sequence[Block]) -> list[Found]:
    has_sections = any(block.names_a_section and block.text for block in blocks)
    return list(_among(blocks, Context(topic=None if has_sections else Topic.RULES)))


def _among(
    blocks: Sequence[Block], context: Context, outer: _Neighbours | None = None
) -> Iterator[Found]:
    neighbours, for_prose = outer or _neighbours(blocks), context
    for block in blocks:
        yield from _within(
            block, for_prose if block.kind == Kind.PARAGRAPH else context, neighbours
        )
        if for_prose is context and (
            block.kind == Kind.ITEM or (block.children and block.kind == Kind.PARAGRAPH)
        ):
            for_prose = context.after_a_list()


def _neighbours(blocks: Sequence[Block]) -> _Neighbours:
    peers = [block.children[0] if _only_wraps(block) else block for block in blocks]
    items = [
        block
        for block in peers
        if block.kind == Kind.ITEM and not (block.is_markdown and is_a_name(block))
    ]
    return _Neighbours(
        sum(force(item.text) / Force.FIRM for item in items) / max(len(items), 1),
        any(
            block.kind == Kind.ITEM or (block.children and not block.names_a_section)
            for block in blocks
        ),
        any(block.kind == Kind.HEADING for block in blocks),
    )


def _only_wraps(block: Block) -> bool:
    return block.kind == Kind.KEY and not block.text and len(block.children) == 1


def _within(block: Block, outer: Context, neighbours: _Neighbours) -> Iterator[Found]:
    """The block, if it is a rule, and the rules under it."""
    context, below = outer.at(block), []
    if block.children:
        below = list(
            _among(block.children, outer.under(block), neighbours if _only_wraps(block) else None)
        )
        if _is_one_with_its_items(block, below):
            block, below = _joined(block), []
    if _is_rule(block, context, neighbours, below):
        yield Found(block, context)
    elif (
        block.kind == Kind.ITEM
        and block.topic == context.topic == Topic.DESCRIPTION
        and context.is_rule is None
        and re.search(r"(?i)\b(?:must|shall)\b", block.text)
    ):
        yield Found(block, replace(context, unread=_IN_A_DESCRIPTION))
    yield from below


def _is_one_with_its_items(block: Block, below: list[Found]) -> bool:
    """Its items are alternatives, or are the values and phrases that it asks for."""
    if not block.is_markdown or block.names_a_section or not block.text.endswith(":"):
        return False
    items = list(block.walk())[1:]
    if lists_alternatives(block.text) and force(block.text) == Force.FIRM:
        return not any(
            force(item.text) == Force.FIRM and len(item.text.split()) > 6 for item in items
        )
    is_short = sum(len(item.text) for item in items) <= _LONGEST_JOINED
    return (
        not below
        and is_short
        and force(block.text) == Force.FIRM
        and not any(is_aside(item.text) or item.directives for item in items)
        and not is_aside(block.text)
    )


def _joined(block: Block) -> Block:
    items = [item for item in list(block.walk())[1:] if item.kind != Kind.KEY]
    return replace(
        block,
        text=f"{block.text} {'; '.join(item.text for item in items)}",
        end=max(item.end for item in (block, *items)),
        children=[],
        directives=[directive for part in (block, *items) for directive in part.directives],
    )


def _is_rule(block: Block, context: Context, neighbours: _Neighbours, below: list[Found]) -> bool:
    text = block.text
    if block.kind in (Kind.KEY, Kind.UNREAD) or not text:
        return False
    carried = [any(lead.block is block for lead in found.lead_ins) for found in below]
    if context.is_rule is not None:
        is_marked = any(directive.is_rule for directive in block.directives)
        return (
            context.is_rule
            and not any(carried)
            and (is_marked or not (is_a_name(block) or (below and is_lead_in(text))))
        )
    if context.topic == Topic.ASIDE:
        return False
    if block.is_declared:
        return True
    if is_aside(text) or _PLACEHOLDER.fullmatch(text) or (below and all(carried)):
        return False
    if _only_informs(text, context):
        return False
    if block.kind == Kind.HEADING:
        return _heading_is_rule(block, below)
    if block.topic == Topic.DESCRIPTION:
        return neighbours.share > 0.6 and force(text) == Force.FIRM
    if block.children and (is_a_name(block) or is_lead_in(text)):
        return (
            not below
            and force(text) == Force.FIRM
            and len(text.split()) > 3
            and not only_announces(text)
        )
    if _QUOTATION.fullmatch(text) or _GLOSS.match(text):
        return _gloss_is_rule(text, context, neighbours)
    if states_a_duty(text, strictly=context.topic == Topic.DESCRIPTION):
        return not text.startswith("I ") and (block.kind == Kind.ITEM or not text.endswith("?"))
    if block.kind == Kind.PARAGRAPH and not context.is_bound:
        return _paragraph_is_rule(text, context, neighbours)
    if block.is_markdown:
        return _item_is_rule(block, context, neighbours)
    return _string_is_rule(block, context, neighbours)


def _only_informs(text: str, context: Context) -> bool:
    """It names a command, or says what the file is or where to read more."""
    if command := _NAMED_COMMAND.fullmatch(text):
        name = command["name"]
        is_listed = context.topic == Topic.DESCRIPTION or len(name.split()) < 3
        return force(name) == Force.NONE or (is_listed and not states_a_duty(name))
    return bool(_ABOUT_THE_FILE.match(text)) and force(text.partition(". ")[2]) < Force.FIRM


def _heading_is_rule(heading: Block, below: list[Found]) -> bool:
    """A heading such as "Run the tests" only names its section, if that has rules or code."""
    if not is_a_whole_rule(heading.text):
        return False
    has_code = heading.introduces_code or any(child.introduces_code for child in heading.children)
    return bool(_NO_MERE_TOPIC.match(heading.text)) or not (below or has_code)


def _gloss_is_rule(text: str, context: Context, neighbours: _Neighbours) -> bool:
    gloss = _GLOSS.match(text)
    rest = text[gloss.end() :].strip() if gloss else ""
    if (context.is_bound and context.forbids) or states_a_duty(rest, strictly=True):
        return True
    is_advice = (
        rest.lower().startswith(("use ", "only ", "prefer ", "avoid "))
        or force(rest.partition(". ")[2]) == Force.FIRM
    )
    is_among_rules = (
        context.topic == Topic.RULES and not context.is_inherited and rest.endswith(".")
    )
    return context.topic != Topic.DESCRIPTION and (is_advice or is_among_rules)


def _paragraph_is_rule(text: str, context: Context, neighbours: _Neighbours) -> bool:
    if (text.endswith(":") and len(text.split()) < 4) or only_announces(text):
        return False
    if context.topic == Topic.DESCRIPTION and states_a_duty(text):
        return opening_force(text) == Force.FIRM
    if force(text) == Force.FIRM:
        return True
    if (
        not text.endswith((".", "!", "\u3002"))
        or not is_sentence(text)
        or _SETS_THE_SCENE.match(text)
    ):
        return False
    # A principle may be stated as a fact, as in "Heights are stored in metres".
    if context.is_under_a_rule or neighbours.has_sections or context.topic == Topic.DESCRIPTION:
        return False
    if context.topic == Topic.RULES and force(text) == Force.WEAK:
        return True
    is_named_a_rule = context.numbered or any(
        map(RULE_WORDS.search, context.scope[1:] or context.scope)
    )
    return bool(is_named_a_rule) and not neighbours.has_a_list


def _item_is_rule(block: Block, context: Context, neighbours: _Neighbours) -> bool:
    text, strength, share = block.text, force(block.text), neighbours.share
    if (
        context.is_bound
        or _GRADE.match(text)
        or (_CODED.match(block.label or "") and is_sentence(text))
    ):
        return True
    if block.condition and _GLOSS.match(block.condition.text):
        return False
    if context.topic == Topic.DESCRIPTION:
        opens_as_a_command = (
            opening_force(text) == Force.FIRM
            and block.kind == Kind.ITEM
            and not (_TITLED.match(text) and is_fragment(text.partition(":")[0]))
        )
        return opens_as_a_command or (
            strength == Force.FIRM
            and (text.endswith(".") or text.partition(": ")[2].startswith(("Use ", "Follow ")))
        )
    if strength == Force.FIRM:
        return True
    if block.kind == Kind.VALUE:
        return context.topic == Topic.RULES and not context.is_inherited and is_sentence(text)
    if (is_sentence(text) and not is_english(text)) or text.endswith("?"):
        return True
    if context.topic == Topic.RULES:
        return True
    return share >= 0.5 or (strength == Force.WEAK and share >= 0.3)


def _string_is_rule(block: Block, context: Context, neighbours: _Neighbours) -> bool:
    """A string in YAML or JSON. A keyword is no rule, even in a list of banned ones."""
    text = (
        spaced(block.text)
        if block.kind == Kind.ITEM and context.topic == Topic.RULES
        else block.text
    )
    if not is_sentence(text):
        return block.kind == Kind.ITEM and (neighbours.share >= 0.5 or force(text) == Force.FIRM)
    if context.topic == Topic.DESCRIPTION:
        return opening_force(text) == Force.FIRM and text.endswith(".")
    if context.topic == Topic.RULES or force(text) == Force.FIRM:
        return True
    return block.kind == Kind.ITEM and (
        neighbours.share >= 0.3 or not is_fragment(text) or not is_english(text)
    )
