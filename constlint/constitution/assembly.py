"""Make a Constitution of the blocks that were found to bind, and account for the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from constlint.constitution.blocks import Block, Kind, Tree
from constlint.constitution.deciding import Found
from constlint.constitution.definitions import Glossary
from constlint.constitution.directives import Directive, inert
from constlint.constitution.grammar import is_sentence
from constlint.constitution.source import Source
from constlint.constitution.subjects import infer_subjects
from constlint.constitution.topics import Topic
from constlint.records.errors import NoRulesError
from constlint.records.rule import (
    Constitution,
    Ignore,
    PassedOver,
    Remark,
    Rule,
    Wording,
    passage,
)


def assemble(
    tree: Tree, binding: Sequence[Found], glossary: Glossary, source: Source, rules_at: str | None
) -> Constitution:
    read = [found for found in binding if not found.context.unread]
    unread = tuple(_unread(binding, source))
    if not read:
        raise _no_rules(unread, source)
    lead_ins = [" ".join(lead.text for lead in found.lead_ins) for found in read]
    texts = [
        f"{lead_in} {found.block.text}".strip()
        for lead_in, found in zip(lead_ins, read, strict=True)
    ]
    subjects = infer_subjects(texts)
    rules = []
    for found, id, lead_in, text, subject in zip(
        read, _ids(read, source), lead_ins, texts, subjects, strict=True
    ):
        block = found.block
        given = found.context.details | block.details
        details: dict[str, Any] = {"subject": subject, **given}
        rules.append(
            Rule(
                path=source.path,
                id=id,
                wording=Wording(text, glossary.used_by(text)),
                span=source.span(block.start, block.end),
                ignores=tuple(_ignores(found, source)),
                lead_in=lead_in,
                lead_in_spans=tuple(
                    source.span(lead.block.start, lead.block.end) for lead in found.lead_ins
                ),
                scope=found.context.scope,
                is_markdown=block.is_markdown,
                is_subject_set="subject" in given,
                **details,
            )
        )
    accounted = {block.start for found in binding for block in _blocks_of(found)}
    passed_over = list(_passed_over(tree.root, accounted))
    return Constitution(
        source.path,
        source.lines(),
        tuple(rules),
        tuple(PassedOver(name, source.position(block.start)) for name, block in passed_over),
        sum(_may_hold_a_rule(block) for _, block in passed_over),
        glossary.definitions,
        rules_at,
        unread,
        tuple(_faulty_comments(tree, read, source)),
        source.content,
    )


def _blocks_of(found: Found) -> list[Block]:
    return [*(lead.block for lead in found.lead_ins), found.block]


def _no_rules(unread: Sequence[Remark], source: Source) -> Exception:
    if unread:
        return source.error(
            unread[0].passage.span.start.offset, f"no rules found: {unread[0].message}"
        )
    return NoRulesError(
        f"{source.path}:1:1: no rules found; mark one with a `constlint: rule` comment, "
        "or name their key or heading with the 'rules-at' setting"
    )


def _ids(read: Sequence[Found], source: Source) -> Iterator[str]:
    """A label that several rules have gets its group's name in front, or gives way to a number."""
    labels = list(_labels(read, source))
    uses = Counter(labels)
    taken = {label for label in labels if uses[label] == 1}
    for number, (found, label) in enumerate(zip(read, labels, strict=True), start=1):
        if label and uses[label] == 1:
            yield label
            continue
        id = f"{found.context.group}.{label}" if label and found.context.group else f"rule-{number}"
        if id in taken:
            id = f"rule-{number}"
        while id in taken:
            id += "b"
        taken.add(id)
        yield id


def _labels(read: Sequence[Found], source: Source) -> Iterator[str | None]:
    """The author's id for a rule, or else its place under a numbered heading, or its own number."""
    chosen: dict[str, Directive] = {}

    def given(block: Block) -> str | None:
        for directive in block.directives:
            if id := directive.details.get("id"):
                if (first := chosen.setdefault(id, directive)) is not directive:
                    raise source.duplicate_id(id, directive.start, first.start)
                return str(id)
        return None

    sizes, places = Counter(found.context.numbered for found in read), Counter[Block]()
    own = {found.block for found in read}
    for found in read:
        parent = found.context.numbered
        if (
            (label := given(found.block))
            or not parent
            or (found.block.is_declared and found.block.label)
        ):
            yield label or found.block.label
            continue
        places[parent] += 1
        name = given(parent) or parent.label
        yield f"{name}.{places[parent]}" if sizes[parent] > 1 or parent in own else name


def _comments_on(found: Found) -> list[Directive]:
    """Those on its headings and its lead-ins too."""
    own = (directive for block in _blocks_of(found) for directive in block.directives)
    return list(dict.fromkeys([*found.context.comments, *own]))


def _ignores(found: Found, source: Source) -> Iterator[Ignore]:
    for directive in _comments_on(found):
        if directive.codes:
            yield Ignore(
                directive.codes, directive.reason, source.span(directive.start, directive.end)
            )


def _faulty_comments(tree: Tree, read: Sequence[Found], source: Source) -> Iterator[Remark]:
    used = {directive for found in read for directive in _comments_on(found)}
    directives = dict.fromkeys(
        [*tree.strays, *(d for block in tree.root.walk() for d in block.directives)]
    )
    inherited = {name for found in read for name in found.context.details} | {"id"}
    for directive in directives:
        is_idle = directive.codes or (
            directive.is_rule is None and directive.details.keys() - inherited
        )
        if not directive.fault and directive not in used and is_idle:
            directive = inert(directive.start, directive.end, "its text is not read as a rule")
        if directive.fault:
            typed = source.text[directive.start : directive.end]
            yield Remark(
                passage(source.path, typed, source.span(directive.start, directive.end)),
                directive.fault,
            )


def _unread(binding: Sequence[Found], source: Source) -> Iterator[Remark]:
    """One for each cause, at the first block that it kept from being read."""
    by_cause: defaultdict[Block, list[Block]] = defaultdict(list)
    for found in binding:
        if found.context.unread:
            by_cause[found.context.unread].append(found.block)
    for cause, blocks in by_cause.items():
        text, span = (
            " ".join(block.text for block in blocks),
            source.span(blocks[0].start, blocks[0].end),
        )
        which = f"this and {len(blocks) - 1} more look" if len(blocks) > 1 else "this looks"
        yield Remark(
            passage(source.path, text, span),
            f"{which} binding and went unread, because {cause.text}",
        )


def _passed_over(
    parent: Block, accounted: set[int], section: str = "the opening text"
) -> Iterator[tuple[str, Block]]:
    """The outermost keys with no rule under them, and each section's first text that is no rule."""
    is_named = False
    for block in parent.children:
        holds_rules = any(part.start in accounted and part.end for part in block.walk())
        if block.name and not holds_rules:
            yield block.name, block
        elif block.is_markdown and not block.names_a_section and not holds_rules:
            if not is_named:
                yield section, block
            is_named = True
        else:
            yield from _passed_over(
                block, accounted, block.text if block.names_a_section and block.text else section
            )


def _may_hold_a_rule(block: Block) -> bool:
    is_about_the_file = block.kind == Kind.KEY and block.topic == Topic.ASIDE
    texts = (part.text for part in block.walk() if part.kind != Kind.KEY)
    return not is_about_the_file and any(map(is_sentence, texts))
