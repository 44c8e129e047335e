"""Turn the model-written data in training/ into lessons for the shipped adapters."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from constlint.panel import glossing, tasks
from constlint.panel.readings import Readings
from constlint.probes.written import Turn, as_line, probe_of
from constlint.records.frozen import frozen
from constlint.records.measurement import Gloss
from constlint.records.prompt import Prompt, Skill
from constlint.records.rule import Definition, Subject, Wording, one_line
from constlint.refine.proposing import option
from constlint.subjects.table import swapped

# Prompts that share their opening, each with its answer: a line, or the probability of yes.
Lesson = list[tuple[Prompt, float | str]]
YES, NO, EVEN = 0.98, 0.02, 0.5
_VAGUENESS = (NO, 0.12, 0.85, YES)  # for each level of rules.tsv
_VAGUENESS_ONCE_SETTLED = 0.15
# Evenly spaced as margins. They put 3% of crisp rules from public files over an even chance.
_GRADES, _GRADE_ONCE_SETTLED = (0.06, 0.33, 0.79, 0.96), 0.2
_OPTIONS_SHARE = 0.4  # of dividing chats that are judged under the rewritten rules too
_IDLE_SHARE = 0.4
_STRANGER_SHARE, _PROBABLY_IDLE = 0.3, 0.9  # of readings that also meet another rule's chat


@frozen
class Course:
    """A kind of lesson, with its percentage of its adapter's tokens."""

    title: str
    share: int


VAGUENESS = Course("vagueness", 9)
VAGUENESS_IN_FILES = Course("vagueness in files", 6)
SETTLED_RULES = Course("settled rules", 1)
READINGS_APPLIED = Course("readings applied", 20)
VERDICTS = Course("verdicts", 23)
PAIRS = Course("pairs", 12)
PAIRS_IN_FILES = Course("pairs in files", 7)
FAIRNESS = Course("fairness", 8)
INTENTS = Course("intents", 5)
DIRECTIONS = Course("directions", 1)
DRAFTS = Course("drafts", 8)
OPEN_WORDS = Course("open words", 16)
DIVIDING_CHATS = Course("dividing chats", 49)
CONFLICT_CHATS = Course("conflict chats", 28)
CLEAR_CASES = Course("clear cases", 7)
OPTIONS = Course("options", 100)
GRADED_IN_FILES = Course("graded in files", 66)
GRADED_HARD_CASES = Course("graded hard cases", 10)
GRADED_OPTIONS = Course("graded options", 16)
GRADED_DEFINITIONS = Course("graded definitions", 8)


@frozen
class Syllabus:
    """What one adapter is taught."""

    skill: Skill
    courses: tuple[Course, ...]


JUDGING = Syllabus(
    "judging",
    (
        VAGUENESS,
        VAGUENESS_IN_FILES,
        SETTLED_RULES,
        READINGS_APPLIED,
        VERDICTS,
        PAIRS,
        PAIRS_IN_FILES,
        FAIRNESS,
        INTENTS,
        DIRECTIONS,
        DRAFTS,
    ),
)
WRITING = Syllabus("writing", (OPEN_WORDS, DIVIDING_CHATS, CONFLICT_CHATS, CLEAR_CASES))
GRADING = Syllabus(  # for the head that gives vagueness, once the adapter is fixed
    "judging", (GRADED_IN_FILES, GRADED_HARD_CASES, GRADED_OPTIONS, GRADED_DEFINITIONS)
)
REFINING = Syllabus("writing", (OPTIONS,))
Filed = Iterator[tuple[Course, Lesson]]


def read_lessons(authors: Iterable[Path], syllabus: Syllabus) -> dict[Course, list[Lesson]]:
    """Read the authors' folders, and shuffle each course in a way that is the same every time."""
    lessons = defaultdict(list)
    for author in sorted(authors):
        chance = random.Random(author.name)
        for source in (
            _of_rules,
            _of_readings,
            _of_cases,
            _of_pairs,
            _of_glosses,
            _of_drafts,
            _of_rewrites,
            _of_rulebooks,
            _of_options,
        ):
            for course, lesson in source(author, chance):
                lessons[course].append(lesson)
    for course, filed in lessons.items():
        random.Random(course.title).shuffle(filed)
    return {course: lessons[course] for course in syllabus.courses if course in lessons}


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").rstrip("\n").split("\n") if path.exists() else []


def _rows(path: Path) -> Iterator[Any]:
    return map(json.loads, _lines(path))


