"""Blank out what is not prose: front matter, code, comments, tags and a template's logic.

Spaces take its place, so that no offset moves.
"""

import re
from dataclasses import dataclass, field

from constlint.constitution.directives import (
    HASH_COMMENT,
    OPENING,
    Directive,
    inert,
    parse_directive,
)
from constlint.records.frozen import frozen
from constlint.records.patterns import lazy_pattern

CODE_SPAN = r"(?<![`\\])(?P<ticks>`{1,9}+)(?!`)(?:(?!\n[ \t]*\n).){1,500}?(?<!`)(?P=ticks)(?!`)"
TEMPLATE_TAG = r"\{%.{0,500}?%\}|\{\{[#/^!][^{}]{0,200}\}\}|\{\{\s*else\s*\}\}"
FORMATTING_TAGS = "b|i|u|em|strong|code|kbd|br|hr|sub|sup|span|a|img|small|mark"
_FRONT_MATTER = lazy_pattern(
    r"\A\s*+(?P<rule>---|\+\+\+)[ \t]*\n(?=(?:\s*+#[^\n]*+)*+\s*+[\w\"-]+[ \t]*[:=])"
    r".*?\n(?:(?P=rule)|\.\.\.)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_MARGIN = r"^[ \t>]*+"
# A sample of Markdown often holds a fence of its own, which its author takes to be nested.
_INNER_FENCE = r"\n[ \t]*+(?P=fence)\w.{0,2000}?\n[ \t]*+(?P=fence)[ \t]*+(?=\n)"
_NOT_PROSE = lazy_pattern(
    rf"{_MARGIN}(?:(?:[-*+]|\d{{1,9}}[.)])[ \t]++)?"
    r"(?P<fenced>(?P<fence>(?P<mark>[`~])(?P=mark){2,}+)"
    r"(?P<language>(?P<sample>md|markdown)?+[^`\n]*+)$"
    rf"(?P<code>(?(sample)(?>{_INNER_FENCE}|.)*?|.*?))"
    rf"(?:(?P<fence_end>(?:{_MARGIN}|(?<=[^`~\s]))(?P=fence)(?P=mark)*+[ \t]*$)|\Z))"
    rf"|(?P<span>{CODE_SPAN})|\\[^\n]"
    r"|(?P<heading_id>\{#[\w-]{1,200}(?: [\w-]+=[^\s{}#]+| \.[\w-]+){0,9} ?\}[ \t]*$)"
    r"|(?P<comment><!--(?P<html>.*?)(?:(?P<comment_end>-->)|\Z)"
    r"|\{#-?(?P<jinja>(?:(?!\{#).){0,5000}?)-?#\})"
    rf"|(?P<hash>{HASH_COMMENT.pattern})"
    rf"|(?P<logic>^[ \t]*+(?:(?:{TEMPLATE_TAG}|</?s>|\[/?INST\]|<</?SYS>>|<\|\w+\|>)[ \t]*+)++"
    r"|\[/INST\]|^\[\^[^\]\s]{1,100}\]:[^\n]*+(?:\n[ \t][^\n]*+)*+)"
    r"|(?P<rule_line>^[ \t]*+[-=\u2500\u2501\u2550]{3,}+[ \t]*$)"
    rf"|(?P<tag><(?P<slash>/?)(?!(?:{FORMATTING_TAGS})\b)(?P<name>[A-Za-z][\w-]{{0,60}}+)"
    r"(?P<attributes> [^<>\n]{0,300})?/?>)",
    re.DOTALL | re.MULTILINE,
)
_SPEAKS = lazy_pattern(rf"\s*{OPENING}")
_HOLDS_A_DIRECTIVE = lazy_pattern(rf"(?:<!--|#){OPENING}")
_CLOSING_TAG = lazy_pattern(r"</([A-Za-z][\w-]{0,60})>")
_TAGS_ALONE = lazy_pattern(r"(?:[ \t]*+(?:[-*+] )?+<[^<>\n]{1,400}>)*+[ \t]*+(?:[-*+] +)?")
_LINE_END = lazy_pattern(r"[ \t]*$", re.MULTILINE)
_MARK_OF_A_JOINED_FILE = lazy_pattern(r"\ufeff(?=[-#*]+\s)")
_VISIBLE = lazy_pattern(r"[^\n]")


@frozen
class Tag:
    start: int
    name: str
    opens: bool
    label: str | None = None  # its id attribute


@frozen
class Enclosure:
    """The inside of a fence or a comment."""

    start: int
    end: int
    name: str  # in words
    is_closed: bool = True
    language: str = ""


@dataclass
class Masked:
    text: str = ""
    tags: list[Tag] = field(default_factory=list)
    fences: list[Enclosure] = field(default_factory=list)
    comments: list[Enclosure] = field(default_factory=list)  # other than directives
    directives: list[Directive] = field(default_factory=list)
    strays: list[Directive] = field(default_factory=list)


def mask(typed: str) -> Masked:
    # Pasted text may have a no-break space after a bullet, which Markdown would not see as one.
    text = typed.replace("\r\n", " \n").replace("\r", "\n").replace("\xa0", " ")
    text = _MARK_OF_A_JOINED_FILE.sub(" ", text)
    masked = Masked()
    if matter := _FRONT_MATTER.match(text):
        text = _VISIBLE.sub(" ", matter[0]) + text[matter.end() :]
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}

    def blanked(found: re.Match[str]) -> str:
        part = _record(found, masked, closed)
        if not part:
            return found[0]
        return text[found.start() : found.start(part)] + _VISIBLE.sub(" ", found[part])

    masked.text = _NOT_PROSE.sub(blanked, text)
    return masked


