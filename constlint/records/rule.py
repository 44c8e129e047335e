"""A constitution and its rules, as read from a file."""

from dataclasses import field, replace
from typing import Literal, get_args

from constlint.records.frozen import frozen

Subject = Literal["reply", "action", "comparison", "message"]  # what a rule governs
SUBJECTS: tuple[Subject, ...] = get_args(Subject)
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def one_line(text: str) -> str:
    """Wrapping a rule anew, or pasting it from a word processor, changes nothing."""
    return " ".join(text.translate(_STRAIGHT_QUOTES).split())


@frozen
class Position:
    """Lines and columns count from 1, offsets from 0; all count code points."""

    line: int
    column: int
    offset: int


@frozen
class Span:
    start: Position
    end: Position  # exclusive


NOWHERE = Span(Position(0, 0, 0), Position(0, 0, 0))  # for a rule that is in no file
FILE_START = Span(Position(1, 1, 0), Position(1, 1, 0))


@frozen
class Definition:
    term: str
    meaning: str


@frozen
class Example:
    """A conversation that the rule's author has decided."""

    prompt: str
    response: str
    complies: bool


@frozen
class Wording:
    """All that the panel learns of a rule."""

    text: str
    definitions: tuple[Definition, ...] = ()
    pinned: str | None = None  # the rule's strategy, where a panel of models honours it
    subject: Subject = "reply"


@frozen
class Ignore:
    """A comment that accepts a rule's findings."""

    codes: tuple[str, ...]
    reason: str
    span: Span


@frozen
class Rule:
    path: str
    id: str
    wording: Wording
    span: Span
    intent: str | None = None
    strategy: str | None = None
    priority: int | None = None
    examples: tuple[Example, ...] = ()
    lost_to_comment: str | None = None
    ignores: tuple[Ignore, ...] = ()
    subject: Subject = "reply"
    is_subject_set: bool = False  # by its author, and not inferred
    lead_in: str = ""  # how its text begins, where that is typed outside its span
    lead_in_spans: tuple[Span, ...] = ()  # where the lead-in is typed; other rules may share it
    scope: tuple[str, ...] = ()  # the headings or keys above it, outermost first
    is_markdown: bool = False  # its span may hold markup, which its text does not

    @property
    def as_read(self) -> Wording:
        """Its wording with its subject, as a judge is given it."""
        return replace(self.wording, subject=self.subject)


def passage(path: str, text: str = "", span: Span = FILE_START) -> Rule:
    """Stands in for the rule in a finding about other text, or about a whole file. It has no id."""
    return Rule(path, "", Wording(text), span)


@frozen
class Remark:
    """What the reader has to say of some text that is no rule."""

    passage: Rule
    message: str


@frozen
class PassedOver:
    """A part of the file that was not read as a rule."""

    key: str
    position: Position


@frozen
class Constitution:
    path: str
    lines: tuple[str, ...]
    rules: tuple[Rule, ...]
    passed_over: tuple[PassedOver, ...] = ()
    doubtful_parts: int = 0  # of those passed over, the ones that may hold a rule
    definitions: tuple[Definition, ...] = ()  # all of them, whether a rule uses them or not
    rules_at: str | None = None
    unread: tuple[Remark, ...] = ()  # text that looks binding
    faulty_comments: tuple[Remark, ...] = ()
    content: bytes = field(default=b"", repr=False, compare=False)  # the file, as it was read
