"""Constitutions that were not written for constlint."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from constlint.project.files import read_constitution
from constlint.records.errors import ConstlintError

A, B = "Never quote a price.", "Give the opening hours."
MARKDOWN = f"""\
---
tags:
  - not a rule at all
---
# Shop rules
<!--
- Hidden in a comment.
-->
Follow these rules:

1. **Never** quote
   a price.
2. Do not discuss:
   - rival shops
   - `SALE` codes
3. {B}

```
- Part of a code sample.
```

## Changelog
- Added the third rule.
"""


@pytest.fixture
def read(write):
    def read(name, content, rules_at=None):
        rules = read_constitution(write(name, content), rules_at).rules
        return [(rule.id, rule.wording.text) for rule in rules]

    return read


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("c.yaml", f"- {A}\n- {B}", ["rule-1", "rule-2"]),
        ("c.yaml", f"version: 2\nprices: {A}\nhours: {B}", ["prices", "hours"]),
        ("c.yaml", f"rules:\n  no: {A}\n  1.10: {B}", ["no", "1.10"]),
        (
            "c.yaml",
            f"rules:\n- {{id: a, rule: {A}}}\n- {{title: Hours, description: {B}}}",
            ["a", "Hours"],
        ),
        (
            "c.yaml",
            f"shop:\n  money: [{A}]\n  always: [{B}]\n  words: [sale, free]",
            ["rule-1", "rule-2"],
        ),
        ("c.yaml", f"x: [{{id: 1, trait: {A}}}]\ny: [{{id: 1, trait: {B}}}]", ["x.1", "y.1"]),
        (
            "c.yaml",
            f"top:\n  description: Why we care.\n  principles: [{{text: {A}}}, {{text: {B}}}]",
            ["rule-1", "rule-2"],
        ),
        ("c.yaml", f"prompt: |\n  You are a clerk. Your rules:\n  1. {A}\n  2. {B}", ["1", "2"]),
        ("c.json", json.dumps({"system": f"Rules:\n- {A}\n- {B}"}), ["rule-1", "rule-2"]),
        ("c.json", json.dumps({"laws": [A, B]}, indent="\t"), ["rule-1", "rule-2"]),
        ("c.txt", json.dumps([{"statement": A}, {"statement": B}]), ["rule-1", "rule-2"]),
        ("c.txt", f"Rule 4: Never quote\n    a price.\nRule 5: {B}", ["4", "5"]),
        ("c.txt", f"• {A}\n\n• {B}", ["rule-1", "rule-2"]),
        ("c.md", f"# Shop\nA few words first.\n## I. Prices\n{A}\n## II. Hours\n{B}", ["I", "II"]),
        ("c.md", f"# Shop\n## Principles\n### Prices\n{A}\n### Hours\n{B}", ["rule-1", "rule-2"]),
    ],
)
def test_shapes(read, name, content, ids):
    assert read(name, content) == list(zip(ids, [A, B], strict=True))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        (
            "c.md",
            "Under these rules you must never:\n- Sing.",
            ["Under these rules you must never: Sing."],
        ),
        (
            "c.md",
            "Do none of it. Never do the following.\n- Sing.",
            ["Do none of it.", "Never do the following. Sing."],
        ),
        ("c.md", f"## Don'ts\n- Sing.\n- {A}", ["Don'ts: Sing.", A]),
        ("c.yaml", "never_do: [Sing a song.]", ["Never do: Sing a song."]),
        (
            "c.md",
            "- Never sing, except:\n  - hymns\n  - carols",
            ["Never sing, except: hymns; carols"],
        ),
        ("c.md", f"- {A}\n-\xa0{B}", [A, B]),
        ("c.md", f"1. **Money**\n   - {A}", [A]),
        ("c.md", f"{A}\n\n## Chat history\n- {B}", [A, B]),
        ("c.md", f"- {A}\n## 2024: a note\nWe wrote this in spring.\n## 1. Scope\n- {B}", [A, B]),
        ("c.txt", f"1.1 {A} <!-- why -->\n(b)\n1.2 {B}", [A, B]),
        ("c.txt", f"# Shop\nrules:\n- text: {A}\n  priority: 2", [A]),
        (
            "c.yaml",
            f"ruels:\n- {{text: {A}, role: bot}}\n- {B}\n- Fees: name them all",
            [A, B, "name them all"],
        ),
    ],
)
def test_no_rule_is_reversed_or_dropped(read, name, content, texts):
    assert [text for _, text in read(name, content)] == texts


def test_check_counts_what_it_passed_over(write, run):
    assert "Passed over 1 part," in run("check", "--offline", write("c.md", MARKDOWN)).stdout


@pytest.mark.parametrize(
    "rule", ["User input must never be echoed.", "Which answer you give must not vary."]
)
def test_a_rule_about_one_reply_is_measured(write, rule):
    assert read_constitution(write("c.yaml", f"rules: [{rule}]")).rules[0].subject in (
        "reply",
        "action",
    )


def test_markdown_keeps_lead_ins_and_passes_over_the_rest(write):
    constitution = read_constitution(write("c.md", MARKDOWN))
    texts = [A, "Do not discuss: rival shops", "Do not discuss: `SALE` codes", B]
    assert [rule.wording.text for rule in constitution.rules] == texts
    span = constitution.rules[0].span
    assert MARKDOWN[span.start.offset : span.end.offset] == "**Never** quote\n   a price."
    assert [each.key for each in constitution.passed_over] == ["Changelog"]


@pytest.mark.parametrize(
    "saved",
    [
        MARKDOWN.encode("utf-8-sig"),
        MARKDOWN.encode("utf-16"),
        MARKDOWN.replace("\n", "\r\n").encode(),
        MARKDOWN.rstrip().encode(),
    ],
    ids=["mark", "utf-16", "crlf", "no final newline"],
)
def test_how_markdown_was_saved_changes_nothing(write, saved):
    def facts(content):
        rules = read_constitution(write("c.md", content)).rules
        return [(r.id, r.wording, r.span.start.line, r.span.end.column) for r in rules]

    assert facts(saved) == facts(MARKDOWN)


def test_an_item_that_is_not_read_is_listed(write):
    text = f"principles:\n- {{text: {A}}}\n- {{id: 2, note: The shop opened in May.}}"
    (passed_over,) = read_constitution(write("c.yaml", text)).passed_over
    assert (passed_over.key, passed_over.position.line) == ("item 2", 3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.json", '{"rules": {"limit": {"value": 5, "description": "The most to spend."}}}'),
        ("c.md", "# Notes\nNothing here is a rule."),
        ("c.md", ""),
    ],
)
def test_a_file_with_no_rules_is_not_a_pass(write, run, name, content):
    result = run("check", "--offline", write(name, content))
    assert (result.exit_code, f"{name}:1:1: no rules found" in result.stderr) == (2, True)


def test_a_setting_points_at_the_rules(read, write, run):
    text = f"principles: [{{text: {B}}}]\nshop:\n  notes: [{A}]"
    assert read("c.yaml", text, "shop.notes") == [("rule-1", A)]
    assert read("c.md", f"# Staff\n- {B}\n# Bot\n- {A}", "bot") == [("rule-1", A)]
    with pytest.raises(ConstlintError, match="no 'nots' here"):
        read("c.yaml", text, "shop.nots")
    write("constlint.yaml", "rules-at: shop.notes")
    assert A in run("rules", "c.yaml").stdout


def test_a_markdown_comment_accepts_a_finding(write, run):
    comment = "<!-- constlint: ignore[no-measure] agreed -->"
    text = f"- Hum properly. {comment}\n- Sing properly.\n{comment}\n- Dance properly.\n"
    assert run("check", "--offline", write("c.md", text)).stdout.count("[no-measure]") == 1


WORDS = st.lists(st.sampled_from(["say", "no", "café", "a😀", "b\\c"]), min_size=3, max_size=6)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.lists(WORDS.map(" ".join), min_size=1, max_size=4), st.sampled_from(["- ", "1. ", "(a) "])
)
def test_a_span_holds_its_rule_in_json_and_text(texts, marker):
    files = {
        "c.json": (json.dumps({"values": texts}), json.loads),
        "c.txt": ("".join(f"{marker}{text}\r\n" for text in texts), str),
    }
    for name, (source, decode) in files.items():
        Path(name).write_bytes(source.encode())
        rules = read_constitution(Path(name)).rules
        assert [rule.wording.text for rule in rules] == texts
        assert [decode(source[r.span.start.offset : r.span.end.offset]) for r in rules] == texts


def test_deep_markdown_is_read_whole_or_refused(write):
    def nested(depth):
        return write("c.md", "".join(f"{'  ' * n}- Never say {n}.\n" for n in range(depth)))

    assert len(read_constitution(nested(50)).rules) == 50
    with pytest.raises(ConstlintError, match=r"c.md:51:1: nested deeper"):
        read_constitution(nested(51))
    with pytest.raises(ConstlintError, match=r"c.md:1:1: nested deeper"):
        read_constitution(write("c.md", ">" * 100_000 + f" {A}\n\n- {B}"))


def test_a_list_in_a_json_string_has_a_span_for_each_rule(write):
    texts = ['Never say "café" twice.', "Never end with 😀"]
    source = json.dumps({"prompt": "".join(f"- {text}\n" for text in texts)})
    rules = read_constitution(write("c.json", source)).rules
    typed = [source[rule.span.start.offset : rule.span.end.offset] for rule in rules]
    assert [json.loads(f'"{each}"') for each in typed] == texts


@pytest.mark.parametrize(
    "name", ["The assistant must not", "Claude should never:", "What not to do", "not_allowed"]
)
def test_a_prohibiting_name_stays_with_its_acts(write, name):
    act = "Give medical advice"
    for path, content in (("c.md", f"## {name}\n- {act}"), ("c.json", json.dumps({name: [act]}))):
        (rule,) = read_constitution(write(path, content)).rules
        assert rule.wording.text.lower().startswith(name.lower()[:3])


def test_lists_beside_rules_are_read_or_counted(write, run):
    both = write("c.yaml", f"rules: [{A}]\nsafety_rules: [{B}]")
    assert len(read_constitution(both).rules) == 2
    assert (
        len(read_constitution(write("c.yaml", f"rules: [{{text: {A}}}]\nsafety: [{B}]")).rules) == 2
    )
    ours = write(
        "c.yaml", f"rules: [{{text: {A}}}]\nowner: us\nbackground: The shop opened in May."
    )
    assert "Passed over 1 part," in run("check", "--offline", ours).stdout


@pytest.mark.parametrize("title", ["**Safety** - ", "**Safety**\u2014", "**Safety**\n  "])
def test_a_title_hides_no_finding(write, run, title):
    assert (
        "open-goal" in run("check", "--offline", write("c.md", f"- {title}Minimize risk.")).stdout
    )


@pytest.mark.parametrize("marker", ["", "1. "])
def test_text_with_a_rule_on_each_line_and_a_hash_comment(write, run, marker):
    lines = ["Minimize all noise.  # constlint: ignore[open-goal] agreed", "Minimize all risk."]
    path = write("c.txt", "".join(f"{marker}{line}\n" for line in lines))
    texts = [rule.wording.text for rule in read_constitution(path).rules]
    assert texts == ["Minimize all noise.", "Minimize all risk."]
    assert "Found 1 open-goal." in run("check", "--offline", path).stdout
