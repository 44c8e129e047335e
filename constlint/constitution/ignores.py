"""Find `# constlint: ignore[CODE] reason` comments, and the rule that each belongs to."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from constlint.constitution.source import Source
from constlint.constitution.yaml_nodes import Node
from constlint.records.rule import Ignore

_DIRECTIVE = r"[ \t]*constlint:[ \t]*(?:ignore[ \t]*\[(?P<codes>[^\]\r\n]*)\])?"
HASH_COMMENT = re.compile(rf"(?<!\S)#{_DIRECTIVE}(?P<reason>[^\r\n]*)")
_PROSE_COMMENT = re.compile(
    rf"(?:(?P<html><!--)|(?<!\S)#){_DIRECTIVE}(?P<reason>[^\r\n]{{0,1000}}?)(?(html)-->|(?![^\r\n]))"
)


def read_ignores(entries: Sequence[Node], source: Source) -> dict[int, list[Ignore]]:
    """By the entry's index. A comment is on one of its rule's lines, or alone above them."""
    comments = list(HASH_COMMENT.finditer(source.text))
    if not comments:
        return {}
    lines = source.lines()
    owners: dict[int, int] = {}
    texts = []
    for index, entry in enumerate(entries):
        for scalar in entry.scalars():
            span = source.span(scalar.start, scalar.end)
            owners.update(dict.fromkeys(range(span.start.line, span.end.line + 1), index))
            # A block scalar's first line can hold a comment.
            is_block = source.text.startswith(("|", ">"), scalar.start)
            header = len(lines[span.start.line - 1]) - span.start.column + 1 if is_block else 0
            texts.append((scalar.start + header, scalar.end))
    texts.sort()
    filled = [n for n, line in enumerate(lines, start=1) if line.strip()[:1] not in ("", "#")]
    found: defaultdict[int, list[Ignore]] = defaultdict(list)
    for comment in comments:
        before = bisect_right(texts, comment.start(), key=lambda text: text[0])
        if before and comment.start() < texts[before - 1][1]:
            continue
        following = bisect_right(filled, source.position(comment.start()).line - 1)
        if following < len(filled) and filled[following] in owners:
            found[owners[filled[following]]].append(_ignore(comment))
    return found


def markdown_ignores(extents: Sequence[tuple[int, int]], source: Source) -> dict[int, list[Ignore]]:
    """By the rule's index. A comment is in its rule, or on the line above."""
    found: defaultdict[int, list[Ignore]] = defaultdict(list)
    for comment in _PROSE_COMMENT.finditer(source.text):
        line = source.position(comment.start()).line
        index = bisect_left(extents, source.line_start(line), key=lambda extent: extent[1])
        if index < len(extents) and source.position(extents[index][0]).line <= line + 1:
            found[index].append(_ignore(comment))
    return found


def without_hash_comments(text: str) -> str:
    """Spaces take their place, so that no offset moves."""
    return HASH_COMMENT.sub(lambda comment: " " * len(comment[0]), text)


def _ignore(comment: re.Match[str]) -> Ignore:
    codes = (comment["codes"] or "").replace(",", " ").split()
    return Ignore(tuple(codes), comment["reason"].strip())