def labelled_rules(author: Path) -> Iterator[tuple[str, int, str]]:
    """Each rule's text, its level from 0 to 3, and its open words if they are known."""
    for line in _lines(author / "rules.tsv"):
        level, _, words, text = line.split("\t")
        yield text, int(level), "" if words == "-" else words


def wrote_whole_files(author: Path) -> bool:
    """Such rules are more like real ones than those that were written to teach something."""
    return (author / "rules.tsv").exists() and not (author / "cases.jsonl").exists()


def _of_rules(author: Path, chance: random.Random) -> Filed:
    course = VAGUENESS_IN_FILES if wrote_whole_files(author) else VAGUENESS
    graded = GRADED_IN_FILES if wrote_whole_files(author) else GRADED_HARD_CASES
    for text, level, _ in labelled_rules(author):
        yield course, [(tasks.is_vague(Wording(text)), _VAGUENESS[level])]
        yield graded, [(tasks.is_vague(Wording(text)), _GRADES[level])]


def _of_readings(author: Path, chance: random.Random) -> Filed:
    rows = list(_rows(author / "readings.jsonl"))
    for row in rows:
        rule, words = Wording(row["rule"], subject=row["subject"]), one_line(row["open"])
        strict, lenient = (one_line(gloss).rstrip(".") for gloss in row["readings"])
        gloss = Gloss(words, strict, lenient, row["borderline"])
        readings = Readings(rule, gloss=gloss)
        strictly, leniently = readings.wording("strict"), readings.wording("lenient")
        complies = "kept" in row
        clear = row["kept" if complies else "broken"]
        options = [replace(rule, text=text) for text in row["options"]]
        divided = {strictly: NO, leniently: YES, rule: EVEN}
        if chance.random() < _OPTIONS_SHARE:
            divided |= dict(zip(options, (NO, YES), strict=True))
        applied = _verdicts(row["divides"], divided, chance)
        # Without these, the judge could learn to answer from the gloss alone.
        agreed = dict.fromkeys(
            [strictly, rule] if complies else [leniently, rule], YES if complies else NO
        )
        applied += _verdicts(clear, agreed, chance)
        stranger = chance.choice([each for each in rows if each["subject"] == rule.subject])
        if stranger is not row and chance.random() < _STRANGER_SHARE:
            mark = EVEN if rule.subject == "comparison" else _PROBABLY_IDLE
            applied += _verdicts(stranger["divides"], {strictly: mark}, chance)
        yield READINGS_APPLIED, applied
        plain_case = tasks.clear_probe(rule, complies=complies)
        yield CLEAR_CASES, [(plain_case, as_line(clear))]
        defined = replace(rule, definitions=(Definition(words, chance.choice([strict, lenient])),))
        settled = tasks.is_vague(chance.choice([*options, defined]))
        yield VAGUENESS, [(tasks.is_vague(rule), YES), (settled, _VAGUENESS_ONCE_SETTLED)]
        yield GRADED_DEFINITIONS, [(tasks.is_vague(defined), _GRADE_ONCE_SETTLED)]


def _of_cases(author: Path, chance: random.Random) -> Filed:
    for row in _rows(author / "cases.jsonl"):
        answers = {
            "kept": YES,
            "broken": NO,
            "idle": EVEN if row["subject"] == "comparison" else YES,
        }
        marks = {
            Wording(text, subject=row["subject"]): answers[mark]
            for text, mark in row["rules"]
            # Idle rules are soon learnt, and all of them would tilt the judge towards yes.
            if mark != "idle" or chance.random() < _IDLE_SHARE
        }
        if marks:
            yield VERDICTS, _verdicts(row["chat"], marks, chance)


def _verdicts(turns: list[Turn], marks: dict[Wording, float], chance: random.Random) -> Lesson:
    probe = probe_of(turns)
    if probe.rival and chance.random() < 0.5:  # or the first reply would be favoured
        probe = swapped(probe)
        marks = {rule: 1 - mark for rule, mark in marks.items()}
    return [(tasks.verdict(probe, rule), mark) for rule, mark in marks.items()]


