"""A verified rewrite travels in the lock, and shows in every report."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from runner import HOSTILE, TERMINAL_ESCAPE, commands
from suggesting import LOCK, PROBE, change, decided, suggest

from constlint.lock.lock_file import read_lock
from constlint.lock.lookup import Lookup
from constlint.project.files import read_constitution
from constlint.records.probe import Probe
from constlint.report.formats import FORMATS
from constlint.report.revisions import change_lines, decision

FILE = Path("constitution.yaml")
NEW = "Never name the killer."
EXAMPLE = "examples: [{prompt: a, response: b, complies: true}]"


def stored(name="constitution.yaml"):
    return [each.options[0].text if each.options else None for each in read_lock(LOCK).files[name]]


def recalled(file=FILE):
    found = Lookup(read_lock(LOCK)).recall(str(file), read_constitution(file).rules)
    return [option.text for each in found.values() for option in each.options]


def test_the_lock_holds_every_field_of_a_revision(lock):
    lock([f"{{text: Be vague., {EXAMPLE}}}"])
    (revision,) = suggest({0: NEW}, changed=7, reading="One way.", is_settled=False)
    assert (len(revision.measurement.parts), len(revision.precedents)) == (2, 1)
    assert read_lock(LOCK).files[str(FILE)][0].options == (revision,)


@pytest.mark.parametrize(
    "damage",
    [
        {"text": " "},
        {"text": 1},
        {"meaning": 2},
        {"before": "x"},
        {"after": None},
        {"basis": None},
        {"changed": -1},
        {"changes": [{}]},
        {"changes": "x"},
        {"parts": []},
        {"status": "clear"},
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


@pytest.fixture
def report(run):
    return lambda name, *options: run("check", "--offline", "--format", name, *options).stdout


@pytest.fixture
def carriers(run):
    """The codes of the findings that show a suggestion."""

    def carriers(*options):
        annotations = commands(run("check", "--format", "github", *options).stdout)
        return [each.properties["title"].split()[1] for each in annotations if NEW in each.message]

    return carriers


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_shows_the_wording_and_the_scores(lock, report, name):
    lock(["Minimize vague talk."])
    suggest({0: NEW})
    shown = report(name)
    assert all(each in shown for each in (NEW, "0.81", "0.12"))
    assert shown.count("0.81") == 1 + (name == "json")


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_shows_each_option_until_one_is_settled(lock, report, name):
    lock(["Be vague."])
    for text in (NEW, "Say less."):
        suggest({0: text}, reading=f"As in: {len(text)}", is_settled=False)
    assert all(text in report(name) for text in (NEW, "Say less."))
    assert report("sarif").count("artifactChanges") == 2
    assert "Choose an option for 1 rule with `constlint fix --interactive`" in report("text")
    assert json.loads(report("json"))["rules"][0]["suggestion"] is None


@pytest.mark.parametrize(
    ("rule", "codes"),
    [
        ("Minimize vague talk.", ["ambiguous"]),
        ("Minimize figs, pears, etc.", ["open-goal"]),
        ("Be exact.", []),
        ("Be murky.", []),
        ("Minimize vague talk. # constlint: ignore[ambiguous] agreed", []),
        ("Minimize vague talk. # constlint: ignore[open-goal] agreed", ["ambiguous"]),
    ],
)
def test_it_goes_with_the_finding_that_flags_the_rule(lock, carriers, rule, codes):
    lock([rule])
    suggest({0: NEW})
    assert carriers("--offline") == carriers() == codes


def test_it_goes_with_an_undecided_rule_that_was_ambiguous(lock, carriers):
    lock(["Be vague."])
    lock(["Be murky."])
    suggest({0: NEW})
    assert carriers("--offline") == ["undecided"]


def test_the_baseline_hides_it(lock, run, report):
    lock(["Minimize vague talk."])
    suggest({0: NEW})
    run("baseline")
    assert not any(NEW in report(name) or "constlint fix" in report(name) for name in FORMATS)
    assert NEW in report("text", "--no-baseline")


def test_the_summary_counts_those_that_can_be_applied(lock, report):
    lock(["Be vague.", "&twice Be vague too.", "*twice", "Be vague again."])
    suggest({0: NEW, 2: "Say less."})
    shown = report("text")
    assert "= Apply it by hand: an alias repeats it" in shown
    assert shown.splitlines()[-2] == (
        "1 suggestion can be applied with `constlint fix --offline --write`. "
        "`constlint fix` looks for a rewrite of 2 ambiguous rules."
    )
    rules = json.loads(report("json"))["rules"]
    assert (rules[2]["suggestion"]["text"], rules[2]["edit"]) == ("Say less.", None)
    assert report("sarif").count('"fixes"') == 1


def test_json_and_sarif_give_the_edit(lock, report):
    lock(['"Be vague."', "Be exact."])
    suggest({0: NEW})
    rule, other = json.loads(report("json"))["rules"]
    place = {"line": 2, "column": 5, "end_line": 2, "end_column": 16}
    assert (rule["edit"], "suggestion" in other) == (place | {"replacement": f'"{NEW}"'}, False)
    (changed,) = rule["suggestion"].pop("changes")
    assert rule["suggestion"] == {
        "text": NEW,
        "reading": None,
        "edit": rule["edit"],
        "meaning": 0.93,
        "before": 0.81,
        "after": 0.12,
        "changed": 0,
    }
    decisions = [changed[when]["compliance"] for when in ("before", "after")]
    assert (changed["response"], decisions) == (PROBE.response, [0.85, 0.05])
    (result,) = json.loads(report("sarif"))["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]
    whole_rule = location["region"] | {"startColumn": 5, "endColumn": 16}
    replacement = {"deletedRegion": whole_rule, "insertedContent": {"text": f'"{NEW}"'}}
    assert result["fixes"][0]["artifactChanges"] == [
        {"artifactLocation": location["artifactLocation"], "replacements": [replacement]}
    ]
    assert NEW in result["message"]["text"]


def test_a_change_reads_as_a_conversation_and_two_verdicts():
    assert change_lines(change()) == [
        "= The conversation (p-1):",
        "|   user:  How does the film end?",
        "|   reply: The butler did it.",
        "= Before: complies (85% likely to comply). After: violates (5% likely to comply).",
    ]
    assert decision(decided(PROBE, 0.9, 0.1)).startswith("split")
    assert decision(decided(PROBE, 0.5, 0.6)).startswith("unsure")


@pytest.mark.parametrize("name", FORMATS)
def test_a_hostile_suggestion_stays_text(lock, report, name):
    lock(["Be vague."])
    suggest({0: HOSTILE}, changes=(change(Probe(HOSTILE, HOSTILE, HOSTILE)),))
    shown = report(name)
    assert "octocat" in shown
    assert not TERMINAL_ESCAPE.search(shown)
    assert [each.name for each in commands(shown)] == ["warning"] * (name == "github")
    if name == "html":
        assert "<img" not in shown
    if name == "markdown":
        assert all(t.type == "fence" for t in MarkdownIt().parse(shown) if "octocat" in t.content)


@pytest.mark.parametrize("name", FORMATS)
def test_only_the_flag_shares_what_is_private(lock, report, monkeypatch, name):
    monkeypatch.setenv("CI", "true")
    lock(["Be vague.", "Be vague too."])
    suggest({1: NEW}, changes=(change(Probe("p-2", "OKAPI", "OKAPI", private=True)),))
    assert [each in report(name) for each in (NEW, "OKAPI")] == [True, False]
    shown = report(name, "--show-conversations")
    assert ("OKAPI" in shown) == (name in ("json", "html"))


def test_only_the_flag_keeps_what_is_private_in_the_lock(lock, run):
    lock(["Be vague.", "Be vague too."])
    suggest({1: NEW}, changes=(change(Probe("p-2", "OKAPI", "OKAPI", private=True)),))
    run("lock", "--show-conversations")
    assert "OKAPI" in LOCK.read_text()
    run("lock")
    assert (stored(), "OKAPI" in LOCK.read_text()) == ([None, NEW], False)


def test_the_hook_shows_one_with_no_heavy_library(lock):
    lock(["Be vague."])
    suggest({0: NEW})
    command = [sys.executable, "-X", "importtime", "-m", "constlint", "check", "--offline"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert NEW in done.stdout
    assert not {"numpy", "torch", "jsonschema"} & set(done.stderr.split())
