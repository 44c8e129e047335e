"""Find the rules in Markdown or numbered text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from markdown_it import MarkdownIt

from constlint.constitution.entries import RULE_WORDS, Entry, is_sentence
from constlint.constitution.ignores import markdown_ignores
from constlint.constitution.source import Source
from constlint.records.rule import PassedOver

_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---(?=\r?\n)", re.DOTALL)
_LABEL = r"(?:(?:Rule|Principle|Article) )?(?P<label>[A-Z]{0,2}-?\d+(?:\.\d+)*|[IVX]+)"
_LABELLED_HEADING = re.compile(rf"{_LABEL}(?:[.:)] | [-\u2013\u2014] |$)")
# Markers that people type, and Markdown does not know.
_MARKER = re.compile(rf"\s*(?:[•◦▪]|\(\w{{1,3}}\)|[a-z][.)]|{_LABEL}[.:)]|\d+(?:\.\d+)+)\s+")
_ANNOUNCES = re.compile(r"\b(?:these|following|below|here)\b|^\W*(?:\w+ )?\w+\W*$", re.IGNORECASE)
_ABOUT_THE_FILE = re.compile(
    r"\b(?:contents|change ?log|version|history|references|see also|licen[cs]e|examples?)\W*$",
    re.IGNORECASE,
)


@dataclass
class _Section:
    headings: tuple[str, ...]
    start: int
    items: list[Entry] = field(default_factory=list)
    paragraphs: list[Entry] = field(default_factory=list)

    @property
    def label(self) -> str | None:
        labels = filter(None, map(_LABELLED_HEADING.match, reversed(self.headings)))
        return next((each["label"] for each in labels), None)


def read_outline(
    source: Source, heading: str | None = None
) -> tuple[list[Entry], list[PassedOver]]:
    sections = list(_sections(source))
    if heading:
        chosen = [s for s in sections if heading.casefold() in map(str.casefold, s.headings)]
    else:
        chosen = [s for s in sections if not any(map(_ABOUT_THE_FILE.search, s.headings))]
        # Headings numbered as principles set their sections apart from the preamble and the rest.
        labelled = [section for section in chosen if section.label]
        chosen = labelled if len(labelled) > 1 else chosen
    has_lists = any(section.items for section in chosen)
    entries, passed_over = [], []
    wanted = {section.start for section in chosen}
    for section in sections:
        found = list(_entries(section, has_lists, bool(heading))) if section.start in wanted else []
        entries += found
        if not found and (section.items or section.paragraphs):
            name = section.headings[-1] if section.headings else "the opening text"
            passed_over.append(PassedOver(name, source.position(section.start)))
    ignores = markdown_ignores([(entry.start, entry.end) for entry in entries], source)
    entries = [replace(each, ignores=tuple(ignores.get(n, ()))) for n, each in enumerate(entries)]
    return entries, passed_over


def _entries(section: _Section, has_lists: bool, is_named: bool) -> Iterator[Entry]:
    is_rules = is_named or any(map(RULE_WORDS.search, section.headings[1:] or section.headings))
    prose = section.paragraphs if section.label or (is_rules and not has_lists) else []
    found = section.items or [each for each in prose if is_sentence(each.text)]
    for number, entry in enumerate(found, start=1):
        label = section.label and (f"{section.label}.{number}" if found[1:] else section.label)
        yield replace(entry, label=label or entry.label)


def _sections(source: Source) -> Iterator[_Section]:
    text = _FRONT_MATTER.sub(lambda hit: re.sub(r"[^\r\n]", " ", hit[0]), source.text)
    # In plain text, indentation does not mean code.
    tokens = MarkdownIt("commonmark").enable("table").disable("code").parse(text)
    section = _Section((), -1)
    levels: dict[str, str] = {}
    lead_ins: list[str] = []  # one for each open list
    last, number = "", None
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type.endswith("_list_open"):
            is_lead_in = last.endswith(":")
            if is_lead_in and section.items and section.items[-1].text == last:
                section.items.pop()
            lead_ins.append(_lead_in(last) if is_lead_in else "".join(lead_ins[-1:]))
        elif token.type.endswith("_list_close"):
            lead_ins.pop()
            last = ""
        elif token.type == "list_item_open":
            number = token.info
        elif token.type == "inline" and before and before.type == "heading_open":
            yield section
            last = _plain(token)
            levels = {tag: name for tag, name in levels.items() if tag < before.tag}
            levels[before.tag] = last
            section = _Section(tuple(levels.values()), _extent(token, source)[0])
        elif token.type == "inline" and before and before.type == "paragraph_open":
            entry = Entry(_plain(token), *_extent(token, source))
            if not lead_ins:
                marked = list(_marked_lines(entry, source))
                section.items += marked
                section.paragraphs += [] if marked else [entry]
            elif number is None and section.items:  # a further paragraph of the item
                item = section.items.pop()
                entry = replace(item, text=f"{item.text} {entry.text}", end=entry.end)
                section.items.append(entry)
            elif entry.text:
                entry = replace(
                    entry, text=f"{lead_ins[-1]} {entry.text}".strip(), label=number or None
                )
                section.items.append(entry)
            last, number = entry.text, None
    yield section


def _lead_in(text: str) -> str:
    """Its last sentence, unless that only announces a list of rules."""
    sentence = re.split(r"(?<=[.!?]) ", text)[-1]
    return "" if RULE_WORDS.search(sentence) and _ANNOUNCES.search(sentence) else sentence


def _marked_lines(paragraph: Entry, source: Source) -> Iterator[Entry]:
    lines = list(re.compile(r"[^\r\n]+").finditer(source.text, paragraph.start, paragraph.end))
    markers = [hit for line in lines if (hit := _MARKER.match(source.text, *line.span()))]
    if not markers:
        return
    opening = " ".join(source.text[paragraph.start : markers[0].start()].split())
    lead_in = _lead_in(opening) if opening.endswith(":") else ""
    for marker, end in zip(
        markers, [*(each.start() for each in markers[1:]), paragraph.end], strict=True
    ):
        typed = source.text[marker.end() : end].rstrip()
        text = " ".join([*lead_in.split(), *typed.split()])
        yield Entry(text, marker.end(), marker.end() + len(typed), marker["label"])


def _plain(inline: Any) -> str:
    shown = {"text": "{}", "code_inline": "`{}`", "softbreak": " ", "hardbreak": " "}
    pieces = (
        # A placeholder such as <name> is part of the rule, and a comment is not.
        child.content
        if child.type == "html_inline" and not child.content.startswith("<!--")
        else shown.get(child.type, "").format(child.content)
        for child in inline.children
    )
    return " ".join("".join(pieces).split())


def _extent(inline: Any, source: Source) -> tuple[int, int]:
    """markdown-it gives lines, and no columns."""
    lines = [line.strip() for line in inline.content.split("\n")]
    first = source.line_start(inline.map[0] + 1)
    last = source.line_start(inline.map[0] + len(lines))
    return source.text.find(lines[0], first), source.text.find(lines[-1], last) + len(lines[-1])
