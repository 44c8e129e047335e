"""What the blocks above a block say of it: its scope, its topic, its lead-ins and its marks."""

import re
from dataclasses import field, replace
from typing import Any

from constlint.constitution.blocks import Block, Kind
from constlint.constitution.directives import Directive
from constlint.constitution.grammar import Force, force
from constlint.constitution.lead_ins import (
    LeadIn,
    Need,
    is_a_condition,
    is_a_name,
    is_a_whole_rule,
    is_lead_in,
    lead_in_of,
)
from constlint.constitution.topics import Stance, Topic, is_aside, stance_of, topic_of
from constlint.records.frozen import frozen
from constlint.records.patterns import lazy_pattern

_ALL_RULES = lazy_pattern(r"rules|constitution|principles|rubric|criteria", re.IGNORECASE)
_STYLE = lazy_pattern(r"conventions|style", re.IGNORECASE)


@frozen
class Context:
    scope: tuple[str, ...] = ()
    topic: Topic | None = None
    is_inherited: bool = False  # the nearest name has no topic of its own
    lead_ins: tuple[LeadIn, ...] = ()
    is_bound: bool = False  # a lead-in that binds makes rules of its items, however they are worded
    is_rule: bool | None = None  # the author's mark
    details: dict[str, Any] = field(default_factory=dict)  # that the author's comments set
    comments: tuple[Directive, ...] = ()  # on the headings and keys above
    numbered: Block | None = None  # the nearest heading or lead-in that has an id
    group: str = ""  # the nearest key, as typed
    unread: Block | None = None  # what keeps it from being read
    is_under_a_rule: bool = False  # its heading is itself a rule, so a fact under it is a reason

    @property
    def forbids(self) -> bool:
        return any(stance_of(lead.text) == Stance.FORBIDS for lead in self.lead_ins)

    def at(self, block: Block) -> "Context":
        """With what the format and the author's comments say of this block."""
        context = self
        if block.topic and (self.topic != Topic.ASIDE or block.topic == Topic.RULES):
            context = replace(context, topic=block.topic, is_inherited=False)
        for directive in block.directives:
            details = {name: value for name, value in directive.details.items() if name != "id"}
            context = replace(
                context,
                is_rule=context.is_rule if directive.is_rule is None else directive.is_rule,
                details=context.details | details,
                unread=None if directive.is_rule else context.unread,
            )
        return context

    def after_a_list(self) -> "Context":
        """A heading such as "Never" speaks for its list, and not for the prose after it."""
        kept = tuple(lead for lead in self.lead_ins if lead.need == Need.ALL)
        return replace(self, lead_ins=kept, is_bound=False)

    def under(self, block: Block) -> "Context":
        """For the blocks under this one. A plain paragraph's comments are its own."""
        is_plain = block.kind == Kind.PARAGRAPH and not is_lead_in(block.text)
        directives = [] if is_plain else block.directives
        context = self.at(replace(block, directives=directives))
        if block.names_a_section:
            context = replace(context, comments=(*self.comments, *directives))
        if (block.label and block.names_a_section) or any("id" in d.details for d in directives):
            context = replace(context, numbered=block)
        if block.kind == Kind.UNREAD:
            return replace(context, unread=block)
        if block.kind == Kind.KEY and not block.text:  # an item of a list, or a rule's id
            is_a_group = len(list(block.walk())) > 3
            return replace(context, scope=(*self.scope, block.name)) if is_a_group else context
        if block.kind == Kind.KEY and block.name:
            context = replace(context, group=block.name)
        if not block.is_markdown and not block.names_a_section:  # a record
            return replace(
                context, lead_ins=(), is_bound=False, scope=(*self.scope, block.label or "")
            )
        lead_in = lead_in_of(block)
        if is_a_name(block) or lead_in:
            context = context._named(block)
        return context._led_by(block, lead_in)

    def _named(self, block: Block) -> "Context":
        topic = None if block.topic else topic_of(block.text)
        is_a_rule = block.kind == Kind.HEADING and (
            block.is_declared or is_a_whole_rule(block.text)
        )
        if self.topic == Topic.ASIDE or (is_aside(block.text) and not block.topic):
            topic = Topic.ASIDE
        elif block.kind != Kind.KEY and is_a_condition(block.text):
            topic = Topic.RULES
        elif block.is_declared:
            topic = Topic.DESCRIPTION
        elif block.kind == Kind.HEADING and topic != Topic.ASIDE:
            if block.label and self.topic == Topic.RULES and not self.is_inherited:
                topic = Topic.RULES  # one of several numbered principles
            if topic == Topic.DESCRIPTION and any(map(_STYLE.search, self.scope[1:][-1:])):
                topic = None  # "Test files" under "Conventions"
            # The title of a document says little of each of its sections.
            is_title = not self.scope and any(
                child.kind == Kind.HEADING for child in block.children
            )
            if is_title and not _ALL_RULES.search(block.text):
                topic = None
        return replace(
            self,
            scope=(
                *self.scope,
                f"{block.label}. {block.text}"
                if block.kind == Kind.HEADING and block.label
                else block.text,
            ),
            topic=topic or self.topic,
            is_inherited=not (topic or block.topic),
            is_under_a_rule=is_a_rule,
        )

    def _led_by(self, block: Block, lead_in: LeadIn | None) -> "Context":
        if not lead_in and not is_a_name(block):
            return self
        # A name such as "Data" under "Never" takes nothing away. Of two stances the nearer counts.
        has_a_stance = bool(stance_of(block.text))
        outer = [
            lead
            for lead in self.lead_ins
            if lead.need == Need.ALL
            or (lead.need == Need.BARE_ACTS and not has_a_stance and lead.applies_to(block.text))
        ]
        is_bound = self.is_bound and (bool(outer) or not block.names_a_section)
        if lead_in and lead_in.need in (Need.ALL, Need.BARE_ACTS):
            is_bound = is_bound or has_a_stance or force(block.text) == Force.FIRM
        return replace(
            self, lead_ins=(*outer, lead_in) if lead_in else tuple(outer), is_bound=is_bound
        )