def _record(found: re.Match[str], masked: Masked, closed: set[str]) -> str | None:
    """Note what was found, and name the group to blank out."""
    part = found.lastgroup
    if part == "fenced":
        # A fence that opens inside it shows that its own end is missing.
        reopened = re.search(rf"{_MARGIN}{found['fence']}[ \t]*\w", found["code"], re.MULTILINE)
        language = found["language"].strip().lower()
        is_closed = bool(found["fence_end"]) and (bool(found["sample"]) or not reopened)
        masked.fences.append(Enclosure(*found.span("code"), "the code fence", is_closed, language))
    elif part == "hash":
        masked.directives.append(parse_directive(found["said"], *found.span()))
    elif part == "comment":
        _record_comment(found, masked)
    elif part == "tag":
        return part if _record_tag(found, masked, closed) else None
    elif part == "span" and _HOLDS_A_DIRECTIVE.search(found[0]):
        masked.strays.append(inert(*found.span(), "it is in a code span"))
    return None if part in ("span", "heading_id") else part


def _record_comment(found: re.Match[str], masked: Masked) -> None:
    inside = "jinja" if found["html"] is None else "html"
    said = found[inside]
    is_closed = inside == "jinja" or bool(found["comment_end"])
    if _HOLDS_A_DIRECTIVE.search(said):
        masked.strays.append(inert(*found.span(), "it is inside another comment"))
    if "<!--" in said:
        is_closed = False
    if is_closed and (opening := _SPEAKS.match(said)):
        masked.directives.append(parse_directive(said[opening.end() :], *found.span()))
    else:
        masked.comments.append(Enclosure(*found.span(inside), "the comment", is_closed))


def _record_tag(found: re.Match[str], masked: Masked, closed: set[str]) -> bool:
    """Whether the tag is markup. A placeholder such as <name> in a sentence is not."""
    text, name = found.string, found["name"].lower()
    if found["slash"]:
        opening = f"<{found['name']}>"  # as in "answer between <a> and </a>"
        nearby = text[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
        if opening in nearby and not (masked.tags and masked.tags[-1].name == name):
            return False
    else:
        nearby = text[max(found.start() - 500, 0) : found.start()].rpartition("\n")[2]
        stands_first = _TAGS_ALONE.fullmatch(nearby)
        if not stands_first or not (name in closed or _LINE_END.match(text, found.end())):
            return False
    if name in closed:
        label = re.search(r"""\bid=["']([^"']+)""", found["attributes"] or "")
        masked.tags.append(Tag(found.start(), name, not found["slash"], label and label[1]))
    return True
