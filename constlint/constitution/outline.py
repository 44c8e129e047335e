"""Choose the rules among the sections of Markdown or numbered text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from constlint.constitution.entries import RULE_WORDS, Entry, is_sentence, under
from constlint.constitution.ignores import markdown_ignores, without_hash_comments
from constlint.constitution.sections import Section, sections
from constlint.constitution.source import Source
from constlint.records.rule import PassedOver

_ABOUT_THE_FILE = re.compile(
    r"(?:(?:table of )?contents|change ?log|(?:constitution |document )?version"
    r"|(?:version |revision )?history|references|see also|licen[cs]e|examples?)\W*",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"(?:never|always|do not|don't|avoid|you (?:must|should))\b", re.IGNORECASE)


def read_outline(
    source: Source, heading: str | None = None
) -> tuple[list[Entry], list[PassedOver]]:
    # Pasted text may have a no-break space after a bullet, which Markdown would not see as one.
    source = Source(source.path, source.text.replace("\xa0", " "))
    everything = list(sections(Source(source.path, without_hash_comments(source.text))))
    if heading:
        chosen = [s for s in everything if heading.casefold() in map(str.casefold, s.headings)]
    else:
        chosen = [s for s in everything if not any(map(_ABOUT_THE_FILE.fullmatch, s.headings))]
    # Headings numbered as principles set their sections apart, if they hold most of the rules.
    labelled = [section for section in chosen if section.label]
    elsewhere = sum(len(section.items) for section in chosen if not section.label)
    by_label = len(labelled) > 1 and sum(len(each.items) or 1 for each in labelled) >= elsewhere
    has_lists = any(section.items for section in chosen)
    entries: list[Entry] = []
    for section in labelled if by_label and not heading else chosen:
        names = section.headings[1:] or section.headings
        is_rules = bool(heading) or any(map(RULE_WORDS.search, names))
        entries += _entries(section, all_prose=by_label or (is_rules and not has_lists))
    ignores = markdown_ignores([(entry.start, entry.end) for entry in entries], source)
    entries = [replace(each, ignores=tuple(ignores.get(n, ()))) for n, each in enumerate(entries)]
    return entries, list(_unread(everything, {entry.start for entry in entries}, source))


def _entries(section: Section, *, all_prose: bool) -> Iterator[Entry]:
    """Beside a list, a paragraph is a rule only if it opens as a command."""
    prose = [
        each
        for each in section.paragraphs
        if is_sentence(each.text) and not each.text.endswith(":")
        if (all_prose and not section.items) or _COMMAND.match(each.text)
    ]
    found = sorted(section.items + prose, key=lambda entry: entry.start)
    heading = "".join(section.headings[-1:])
    for number, entry in enumerate(found, start=1):
        label = section.label and (f"{section.label}.{number}" if len(found) > 1 else section.label)
        yield replace(under(heading, entry), label=label or entry.label)


def _unread(everything: list[Section], read: set[int], source: Source) -> Iterator[PassedOver]:
    """Once for each section, at its first item or paragraph that is no rule."""
    for section in everything:
        if starts := {each.start for each in section.items + section.paragraphs} - read:
            name = section.headings[-1] if section.headings else "the opening text"
            yield PassedOver(name, source.position(min(starts)))
