"""Turn the phrases that a check finds in a rule's text into findings that point into its file."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile

from constlint.checks.drafting.clauses import Clause, plain_text
from constlint.constitution.source import Source
from constlint.records.finding import Finding, Severity
from constlint.records.frozen import frozen
from constlint.records.patterns import lazy_pattern
from constlint.records.rule import Constitution, Rule, Span

_MOST_PHRASES = 30  # of a rule, since each takes a pass over it
_CONTEXT = 40  # letters on each side, which tell one occurrence from another
_LETTER = lazy_pattern(r"[^\W_]+")
_TYPED = lazy_pattern(
    r"""(?P<markup> <!--.{0,1000}?--> | \]\([^()\s]{0,2000}(?:\ "[^"]{0,200}")?\) | \\[\\ntr])
    | \\(?:x(?P<x>[\da-fA-F]{2}) | u(?P<u>[\da-fA-F]{4}) | U(?P<U>000[\da-fA-F]{5}))
    | (?P<entity>&\#?\w{1,8};) | (?P<plain>[a-zA-Z0-9]+) | [^\W_]""",
    re.VERBOSE | re.DOTALL,
)
# A link's text, or a bold opening that is no part of the sentence after it.
_TITLE = lazy_pattern(
    r"""\[[^\[\]]{1,300}\][(\[] | <a\ [^<>]{0,500}>[^<>]{1,300}</a>
    | \A[^\w*]{0,20}(?:\d{1,3}[.)]\ )?(?P<mark>\*\*|__|<b>|<strong>)(?:(?!(?P=mark))[^<]){1,200}+
      (?:(?<=:)|(?=(?:\*\*|__|</\w+>)(?:\s*[:\u2013\u2014]|\s+-\s|[.\s\\]+(?:n|[^\sa-z(<\#])
        (?<![\s.]n))))""",
    re.VERBOSE,
)


@frozen
class Phrase:
    """Some words that a check objects to, by their offsets in the rule's plain text."""

    start: int
    end: int
    severity: Severity = "note"
    remark: str = ""  # what the message says of it, if not the words themselves

    @classmethod
    def of(
        cls, clause: Clause, span: tuple[int, int], severity: Severity = "note", remark: str = ""
    ) -> "Phrase":
        return cls(clause.start + span[0], clause.start + span[1], severity, remark)


def findings(
    code: str, constitution: Constitution, find: Callable[[Rule], Iterable[Phrase]], message: str
) -> Iterator[Finding]:
    """At most one a rule, for its worst phrases, which fill the {} in the message.

    A phrase in a lead-in counts only for the first rule that has it.
    """
    file = _File(constitution)
    reported: set[object] = set()
    for rule in constitution.rules:
        phrases = list(islice(find(rule), _MOST_PHRASES))
        if not phrases:
            continue
        text, lead_in = plain_text(rule.wording.text), plain_text(rule.lead_in)
        kept: list[tuple[Phrase, Span | None]] = []
        for phrase in phrases:
            words, is_title = file.locate(rule, text, len(lead_in), phrase)
            identity = words or (rule.lead_in_spans, rule.scope, text[: phrase.end])
            if not is_title and not (phrase.start < len(lead_in) and identity in reported):
                kept.append((phrase, words))
                reported.add(identity)
        if worst := [pair for pair in kept if pair[0].severity != "note"] or kept:
            said = (phrase.remark or f'"{text[phrase.start : phrase.end]}"' for phrase, _ in worst)
            first, words = worst[0]
            filled = message.format(", ".join(dict.fromkeys(said)))
            yield Finding(code, first.severity, rule, filled, words=words)


def at_their_open_words(found: Iterable[Finding], constitution: Constitution) -> Iterator[Finding]:
    """Point each finding that has a gloss at the words that it glosses."""
    file = _File(constitution)
    for finding in found:
        rule, words = finding.rule, None
        if finding.gloss:
            text, phrase = plain_text(rule.wording.text), plain_text(finding.gloss.words)
            if place := re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text):
                lead_in = len(plain_text(rule.lead_in))
                words, _ = file.locate(rule, text, lead_in, Phrase(*place.span()))
        yield replace(finding, words=words) if words else finding


class _Typed:
    """Part of a file, reduced to its letters and digits, which wrapping and markup leave alone."""

    def __init__(self, source: Source, spans: Iterable[Span]) -> None:
        letters: list[str] = []
        self._starts: list[int] = []  # of each letter, as it is typed
        self._ends: list[int] = []
        self.in_titles: set[int] = set()
        for span in spans:
            start, end = span.start.offset, span.end.offset
            for title in _TITLE.finditer(source.text[start:end]):
                self.in_titles.update(range(start + title.start(), start + title.end()))
            for typed in _TYPED.finditer(source.text, start, end):
                first, last = typed.span()
                if typed.lastgroup == "plain":
                    letters.append(typed[0].lower())
                    self._starts += range(first, last)
                    self._ends += range(first + 1, last + 1)
                else:
                    letters.append(own := _letters(_unescaped(typed)))
                    self._starts += [first] * len(own)
                    self._ends += [last] * len(own)
        self.letters = "".join(letters)

    def find(self, before: str, phrase: str, after: str) -> tuple[int, int] | None:
        """The offsets of the phrase, given the text on each side of it."""
        before, phrase, after = _letters(before), _letters(phrase), _letters(after)
        if not phrase:
            return None

        def fit(start: int) -> int:
            end = start + len(phrase)
            left = self.letters[max(start - _CONTEXT, 0) : start][::-1], before[-_CONTEXT:][::-1]
            right = self.letters[end : end + _CONTEXT], after[:_CONTEXT]
            return _shared_start(*left) + _shared_start(*right)

        starts = [found.start() for found in re.finditer(re.escape(phrase), self.letters)]
        if not starts:
            return None
        earlier = before.count(phrase)
        is_same_count = len(starts) == earlier + 1 + after.count(phrase)
        start = starts[earlier] if is_same_count else max(starts, key=fit)
        return self._starts[start], self._ends[start + len(phrase) - 1]


class _File:
    def __init__(self, constitution: Constitution) -> None:
        self._constitution = constitution
        self._parts: dict[tuple[Span, ...], _Typed] = {}

    def locate(
        self, rule: Rule, text: str, lead_in_end: int, phrase: Phrase
    ) -> tuple[Span | None, bool]:
        """Where the phrase is typed, if anywhere, and whether it is marked up as a title there."""
        if phrase.start < lead_in_end:
            spans, start, end = rule.lead_in_spans, 0, lead_in_end
        else:
            spans, start, end = (rule.span,), lead_in_end, len(text)
        if spans not in self._parts:
            self._parts[spans] = _Typed(self._source, spans)
        typed, stop = self._parts[spans], min(phrase.end, end)
        place = typed.find(text[start : phrase.start], text[phrase.start : stop], text[stop:end])
        if place is None:
            return None, False
        return self._source.span(*place), place[0] in typed.in_titles

    @cached_property
    def _source(self) -> Source:
        return Source.decode(self._constitution.path, self._constitution.content)


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _letters(text: str) -> str:
    return "".join(_LETTER.findall(text.lower()))


def _unescaped(typed: re.Match[str]) -> str:
    if typed["markup"]:
        return ""
    if code_point := typed["x"] or typed["u"] or typed["U"]:
        return chr(int(code_point, 16))
    import html  # seldom needed, and slow to import

    return html.unescape(typed[0])
