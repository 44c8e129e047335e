"""Parse Markdown or numbered text into sections of list items and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from markdown_it import MarkdownIt

from constlint.constitution.entries import NEGATION, RULE_WORDS, Entry, is_sentence
from constlint.constitution.source import MAX_DEPTH, Source

_INLINE_DEPTH = 5  # of brackets: deeper ones stay text, and each level costs another pass
_STACKED_MARKERS = re.compile(rf"^(?:[ \t]*+[-*+][ \t]){{{MAX_DEPTH + 1}}}.*\w", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---(?=\r?\n)", re.DOTALL)
_COMMENT = re.compile(r"<!--.{0,1000}?-->", re.DOTALL)
_LABEL = r"(?:(?:Rule|Principle|Article) )?(?P<label>[A-Z]{0,2}-?\d{1,3}(?:\.\d+)*|[IVX]+)"
_LABELLED_HEADING = re.compile(rf"{_LABEL}(?:[.:)] | [-\u2013\u2014] |$)")
# Markers that people type, and Markdown does not know.
_MARKER = re.compile(rf"\s*(?:[•◦▪]|\(\w{{1,3}}\)|[a-z][.)]|{_LABEL}(?:[.:)]|(?<=\.\d)))(?:\s+|$)")
_POINTS_DOWN = re.compile(r"\b(?:these|following|below|here)\b", re.IGNORECASE)
_EXCEPTIONS = re.compile(r"\b(?:except|unless|other than|apart from)(?: \w+){0,3}:$", re.IGNORECASE)


@dataclass
class Section:
    headings: tuple[str, ...]
    start: int
    items: list[Entry] = field(default_factory=list)
    paragraphs: list[Entry] = field(default_factory=list)

    @property
    def label(self) -> str | None:
        labels = filter(None, map(_LABELLED_HEADING.match, reversed(self.headings)))
        return next((each["label"] for each in labels), None)


def sections(source: Source) -> Iterator[Section]:
    text = _FRONT_MATTER.sub(lambda hit: re.sub(r"[^\r\n]", " ", hit[0]), source.text)
    tokens = _parse(text, source)
    section = Section((), -1)
    levels: dict[str, str] = {}
    lead_ins: list[str] = []  # one for each open list
    last, number = "", None
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type.endswith("_list_open"):
            lead_ins.append(_open_list(section, last) or "".join(lead_ins[-1:]))
        elif token.type.endswith("_list_close"):
            lead_ins.pop()
            last = ""
        elif token.type == "list_item_open":
            number = token.info
        elif token.type == "inline" and before and before.type == "heading_open":
            yield section
            last = plain(token)
            levels = {tag: name for tag, name in levels.items() if tag < before.tag}
            levels[before.tag] = last
            section = Section(tuple(levels.values()), _extent(token, source)[0])
        elif token.type == "inline" and before and before.type == "paragraph_open":
            entry = Entry(plain(token), *_extent(token, source), number or None, is_markdown=True)
            if lead_ins:
                _add_item(section, entry, lead_ins[-1], starts_item=number is not None)
            elif marked := list(_marked_lines(entry, source)):
                section.items += marked
            elif listed := _one_to_a_line(entry, source):
                section.items += listed
            else:
                section.paragraphs.append(entry)
            last, number = entry.text, None
    yield section


def _parse(text: str, source: Source) -> list[Any]:
    def limit_depth(state: Any) -> None:
        # Past its own limit, markdown-it drops the text without a word.
        if deep := next((each for each in state.tokens if each.level > 2 * MAX_DEPTH + 1), None):
            start = source.line_start(deep.map[0] + 1)
            raise source.error(start, f"nested deeper than the limit of {MAX_DEPTH} levels")
        state.md.options["maxNesting"] = _INLINE_DEPTH

    # markdown-it reads such a line again for each of its markers.
    if stacked := _STACKED_MARKERS.search(text):
        raise source.error(stacked.start(), f"nested deeper than the limit of {MAX_DEPTH} levels")
    # A list and its item are two levels. In plain text, indentation does not mean code.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 3})
    parser.enable("table").disable("code").core.ruler.before("inline", "limit_depth", limit_depth)
    return parser.parse(text)


def _open_list(section: Section, last: str) -> str:
    """The list's lead-in. What only introduces a list, or names it, is no rule by itself."""
    lead_in = _lead_in(last)
    if (lead_in or last.endswith(":") or not is_sentence(last)) and not _EXCEPTIONS.search(last):
        for entries in (section.items, section.paragraphs):
            if last and entries and entries[-1].text.endswith(last):
                entries.pop()
    return lead_in


