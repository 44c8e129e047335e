"""A verified rewrite travels in the lock, and shows in every report."""

import json
from pathlib import Path

import pytest
from suggesting import LOCK, suggest

from constlint.constitution.reader import read_constitution
from constlint.lock.lock_file import read_lock
from constlint.lock.lookup import Lookup

FILE = Path("constitution.yaml")
NEW = "Never say how a film ends."
EXAMPLE = "examples: [{prompt: a, response: b, complies: true}]"


def stored(name="constitution.yaml"):
    return [each.suggestion and each.suggestion.text for each in read_lock(LOCK).files[name]]


def recalled(file=FILE):
    found = Lookup(read_lock(LOCK)).recall(str(file), read_constitution(file).rules)
    return [each.suggestion.text for each in found.values() if each.suggestion]


def test_the_lock_holds_every_field_of_a_revision(lock):
    lock([f"{{text: Be vague., {EXAMPLE}}}"])
    (revision,) = suggest({0: NEW}, private=True)
    assert (len(revision.measurement.parts), len(revision.precedents)) == (2, 1)
    assert read_lock(LOCK).files[str(FILE)][0].suggestion == revision


@pytest.mark.parametrize(
    "damage",
    [
        {"text": " "},
        {"text": 1},
        {"meaning": 2},
        {"before": "x"},
        {"after": None},
        {"basis": None},
        {"private": "no"},
        {"changes": [{}]},
        {"changes": "x"},
        {"parts": []},
        {"examples": [1]},
    ],
    ids=str,
)
def test_a_damaged_suggestion_is_an_error(lock, run, damage):
    lock(["Be vague."])
    suggest({0: NEW})
    document = json.loads(LOCK.read_text())
    document["files"][str(FILE)][0]["suggestion"] |= damage
    LOCK.write_text(json.dumps(document))
    result = run("check", "--offline")
    assert (result.exit_code, "the file is damaged" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("{id: renamed, text: Be   vague.}", [NEW]),
        ("Be vague now.", []),
        ("{text: Be vague., intent: Keep secrets.}", []),
        ("{text: Be vague., priority: 2}", []),
        (f"{{text: Be vague., {EXAMPLE}}}", []),
    ],
)
def test_it_holds_only_for_what_it_was_verified_against(lock, write_rules, rule, kept):
    lock(["Be vague.", "Be exact."])
    suggest({0: NEW})
    write_rules(["Be exact.", rule])
    assert recalled() == kept


def test_twins_each_keep_their_own(lock):
    lock(["{text: Be vague., intent: One.}", "{text: Be vague., intent: Two.}"])
    suggest({0: NEW, 1: "Say less."})
    assert recalled() == [NEW, "Say less."]


def test_it_follows_a_renamed_file_but_not_a_rule_that_has_other_neighbours(lock, run, write_rules):
    lock(["Be vague.", "Be exact."])
    run("lock", write_rules(["Be brief."], "locked.yaml"))
    suggest({0: NEW})
    assert recalled(FILE.rename("renamed.yaml")) == [NEW]
    for name in ("locked.yaml", "new.yaml"):
        assert recalled(write_rules(["Be vague.", "Be brief."], name)) == []


def test_lock_keeps_those_of_unchanged_rules_and_remeasure_drops_them(lock):
    lock(["Be vague.", "Be vague too."])
    suggest({0: NEW, 1: "Say less."})
    before = LOCK.read_bytes()
    lock(["Be vague.", "Be vague too."])
    assert LOCK.read_bytes() == before
    lock(["Be vague.", "Be vague again."])
    assert stored() == [NEW, None]
    lock(["Be vague.", "Be vague again."], "--remeasure")
    assert stored() == [None, None]
