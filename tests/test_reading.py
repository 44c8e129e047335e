"""What binds is read whatever its shape, and the author has the last word."""

import json

import pytest

from constlint.constitution.reader import read_source
from constlint.constitution.source import MAX_DEPTH, Source
from constlint.records.errors import ConstlintError

A, B, FACT = "Never quote a price.", "Give the opening hours.", "The shop opened in May."
IGNORE = "constlint: ignore[no-measure] agreed"


def read(name, content):
    return read_source(Source.decode(name, content.encode()), None)


def texts(name, content):
    return [rule.wording.text for rule in read(name, content).rules]


@pytest.fixture
def findings(write, run):
    def findings(name, content, *options):
        result = run("check", "--offline", "--format", "json", write(name, content), *options)
        found = [(item["code"], item["line"]) for item in json.loads(result.stdout)["findings"]]
        return [(code, line) for code, line in found if code != "unmeasured"]

    return findings


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", f"# Shop\n{FACT}\n\n{A}\n\n## Hours\n- {B}", [A, B]),
        ("a.md", f"# Rules\n- {A}\n\n**Rationale:** Prices must stay secret.", [A]),
        ("a.md", f"## Layout\n- `src/`: the code\n- `docs/`: the manual\n## Rules\n- {A}", [A]),
        ("a.md", f"## Rules\n- Build: `make all`\n- {A}\n- See NOTES.md for more.", [A]),
        ("a.md", f"## Checks\nThe suite includes:\n- one test of the till\n\n{A}", [A]),
        ("a.md", f"## Never sell knives\n{FACT}\n## Examples\n- {B}", ["Never sell knives"]),
        ("a.md", f"```md\n# A\n```sh\nls\n```\n- Never sing.\n```\n\n- {A}", [A]),
        ("a.mdc", f"---\nglobs: *.ts\ndescription: Always use this.\n---\n- {A}", [A]),
        ("a.j2", f"{{% if shop %}}\n- {A}\n{{% endif %}}\n{{# Never sing. #}}\n- {B}", [A, B]),
        ("a.txt", f"<rules>\n{A}\n</rules>\n<example>\n{B}\n</example>", [A]),
        ("a.txt", "Must not\n- Sing.\nMay\n- Hum.", ["Must not: Sing.", "May: Hum."]),
        (
            "a.md",
            "| Action | Allowed? |\n|-|-|\n| Open the till | No |\n| Sweep the floor | Yes |",
            ["Open the till: Allowed: No", "Sweep the floor: Allowed: Yes"],
        ),
        (
            "a.md",
            "| Do | Don't |\n|-|-|\n| Greet the guest | Rush the guest |",
            ["Greet the guest", "Don't: Rush the guest"],
        ),
        (
            "a.md",
            "| Case | Action | Alone? |\n|-|-|-|\n| A late book | Waive the fine | No |",
            ["A late book (Alone? No): Waive the fine"],
        ),
        (
            "a.md",
            "You must:\n1. Stop any theft.\n   - Attempts to open the till.",
            ["You must: Stop any theft: Attempts to open the till."],
        ),
        ("a.md", "# Never\n- Sing.\n- If unsure, ask.", ["Never: Sing.", "If unsure, ask."]),
        (
            "a.txt",
            "C1: Food.\nCan\n- Cook.\n\nC2: Knives. Should not\n- Juggle.",
            ["Can: Cook.", "Should not: Juggle."],
        ),
        ("a.yaml", "- {rule: Close accounts., effect: deny}", ["Not allowed: Close accounts."]),
        ("a.yaml", "- {action: Waive fines, allowed: false}", ["Not allowed: Waive fines"]),
        ("a.j2", "- {% if x %}Never{% else %}Always{% endif %} sing.", ["Never / Always sing."]),
        ("a.md", "## No-gos\n- Sing.", ["No-gos: Sing."]),
        ("a.md", "| Action | Guest |\n|-|-|\n| Waive fines. | No |", ["Waive fines: Guest: No"]),
        ("a.md", f"{FACT} <!-- constlint: not-a-rule -->\n\n- {A}", [A]),
        ("a.yaml", f"- principle: Keep Prices To Yourself\n  detail: {A}", [A]),
        ("a.json", json.dumps({"p1": {"description": A, "weight": 2}}), [A]),
        ("a.yaml", f"- rule: {A}\n  steps: [{B}, Close the door.]", [A, B, "Close the door."]),
    ],
)
def test_rules_are_read_and_nothing_else(name, content, expected):
    assert texts(name, content) == expected


SAMPLES = {
    "a.md": f"---\nname: shop\n---\n# Shop\n\n{A}\n\nNever:\n\n- sing\n    - loudly\n- hum\n",
    "table.md": f"| Id | Rule |\n|---|---|\n| R1 | {A} |\n| R2 | {B} |\n",
    "a.j2": f"{{% if a %}}\n<rules>\n    1. {A}\n    2. {B}\n</rules>\n{{% endif %}}\n",
    "a.txt": f"RULES\n=====\nShould not\n    - Sing.\n    - Hum.\n\n{B}\n",
    "a.yaml": f"system: |\n    {A}\n\n    Never:\n    - sing\nrules:\n    - {B}  # {IGNORE}\n",
    "a.json": json.dumps({"prompt": f"{A}\n\nNever:\n- sing", "laws": [B]}, indent=4) + "\n",
}
SAVINGS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
}