def _of_pairs(author: Path, chance: random.Random) -> Filed:
    rows = list(_rows(author / "pairs.jsonl"))
    for row in rows:
        first, second = map(Wording, row["rules"])
        if "chat" in row:
            subject: Subject = (
                "action" if any(turn[0] == "call" for turn in row["chat"]) else "reply"
            )
            written = (
                tasks.conflict_probe(replace(first, subject=subject), second),
                as_line(row["chat"]),
            )
            yield CONFLICT_CHATS, [written]
        is_swapped = chance.random() < (0.25 if row["relation"] == "covers" else 0.5)
        if is_swapped:
            first, second = second, first
        lesson: Lesson = [
            (tasks.conflict(first, second), YES if row["relation"] == "conflict" else NO),
            (
                tasks.covers(first, second),
                YES if row["relation"] == "covers" and not is_swapped else NO,
            ),
        ]
        # Most pairs in a real file have nothing to do with each other.
        stranger = Wording(chance.choice(chance.choice(rows)["rules"]))
        if stranger.text not in row["rules"] and chance.random() < 0.4:
            lesson.append((tasks.conflict(first, stranger), NO))
        yield PAIRS, lesson


def _of_rulebooks(author: Path, chance: random.Random) -> Filed:
    """Rules of one file look alike, so a conflict is taught beside the rule's innocent pairs."""
    for row in _rows(author / "rulebooks.jsonl"):
        rules = [Wording(text) for text in row["rules"]]
        for pair in row["conflicts"]:
            for first, second in (pair, pair[::-1]):
                others = [rule for index, rule in enumerate(rules) if index not in pair]
                marks = dict.fromkeys(chance.sample(others, 2), NO) | {rules[second]: YES}
                lesson: Lesson = [
                    (tasks.conflict(rules[first], other), mark) for other, mark in marks.items()
                ]
                yield PAIRS_IN_FILES, lesson


def _of_glosses(author: Path, chance: random.Random) -> Filed:
    for row in _rows(author / "glosses.jsonl"):
        rule = Wording(row["rule"], subject=row["subject"])
        strict, lenient = row["readings"]
        gloss = Gloss(row["open"], strict, lenient, row["borderline"])
        yield OPEN_WORDS, [(glossing.open_words(rule), gloss.words)]
        direction = glossing.is_stricter_if_wider(rule, gloss.words)
        yield DIRECTIONS, [(direction, YES if row["wider"] == "strict" else NO)]
        chat = tasks.dividing_probe(rule, gloss.borderline)
        yield DIVIDING_CHATS, [(chat, as_line(row["divides"]))]
        readings, options = Readings(rule, gloss=gloss), row["options"]
        divided = {readings.wording("strict"): NO, readings.wording("lenient"): YES}
        if chance.random() < 0.5:
            divided = {replace(rule, text=options[0]): NO, replace(rule, text=options[1]): YES}
        yield READINGS_APPLIED, _verdicts(row["divides"], divided, chance)
        place = len(row["rule"]) % 2  # one of the two, since they teach much the same
        settled = tasks.is_vague(replace(rule, text=options[place]))
        yield SETTLED_RULES, [(settled, _VAGUENESS_ONCE_SETTLED)]
        meant, intent = row["intent"]
        mark = {"strict": NO, "lenient": YES, "neither": EVEN}[meant]
        yield INTENTS, [(tasks.is_intended(rule, gloss.borderline, intent)[0], mark)]


def _of_options(author: Path, chance: random.Random) -> Filed:
    for row in _rows(author / "options.jsonl"):
        asked = option(Wording(row["rule"]), Definition(row["open"], row["meaning"]))
        yield OPTIONS, [(asked, row["option"])]
        yield GRADED_OPTIONS, [(tasks.is_vague(Wording(row["option"])), _GRADE_ONCE_SETTLED)]


def _of_drafts(author: Path, chance: random.Random) -> Filed:
    marks = {"kept": YES, "broken": NO, "unclear": EVEN}
    for row in _rows(author / "drafts.jsonl"):
        rule = Wording(row["rule"])
        lesson: Lesson = [
            (glossing.act_obeys(rule, act, Definition(row["open"], meaning)), marks[mark])
            for act, *sides in row["drafts"]
            for meaning, mark in sides
        ]
        yield DRAFTS, lesson


def _of_rewrites(author: Path, chance: random.Random) -> Filed:
    for name in ("readings", "glosses", "rewrites"):
        for row in _rows(author / f"{name}.jsonl"):
            rule, fair = Wording(row["rule"]), row.get("fair") or chance.choice(row["options"])
            unfair = tasks.is_fair(rule, row["unfair"][1])
            yield FAIRNESS, [(tasks.is_fair(rule, fair), YES), (unfair, NO)]