def _add_item(section: Section, entry: Entry, lead_in: str, *, starts_item: bool) -> None:
    previous = section.items[-1] if section.items else None
    # Apart, each exception would forbid the others.
    if previous and (not starts_item or (_EXCEPTIONS.search(lead_in) and lead_in in previous.text)):
        gap = " " if not starts_item or previous.text.endswith(":") else "; "
        section.items[-1] = replace(previous, text=previous.text + gap + entry.text, end=entry.end)
    elif entry.text:
        section.items.append(entry.after(lead_in))


def _lead_in(text: str) -> str:
    """The last sentence, if the items after it need it for their meaning."""
    sentence = re.split(r"(?<=[.!?]) ", text)[-1]
    if NEGATION.search(sentence):
        return sentence if sentence.endswith(":") or _POINTS_DOWN.search(sentence) else ""
    is_label = len(sentence.split()) < 3 or _POINTS_DOWN.search(sentence)
    only_announces = RULE_WORDS.search(sentence) and is_label
    return sentence if sentence.endswith(":") and not only_announces else ""


def _marked_lines(paragraph: Entry, source: Source) -> Iterator[Entry]:
    lines = re.compile(r"[^\r\n]+").finditer(source.text, paragraph.start, paragraph.end)
    markers = [hit for line in lines if (hit := _MARKER.match(source.text, *line.span()))]
    if not markers:
        return
    lead_in = _lead_in(" ".join(source.text[paragraph.start : markers[0].start()].split()))
    ends = [*(each.start() for each in markers[1:]), paragraph.end]
    for marker, end in zip(markers, ends, strict=True):
        typed = source.text[marker.end() : end].rstrip()
        if words := _COMMENT.sub("", typed).split():
            entry = Entry(" ".join(words), marker.end(), marker.end() + len(typed), marker["label"])
            yield entry.after(lead_in)


def _one_to_a_line(paragraph: Entry, source: Source) -> list[Entry]:
    """In plain text, lines that all end a sentence are a list, and not a wrapped paragraph."""
    if not source.path.lower().endswith(".txt"):
        return []
    lines = re.compile(r"\S(?:[^\r\n]*\S)?").finditer(source.text, paragraph.start, paragraph.end)
    entries = [Entry(line[0], *line.span()) for line in lines]
    return entries if entries[1:] and all(each.text[-1] in ".!" for each in entries) else []


def plain(inline: Any) -> str:
    shown = {"text": "{}", "code_inline": "`{}`", "softbreak": " ", "hardbreak": " "}
    pieces = [
        # A placeholder such as <name> is part of the rule, and a comment is not.
        child.content
        if child.type == "html_inline" and not child.content.startswith("<!--")
        else shown.get(child.type, "").format(child.content)
        for child in inline.children
    ]
    # A title in bold on a line of its own is no part of the sentence below it.
    kinds = [child.type for child in inline.children[:6]]
    is_titled = kinds[:5] == ["text", "strong_open", "text", "strong_close", "text"]
    if is_titled and kinds[-1].endswith("break") and not pieces[0] + pieces[4]:
        pieces[4] = ":" * (pieces[2][-1:].isalnum() and "".join(pieces[6:])[:1].isupper())
    return " ".join("".join(pieces).split())


def _extent(inline: Any, source: Source) -> tuple[int, int]:
    """markdown-it gives lines, and no columns."""
    lines = [line.strip() for line in inline.content.split("\n")]
    first = source.line_start(inline.map[0] + 1)
    last = source.line_start(inline.map[0] + len(lines))
    return source.text.find(lines[0], first), source.text.find(lines[-1], last) + len(lines[-1])
