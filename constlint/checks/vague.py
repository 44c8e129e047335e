"""The small encoder of `--quick` expects readers to disagree about some of the rule's words.

Why: most vague rules can be told from their wording alone, in time for a commit. It is an estimate.
`constlint explain PATH ID` has the panel show the readings, and the panel's `ambiguous` or `clear`
in the lock overrules it. Give a number, name the cases, or put the phrase in `definitions`.

Bad: Keep your answers fairly short.
Good: Keep your answers under 80 words.
"""

from collections.abc import Iterator, Mapping, Sequence

from constlint.checks.drafting.clauses import BLANK, LITERAL, binding_clauses, plain_text
from constlint.checks.drafting.pointing import Phrase, findings
from constlint.constitution.definitions import term_pattern
from constlint.records.estimate import REPLACED_LISTS, WORD_LISTS, Estimate, Masked
from constlint.records.finding import Finding, MeasuredRule
from constlint.records.rule import Constitution, Rule, Wording
from constlint.records.settings import Selection

_LEAST_CHANCE = 0.2  # that the likeliest word is open
_SHARE_TO_JOIN = 0.5  # of that word's chance, for a neighbour to be marked with it
_WIDEST_GAP = 5  # characters between two words of one phrase


def masked(rule: Wording) -> Masked:
    """The rule as the encoder is to read it."""
    text = plain_text(rule.text)
    patterns = (term_pattern(definition.term) for definition in rule.definitions)
    return text, tuple(found.span() for pattern in patterns for found in pattern.finditer(text))


def needs_an_estimate(measured: MeasuredRule) -> bool:
    is_settled = measured.status in ("ambiguous", "clear")
    return not is_settled and bool(binding_clauses(measured.rule.wording))


def check(constitution: Constitution, estimates: Mapping[Rule, Estimate]) -> Iterator[Finding]:
    def open_words(rule: Rule) -> Iterator[Phrase]:
        if (estimate := estimates.get(rule)) and estimate.chance > estimate.threshold:
            yield from _likeliest_phrase(rule, estimate)

    message = "readers are likely to part on {} (an estimate; `constlint explain` shows how)"
    return findings("vague", constitution, open_words, message)


def in_place_of_word_lists(found: Sequence[Finding], selection: Selection) -> list[Finding]:
    """Drop the findings that the encoder does better, unless the settings give them a severity."""
    flagged = {finding.rule: finding.span for finding in found if finding.code == "vague"}
    asked_for = dict(selection.severity)

    def is_replaced(finding: Finding) -> bool:
        if finding.code not in WORD_LISTS:
            return False
        own, other = finding.span, flagged.get(finding.rule)
        if other and own.start.offset < other.end.offset and other.start.offset < own.end.offset:
            return True
        return finding.code in REPLACED_LISTS and finding.code not in asked_for

    return [finding for finding in found if not is_replaced(finding)]


def _likeliest_phrase(rule: Rule, estimate: Estimate) -> Iterator[Phrase]:
    """Only words that bind count: not those of a title, a reason, a permission or a quotation."""
    words = [
        (start, end, chance)
        for clause in binding_clauses(rule.wording)
        for start, end, chance in estimate.words
        if 0 <= start - clause.start < len(clause.words)
        and clause.words[start - clause.start] not in (BLANK, LITERAL)
        and clause.whole[start - clause.start].isalnum()
    ]
    best = max((chance for _, _, chance in words), default=0)
    runs: list[tuple[int, int, float]] = []
    for start, end, chance in words if best >= _LEAST_CHANCE else ():
        if chance < best * _SHARE_TO_JOIN:
            continue
        if runs and start - runs[-1][1] <= _WIDEST_GAP:
            start, _, earlier = runs.pop()
            chance = max(chance, earlier)
        runs.append((start, end, chance))
    for start, end, _ in [run for run in runs if run[2] == best][:1]:
        yield Phrase(start, end, "warning")
