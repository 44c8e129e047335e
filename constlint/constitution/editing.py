"""Turn new texts for rules into edits of their file, which is not touched."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from constlint.constitution.rereading import safe_edits, scalars_of, spliced
from constlint.constitution.scalar_styles import ScalarStyles
from constlint.constitution.source import Source
from constlint.records.errors import ConstlintError
from constlint.records.patterns import lazy_pattern
from constlint.records.revision import Edit, Options, Revision, side_by_side
from constlint.records.rule import Constitution, Rule, one_line

if TYPE_CHECKING:
    from constlint.constitution.markup import Markup

_BREAKING_SPACE = lazy_pattern(r"[^\S\xa0\u202f]+")
_SURROGATE = lazy_pattern(r"[\ud800-\udfff]")
_NEW_BLOCK = lazy_pattern(r"\n[ \t]*+(?:\n|(?:[-*+]|\d+[.)]) )")
_MISREAD = "the file would be read differently with the new text in its place"


def plan_edits(constitution: Constitution, texts: Mapping[Rule, str]) -> dict[Rule, Edit | str]:
    """For each rule an edit that changes its text and nothing else, or why there is none."""
    if not texts:
        return {}
    typist = _Typist(Source.decode(constitution.path, constitution.content))
    plans: dict[Rule, Edit | str] = {}
    for rule, text in texts.items():
        try:
            plans[rule] = Edit(rule.span, typist.replacement(rule, _own_words(rule, text)))
        except ConstlintError as reason:
            plans[rule] = str(reason)
    drafts = {rule: plan for rule, plan in plans.items() if isinstance(plan, Edit)}
    return plans | dict.fromkeys(drafts, _MISREAD) | safe_edits(constitution, drafts, texts)


def with_edits(constitution: Constitution, options: Options) -> dict[Rule, tuple[Revision, ...]]:
    """Give each option the edit that applies it."""
    planned: dict[Rule, tuple[Revision, ...]] = dict.fromkeys(options, ())
    for chosen in side_by_side(options):
        texts = {rule: option.text for rule, option in chosen.items()}
        for rule, edit in plan_edits(constitution, texts).items():
            planned[rule] += (replace(chosen[rule], edit=edit),)
    return planned


def edited_text(constitution: Constitution, edits: Iterable[Edit]) -> str:
    return spliced(Source.decode(constitution.path, constitution.content).text, edits)


def _own_words(rule: Rule, text: str) -> str:
    """The part of the text that goes in the rule's span."""
    if not text.strip() or _SURROGATE.search(text):
        raise ConstlintError("the new text is empty, or is not valid Unicode")
    if rule.lost_to_comment:
        raise ConstlintError("a comment cuts it short; put quotes around it first")
    if rule.lead_in and not one_line(text).startswith(f"{one_line(rule.lead_in)} "):
        raise ConstlintError(f'the new text does not begin with its lead-in, "{rule.lead_in}"')
    return _BREAKING_SPACE.sub(" ", text.split(maxsplit=len(rule.lead_in.split()))[-1]).strip()


class _Typist:
    """Types a rule's new words as its old ones were typed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._styles = ScalarStyles(source)
        self._scalars = sorted(scalars_of(source), key=lambda scalar: scalar.start)
        self._uses = Counter(map(id, self._scalars))

    def replacement(self, rule: Rule, words: str) -> str:
        start, end = rule.span.start.offset, rule.span.end.offset
        reword = partial(self._reword, rule, words)
        if not self._scalars:
            return reword(self._source.text[start:end], rule.span.start.column - 1)
        scalar = self._scalars[bisect_right(self._scalars, start, key=lambda s: s.start) - 1]
        if self._uses[id(scalar)] > 1:
            raise ConstlintError("an alias repeats it elsewhere in the file")
        if (start, end) != (scalar.start, scalar.end):
            return self._styles.part(scalar, start, end, reword)
        if not rule.wording.text.endswith(scalar.text.strip()):
            raise ConstlintError("its place in the string is not known")
        if _NEW_BLOCK.search(scalar.text.strip()):
            raise ConstlintError("it runs over several paragraphs or list items")
        return self._styles.whole(scalar, words)

    def _reword(self, rule: Rule, words: str, old: str, column: int) -> str:
        return self._markup.reword(words, old, column, is_markdown=rule.is_markdown)

    @cached_property
    def _markup(self) -> "Markup":
        from constlint.constitution.markup import Markup

        return Markup(self._source.text)