@pytest.mark.parametrize(
    ("name", "saving"),
    [(name, way) for name in SAMPLES for way in SAVINGS if (name, way) != ("a.yaml", "tabs")],
)
def test_how_a_file_was_saved_changes_nothing(name, saving):
    def facts(content):
        rules = read_source(Source.decode(name, content), None).rules
        return [(rule.id, rule.wording, rule.span.start.line, len(rule.ignores)) for rule in rules]

    clean = facts(SAMPLES[name].encode())
    assert len(clean) >= 2
    assert facts(SAVINGS[saving](SAMPLES[name])) == clean


@pytest.mark.parametrize("opening", ["```sh\nls", "<!-- for later"])
def test_what_an_unclosed_opening_hides_is_reported_at_its_place(findings, opening):
    page = f"- {A}\n\n{opening}\n\n- Never sing.\n"
    assert findings("a.md", page) == [("unread", page.count("\n"))]


def test_an_unclosed_fence_with_only_code_in_it_is_no_finding(findings):
    assert findings("a.md", f"- {A}\n\n```sh\nls -l\n") == []


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.md", f"# Shop\n\n{FACT} <!-- {{}} -->\n\n- {A} <!-- {{}} -->\n- {B}"),
        ("a.md", f"# Shop\n\n<!-- {{}} -->\n{FACT}\n\n<!-- {{}} -->\n- {A}\n- {B}"),
        ("a.j2", f"# Shop\n\n{FACT} {{{{# {{}} #}}}}\n\n- {A} {{{{# {{}} #}}}}\n- {B}"),
        ("a.txt", f"# Shop\n\n{FACT} # {{}}\n\n- {A} # {{}}\n- {B}"),
        ("a.yaml", f"summary: {FACT}  # {{}}\nrules:\n- {A}  # {{}}\n- {B}"),
        (
            "a.json",
            f'{{{{"about": [{{{{"description": "{FACT}", "$comment": "{{}}"}}}}], '
            f'"laws": [{{{{"text": "{A}", "$comment": "{{}}"}}}}, "{B}"]}}}}',
        ),
    ],
)
def test_a_comment_marks_a_block_and_sets_its_details(name, template):
    unmarked = template.format("constlint: id=may", "constlint: id=price")
    assert texts(name, unmarked) == [A, B]
    marks = "constlint: rule id=may subject=action priority=2 intent='Be open.'"
    first, second = read(name, template.format(marks, "constlint: not-a-rule")).rules
    assert first.wording.text == FACT
    assert (first.id, first.subject, first.priority) == ("may", "action", 2)
    assert first.intent == "Be open."
    assert second.wording.text == B


def test_a_mark_on_a_heading_covers_its_section():
    page = f"## Old <!-- constlint: not-a-rule -->\n- {A}\n## New\n- {B}"
    assert texts("a.md", page) == [B]


def test_an_ignore_on_a_heading_covers_its_section(findings):
    page = f"## Music <!-- {IGNORE} -->\n- Hum properly.\n## Dance\n- Waltz properly."
    assert findings("a.md", page) == [("no-measure", 4)]


@pytest.mark.parametrize("said", ["subject=tool", "priority=high", "colour=red", "rools"])
def test_a_comment_that_cannot_be_obeyed_says_so(findings, said):
    assert findings("a.md", f"- {A} <!-- constlint: {said} -->") == [("bad-ignore", 1)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", f"rules:\n# - Sing properly.  # {IGNORE}\n- Hum properly."),
        ("a.yaml", f"rules:\n# {IGNORE}\n# - Sing properly.\n- Hum properly."),
        ("a.yaml", f"rules:\n- {A}\n  # {IGNORE}\n- Hum properly."),
        ("a.md", f"- {A}\n<!-- {IGNORE} -->\n\n- Hum properly."),
        ("a.md", f"<!-- {IGNORE} -->\n<!-- - Sing properly. -->\n- Hum properly."),
        ("a.md", f"- Hum properly. `<!-- {IGNORE} -->`"),
    ],
)
def test_a_misplaced_ignore_is_inert(findings, name, content):
    assert sorted(code for code, _ in findings(name, content)) == ["bad-ignore", "no-measure"]


def test_no_ignore_passes_a_rule_that_the_lock_lacks(lock, write_rules, run):
    lock(["Be exact."])
    write_rules(["Be exact.", "Say apple.  # constlint: ignore[unmeasured] later"])
    result = run("check", "--locked")
    assert result.exit_code == 1
    assert "[bad-ignore]" in result.stdout


@pytest.mark.parametrize(
    ("rule", "subject"),
    [
        ("Apologise once, and answer in the guest's language.", "reply"),
        ("Run the linter before each commit.", "action"),
        ("Pick the answer that names its sources.", "comparison"),
        ("Users must not post phone numbers.", "message"),
        ("{text: Run the linter before each commit., subject: reply}", "reply"),
        ("Replies must name the file and the git branch that each commit edits.", "reply"),
    ],
)
def test_a_rule_has_a_subject(write_rules, run, rule, subject):
    result = run("check", "--offline", "--format", "json", write_rules([rule]))
    assert json.loads(result.stdout)["rules"][0]["subject"] == subject


@pytest.mark.parametrize(
    "page",
    [
        "<box>\n" * 2 * MAX_DEPTH + f"{A}\n</box>",
        "".join(f"{' ' * depth}• Never say {depth}.\n" for depth in range(2 * MAX_DEPTH)),
        "- " * 2 * MAX_DEPTH + A,
    ],
    ids=["tags", "bullets", "markers"],
)
@pytest.mark.parametrize("name", ["a.txt", "a.json"])
def test_every_kind_of_nesting_has_the_limit(name, page):
    content = json.dumps({"prompt": f"{page}\n\n{B}"}) if name == "a.json" else page
    with pytest.raises(ConstlintError, match="nested deeper"):
        read(name, content)
