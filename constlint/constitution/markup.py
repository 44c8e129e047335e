"""Type a new text in place of a list item or a paragraph, with its comments and markup."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt

from constlint.constitution.directives import HASH_COMMENT
from constlint.constitution.inline import FOOTNOTE_MARK, plain
from constlint.constitution.masking import TEMPLATE_TAG
from constlint.constitution.wrapping import LINE_BREAK, wrap_like
from constlint.records.errors import ConstlintError
from constlint.records.patterns import lazy_pattern
from constlint.records.rule import one_line

_MARGIN = r"[ \t>]*"
_CODE = r"(?P<code>(?<![`\\])(?P<ticks>`++).{1,500}?(?<!`)(?P=ticks)(?!`))"
_TARGET = r"(?:\((?:[^()]|\([^()]{0,500}\)){0,2000}\)|\[[^\[\]]{0,500}\])"
_ASIDE = lazy_pattern(
    rf"{_CODE}|\\.|(?P<aside>(?<![ \t])[ \t]*+"
    rf"(?:<!--.{{0,1000}}?-->|!\[[^\[\]]{{0,500}}\]{_TARGET}|{HASH_COMMENT.pattern}"
    rf"|{FOOTNOTE_MARK}|\{{#.{{0,1000}}?#\}}))",
    re.DOTALL,
)
_MARKED = lazy_pattern(
    rf"{_CODE}|\\.|\[[^\[\]]{{1,500}}\]{_TARGET}?|<[^\s<>]{{1,500}}>|&#?\w{{1,30}};"
    r"|(?P<mark>\*{1,3}|(?<!\w)_{1,3})(?=\S).{1,500}?(?<=\S)(?P=mark)"
)
_TITLE_LINE = lazy_pattern(rf"(\*\*|__)[^\r\n]{{1,500}}?\1(?: *|\\){LINE_BREAK}{_MARGIN}")
_SPECIAL = lazy_pattern(rf"{_CODE}|[\\*\[`]|(?<![^\W_])_|_(?![^\W_])|<(?=\S)|&(?=#?\w+;)|(?<!\S)#")
_BLOCK_MARKER = lazy_pattern(r"^(\d+(?=[.)](?!\S))|(?=[-+>~]))")
_PUNCTUATION = lazy_pattern(r"[!-/:-@\[-`{-~]")


class Markup:
    def __init__(self, document: str) -> None:
        self._parser = MarkdownIt("commonmark").disable("code")
        self._references: dict[str, Any] = {}
        if "]:" in document:
            self._parser.parse(document, self._references)

    def reword(self, text: str, old: str, column: int, *, is_markdown: bool) -> str:
        before, old, after = _set_aside(old)
        column += len(before)
        if not is_markdown:
            return before + wrap_like(old, column, text, _MARGIN) + after
        if re.search(TEMPLATE_TAG, old, re.DOTALL):
            raise ConstlintError("it holds a template's logic")
        if self._read(old) is None:
            raise ConstlintError("it runs over several paragraphs or list items")
        for new in self._spellings(text, old, column):
            if self._read(new) != one_line(text):
                continue
            if not self._addresses(old) <= self._addresses(new):
                raise ConstlintError("the new text lacks the words that carry a link")
            return before + new + after
        raise ConstlintError("the new text cannot be written in Markdown")

    def _spellings(self, text: str, old: str, column: int) -> Iterator[str]:
        """The closest to the old one first."""
        if line := _TITLE_LINE.match(old):
            title = self._read(line[0].rstrip("\\\r\n\t >")) or ""
            if body := re.match(rf"{re.escape(title)}:? (.+)", text):
                margin = len(re.split(LINE_BREAK, line[0])[-1])
                bodies = self._paragraphs(body[1], old[line.end() :], margin)
                yield from (line[0] + each for each in bodies)
        yield from self._paragraphs(text, old, column)

    def _paragraphs(self, text: str, old: str, column: int) -> Iterator[str]:
        runs = list(self._runs(text, re.sub(rf"{LINE_BREAK}{_MARGIN}", " ", old)))
        for new in (
            "".join(words + marked for words, marked in runs),
            _BLOCK_MARKER.sub(r"\1\\", "".join(_escaped(words) + marked for words, marked in runs)),
            _BLOCK_MARKER.sub(r"\1\\", _escaped(text)),
            _PUNCTUATION.sub(r"\\\g<0>", text),
        ):
            yield wrap_like(old, column, new, _MARGIN)

    def _runs(self, text: str, old: str) -> Iterator[tuple[str, str]]:
        """The text in pairs: some words, and then some that the old one had marked up."""
        places: list[tuple[int, int, str]] = []
        free, end = text, 0
        for marked in _MARKED.finditer(old):
            words = self._read(marked[0])
            if not words or words == one_line(marked[0]):
                continue
            spelt = re.escape(words).replace("'", "['\u2018\u2019]")
            pattern = re.compile(rf"(?<![A-Za-z0-9]){spelt}(?![A-Za-z0-9])")
            if place := pattern.search(free, end) or pattern.search(free):
                start, end = place.span()
                places.append((start, end, marked[0]))
                free = free[:start] + "\0" * (end - start) + free[end:]
        done = 0
        for start, end, typed in sorted(places):
            yield text[done:start], typed
            done = end
        yield text[done:], ""

    def _addresses(self, typed: str) -> set[object]:
        (line,) = self._parser.parseInline(one_line(typed), dict(self._references))
        return {token.attrs["href"] for token in line.children or () if token.type == "link_open"}

    def _read(self, typed: str) -> str | None:
        """None unless it is one paragraph."""
        lines = re.sub(rf"{LINE_BREAK}{_MARGIN}", "\n", HASH_COMMENT.sub("", typed))
        tokens = self._parser.parse(lines.replace("\xa0", " "), dict(self._references))
        is_paragraph = len(tokens) == 3 and tokens[0].type == "paragraph_open"
        return one_line(plain(tokens[1].content, self._references, {})) if is_paragraph else None


def _set_aside(typed: str) -> tuple[str, str, str]:
    """Comments, footnote marks and images are no part of the text. Inner ones move to its end."""
    before, after = "", ""

    def remove(found: re.Match[str]) -> str:
        nonlocal before, after
        if not found["aside"]:
            return found[0]
        if found.start() == len(before):
            before += found[0]
        else:
            after += found[0]
        return ""

    rest = _ASIDE.sub(remove, typed)
    return before + rest[: len(rest) - len(rest.lstrip())], rest.strip(), after


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda special: special["code"] or f"\\{special[0]}", text)
