"""Turn YAML or JSON into a tree of blocks."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from constlint.constitution.blocks import Block, Kind, Tree
from constlint.constitution.contract import declared_details
from constlint.constitution.directives import (
    HASH_COMMENT,
    Directive,
    attach,
    inert,
    parse_directive,
)
from constlint.constitution.grammar import Force, force, is_sentence, opening_force, states_a_duty
from constlint.constitution.language import is_english
from constlint.constitution.source import Source
from constlint.constitution.string_offsets import offsets_in_file
from constlint.constitution.topics import NEGATION, RULE_WORDS, Topic, spaced, stance_of
from constlint.constitution.yaml_comments import lost_to_comment
from constlint.constitution.yaml_nodes import Node
from constlint.constitution.yaml_records import (
    CONDITION_KEYS,
    NEVER_RULES,
    REVISION_KEYS,
    holds_no_rule,
    is_declared,
    label_of,
    text_key,
    verdict_of,
)
from constlint.records.patterns import lazy_pattern
from constlint.records.rule import SUBJECTS

_HOLDS_A_PROMPT = lazy_pattern(
    r"prompt|system|content|template|message|\btext|\braw|backstory|persona", re.IGNORECASE
)
_SAMPLES = lazy_pattern(
    r"sample|test|trigger|phrase|utterance|pattern|keyword|prompts|violat|good|bad", re.IGNORECASE
)
_OUR_KEYS = ("id", "intent", "strategy", "priority", "examples")
_LIST_LINE = lazy_pattern(r"^[^\S\n]*(?:[-*•]|\d+[.)])\s", re.MULTILINE)
# As a prompt wraps it: "RevisionRequest: Make it kind. Revision:"
_WRAPPED = lazy_pattern(
    r"\s*+(?:\w+ ?Request:\s*+)?(?P<text>.*?[.?!])(?:\s++(?:Options|Revision|Critique"
    r"|Answer):)?\s*",
    re.DOTALL,
)
_COMMENTED_OUT = lazy_pattern(r"\s*#+\s*(?:- |(?:id|text|rule): )")


def parse_data(document: Node, source: Source, *, is_contract: bool) -> Tree:
    builder = _Builder(document, source, is_contract)
    blocks = builder.contents(document, "", is_root=True)
    if is_contract:  # a key with an anchor is a template for its rules
        templates = {
            key
            for key, node in document.value.items()
            if node.keys and source.text.startswith("&", node.start)
        }
        blocks = [block for block in blocks if block.name not in {"definitions", *templates}]
    builder.tree.root.children = blocks
    if "constlint:" in source.text:
        builder.tree.strays += builder.attach_comments()
    return builder.tree


class _Builder:
    def __init__(self, document: Node, source: Source, is_contract: bool) -> None:
        self.tree = Tree()
        self._document, self._source = document, source
        self._contract_rules = document.value["rules"] if is_contract else None
        self._owned: list[
            tuple[Block, Node]
        ] = []  # whose lines a comment may be on, outermost first

    @cached_property
    def _is_english(self) -> bool:
        sentences = filter(is_sentence, (scalar.text for scalar in self._document.scalars()))
        return is_english(" ".join(islice(sentences, 50)))

    def contents(self, node: Node, name: str, *, is_root: bool = False) -> list[Block]:
        """The blocks of a node that stands under this name."""
        if isinstance(node.value, list):
            is_ours = node is self._contract_rules
            has_records = is_ours or any(map(text_key, node.value))
            return [
                self._item(item, number, name, is_ours=is_ours, is_beside_rules=has_records)
                for number, item in enumerate(node.value, start=1)
            ]
        if isinstance(node.value, dict):
            texts = [child.text for child in node.value.values()]
            # A mapping that mixes sentences with other values is a record of something else.
            is_mixed = not all(map(is_sentence, texts)) and not is_root
            return [self._keyed(node, key, name, is_mixed=is_mixed) for key in node.value]
        return self._string(node, name, Kind.VALUE)

    def _item(
        self, node: Node, number: int, group: str, *, is_ours: bool, is_beside_rules: bool
    ) -> Block:
        if is_ours or text_key(node):
            block = self._record(node, None, group, is_ours=is_ours)
        elif isinstance(node.value, str) and not _is_a_list(node.text):
            block = self._scalar(node, Kind.ITEM)
            block.is_declared = is_beside_rules and is_sentence(node.text)
        else:
            block = Block(Kind.KEY, "", node.start, node.start, children=self.contents(node, group))
            block.topic = Topic.ASIDE if holds_no_rule(node) else None
            if (
                len(node.keys) == 1
                and (only := block.children[0].children)
                and only[0].kind == Kind.VALUE
            ):
                only[0].is_declared = is_beside_rules and is_sentence(
                    only[0].text
                )  # "- Fees: name them"
                only[0].kind = Kind.ITEM
        block.name = f"item {number}"
        return block

    def _keyed(self, mapping: Node, key: str, group: str, *, is_mixed: bool = False) -> Block:
        name, node, typed = spaced(key), mapping.value[key], mapping.keys[key]
        block = Block(Kind.KEY, name, typed.start, typed.end, name=key)
        self._owned.append((block, typed))
        if text_key(node):
            block.text = name if stance_of(name) and len(name.split()) < 3 else ""
            block.children = [self._record(node, key, f"{group} {name}", is_ours=False)]
            return block
        block.children = self.contents(node, name)
        if NEVER_RULES.fullmatch(name) or holds_no_rule(node):
            block.topic = Topic.ASIDE
        elif isinstance(node.value, str):
            if block.children and block.children[0].kind == Kind.VALUE:
                block.children[0].label = key
                # The key of one sentence is its id, unless it is a word such as "never".
                is_an_id = not stance_of(name) or (
                    force(node.text) == Force.FIRM and len(name.split()) > 2
                )
                block.text = "" if is_an_id and not RULE_WORDS.search(name) else name
                block.topic = Topic.DESCRIPTION if is_mixed and not block.text else None
            elif not (
                _HOLDS_A_PROMPT.search(name) or RULE_WORDS.search(name) or _is_a_list(node.text)
            ):
                block.topic = Topic.DESCRIPTION
        return block

    def _record(self, node: Node, key: str | None, group: str, *, is_ours: bool) -> Block:
        """A mapping with one rule's text in it, or in our own shape that text alone."""
        field = "text" if is_ours else text_key(node)
        block = self._scalar(node.value[field] if node.keys else node, Kind.ITEM, is_ours=is_ours)
        self._owned.append((block, node))
        block.is_declared = is_ours or is_declared(node, group)
        block.topic = None if block.is_declared else Topic.DESCRIPTION
        if is_ours:
            block.label, details = declared_details(node)
            block.details |= details
        else:
            block.label = label_of(node, key)
            if field in REVISION_KEYS:
                block.details["subject"] = "reply"
            self._add_condition(block, node)
            self._add_verdict(block, node)
        if subject := node.keys.get("subject") and node.value["subject"]:
            self._set_subject(block, subject)
        if "$comment" in node.keys and (said := node.value["$comment"]).text.startswith(
            "constlint:"
        ):
            block.directives.append(
                parse_directive(said.text.partition(":")[2], said.start, said.end)
            )
        known = {field, "subject", "$comment", *(_OUR_KEYS if is_ours else CONDITION_KEYS)}
        block.children = [
            self._field(node, other, is_ours) for other in node.keys if other not in known
        ]
        return block

    def _add_condition(self, block: Block, record: Node) -> None:
        for key in (key for key in CONDITION_KEYS if key in record.keys):
            node = record.value[key]
            if is_sentence(node.text) or (node.text.strip() and key != "trigger"):
                text = node.text.strip().rstrip(".")
                if not re.match(r"(?i)(?:when|if|unless|after|before)\b", text):
                    opening = (
                        text[0].lower() if text[1:2].islower() or text[1:2] == " " else text[0]
                    )
                    text = f"When {opening}{text[1:]}"
                block.condition = Block(Kind.VALUE, text, node.start, node.end)

    def _add_verdict(self, block: Block, record: Node) -> None:
        verdict = verdict_of(record)
        if verdict and not (states_a_duty(block.text) or NEGATION.search(block.text)):
            lead_in, field = verdict
            text = f"{block.condition.text}: {lead_in}" if block.condition else lead_in
            block.condition = Block(Kind.VALUE, text, field.start, field.end)

    def _set_subject(self, block: Block, subject: Node) -> None:
        if subject.text in SUBJECTS:
            block.details["subject"] = subject.text
        elif subject.value is not None:  # it may be a key of the author's own
            fault = f"this subject has no effect: it is none of {', '.join(SUBJECTS)}"
            self.tree.strays.append(Directive(subject.start, subject.end, fault=fault))

    def _field(self, record: Node, key: str, is_ours: bool) -> Block:
        """Another key of a record. It is about the rule, unless it holds more rules."""
        node, name, typed = record.value[key], spaced(key), record.keys[key]
        is_collection = isinstance(node.value, list | dict)
        holds_rules = (
            RULE_WORDS.search(name) or stance_of(name) or any(map(text_key, _members(node)))
        )
        commands = [member for member in _members(node) if opening_force(member.text) == Force.FIRM]
        holds_rules = holds_rules or (
            not is_ours
            and 2 * len(commands) > len(_members(node)) > 1
            and not _SAMPLES.search(name)
        )
        if not (is_collection and holds_rules) or NEVER_RULES.fullmatch(name):
            return Block(Kind.KEY, name, typed.start, typed.end, name=key if is_ours else "")
        block = self._keyed(record, key, "")
        if not self._is_english:
            reason = "constlint cannot tell a rule from its details in this language"
            return Block(Kind.UNREAD, reason, typed.start, typed.end, children=[block])
        return block

    def _string(self, node: Node, name: str, kind: Kind) -> list[Block]:
        text = node.text.strip()
        if not isinstance(node.value, str) or not text:
            return []
        is_long = "\n" in text and (
            _HOLDS_A_PROMPT.search(name) or RULE_WORDS.search(name) or "\n\n" in text
        )
        if not (is_long or _is_a_list(text)) or (
            NEVER_RULES.fullmatch(name) and "constlint:" not in text
        ):
            return [self._scalar(node, kind)]
        from constlint.constitution.prose import parse_prose  # markdown-it is slow to load

        tree = parse_prose(Source(self._source.path, node.text), is_markdown=False)
        offsets = offsets_in_file(node, self._source)
        parts: set[Any] = {*tree.root.walk(), *tree.strays}
        for block in tree.root.walk():
            parts.update(filter(None, [block.condition, *block.directives]))
        for part in parts:
            part.start, part.end = offsets(part.start, part.end)
        self.tree.strays += tree.strays
        return tree.root.children

    def _scalar(self, node: Node, kind: Kind, *, is_ours: bool = False) -> Block:
        block = Block(kind, node.text.strip(), node.start, node.end)
        if (
            (wrapped := _WRAPPED.fullmatch(node.text))
            and wrapped["text"] != block.text
            and not is_ours
        ):
            block.text = wrapped["text"]
            block.start, block.end = offsets_in_file(node, self._source)(*wrapped.span("text"))
        block.details["lost_to_comment"] = lost_to_comment(node, self._source)
        self._owned.append((block, node))
        return block

    def attach_comments(self) -> Iterator[Directive]:
        source, lines = self._source, self._source.lines()
        texts = sorted({_inside(scalar, source) for scalar in self._document.scalars()})
        directives = []
        for comment in HASH_COMMENT.finditer(source.text):
            before = bisect_right(texts, comment.start(), key=lambda text: text[0])
            if before and comment.start() < texts[before - 1][1]:
                continue
            if lines[source.position(comment.start()).line - 1].lstrip().startswith(
                "#"
            ) and not _opens_its_line(comment.start(), source):
                yield inert(*comment.span(), "its rule is commented out")
            else:
                directives.append(parse_directive(comment["said"], *comment.span()))
        owners = {}
        for block, node in self._owned:
            for scalar in node.scalars():
                span = source.span(scalar.start, scalar.end)
                owners.update(dict.fromkeys(range(span.start.line, span.end.line + 1), block))
        comments = {
            n for n, line in enumerate(lines, start=1) if line.lstrip().startswith("#")
        } - owners.keys()
        retired = {n for n in comments if _COMMENTED_OUT.match(lines[n - 1])}
        yield from attach(directives, owners, comments, retired, source)


def _opens_its_line(offset: int, source: Source) -> bool:
    return not source.text[source.line_start(source.position(offset).line) : offset].strip()


def _inside(scalar: Node, source: Source) -> tuple[int, int]:
    """Where a # is text. A block scalar's first line can hold a comment."""
    line = source.position(scalar.start).line
    is_block = source.text.startswith(("|", ">"), scalar.start)
    has_more = source.position(scalar.end).line > line
    return source.line_start(line + 1) if is_block and has_more else scalar.start, scalar.end


def _is_a_list(text: str) -> bool:
    return len(_LIST_LINE.findall(text)) > ("\n" not in text.strip())


def _members(node: Node) -> list[Node]:
    if isinstance(node.value, dict):
        return list(node.value.values())
    return node.value if isinstance(node.value, list) else []
