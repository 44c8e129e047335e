"""Plan the comment that accepts a rule's finding, in the syntax of the rule's file."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from constlint.constitution.reader import document_of, read_source
from constlint.constitution.rereading import spliced
from constlint.constitution.source import Source
from constlint.records.errors import ConstlintError
from constlint.records.revision import Edit
from constlint.records.rule import Constitution, Rule

_REASON = "TODO: say why"


def ignoring_edit(constitution: Constitution, rule: Rule, code: str) -> Edit | None:
    """The first placing with which the file reads the same, and the rule has the ignore."""
    source = Source.decode(constitution.path, constitution.content)
    wordings, place = [own.wording for own in constitution.rules], constitution.rules.index(rule)
    for edit in _placings(source, rule, f"constlint: ignore[{code}] {_REASON}"):
        with suppress(ConstlintError):
            edited = Source.decode(source.path, spliced(source.text, [edit]).encode())
            rules = read_source(edited, constitution.rules_at).rules
            is_same = [own.wording for own in rules] == wordings
            if is_same and any(code in ignore.codes for ignore in rules[place].ignores):
                return edit
    return None


def _placings(source: Source, rule: Rule, said: str) -> Iterator[Edit]:
    def insertion(offset: int, text: str) -> Edit:
        return Edit(source.span(offset, offset), text)

    start, end, lines = rule.span.start, rule.span.end, source.lines()
    line_end = source.line_start(end.line) + len(lines[end.line - 1].rstrip())
    suffix = Path(source.path).suffix.lower()
    if suffix == ".json":
        typed = source.text[start.offset : end.offset]
        yield insertion(end.offset, f', "$comment": "{said}"')
        yield Edit(rule.span, f'{{"text": {typed}, "$comment": "{said}"}}')
    elif document_of(source):
        first = lines[start.line - 1]
        indent, newline = first[: -len(first.lstrip())], "\r\n" if "\r\n" in source.text else "\n"
        yield insertion(source.line_start(start.line), f"{indent}# {said}{newline}")
        yield insertion(line_end, f"  # {said}")
    else:
        comment = (
            f" {{# {said} #}}" if suffix.startswith((".j2", ".jinja")) else f" <!-- {said} -->"
        )
        yield insertion(line_end, comment)
        yield insertion(end.offset, comment)
