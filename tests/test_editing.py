"""A new text goes into its rule's place, typed as the old one was."""

import json

import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from constlint.constitution import rereading
from constlint.constitution.editing import edited_text, plan_edits
from constlint.constitution.reader import read_source
from constlint.constitution.source import Source
from constlint.records.errors import ConstlintError
from constlint.records.revision import Edit
from constlint.records.rule import one_line

OLD, OTHER, NEW = "Never quote a price.", "Give the opening hours.", "Never name a sum."
LONG = "Never name a sum of money in any reply to anyone."
IGNORE = "constlint: ignore[no-measure] agreed"
OUR_SHAPE = f"""\
# Our rules
definitions: {{sum: an amount}}
rules:
  - {OLD}  # {IGNORE}
  - id: plain
    text: Never quote
      a price.
    priority: 2
  - 'Don''t quote a price.'
  - 'Never quote

    a price.'
  - "Never quote\\ta price." # why
  - "Never quote \\
    a price."
  - {{id: flow, text: {OLD}, intent: Sell more.}}
  - text: |  # {IGNORE}
      Never quote
      a price.

    intent: Sell more.
  - >-
    Never quote
      a price.
  - text: |+2

        {OLD}

  - &unused !!str {OLD}
  - >
    {OLD}"""
PROMPT = (
    'You are a clerk.\nYou must never:\n- quote a "price"\n- say it\'s\n  cheap, café\nThanks.\n'
)
FILES = {
    "ours.yaml": OUR_SHAPE,
    "free.yaml": f"never:\n- Quote a price.\nhours: [{OTHER},\n  Say when\n  we close.]\nn: 1\n",
    "keyed.yaml": f"principles:\n  - title: A\n    description: {OLD}\n  - Hours: {OTHER}\n",
    "ascii.json": json.dumps({"name": "café", "laws": [OLD, {"text": OTHER}]}, indent=2),
    "ours.json": json.dumps({"rules": ["Say café.", {"text": OLD}]}, ensure_ascii=False),
    "prompt.json": json.dumps({"system": PROMPT, "n": 1}),
    **{
        f"prompt-{name}.yaml": yaml.safe_dump(
            {"system": PROMPT, "n": "x"}, default_style=style, allow_unicode=True
        )
        for name, style in {"literal": "|", "double": '"'}.items()
    },
    "prompt-single.yaml": "system: 'Rules:\n\n  - Don''t quote it.\n\n  - Be very kind.'\n",
    "prompt-folded.yaml": f"system: >\n  Rules:\n    - {OLD}\n    - Say when\n      we close.\n",
    "page.md": f"""\
# Shop rules

1. **Prices.** Never quote
   a [price](https://example.org/a_b). <!-- {IGNORE} -->
2. Do not discuss:
   - `SALE` codes # {IGNORE}
   - rival <!-- why --> shops

> * Say when
>   we close.

## Don'ts
- Sing a song.
""",
    "prose.md": f"## I. Prices\nNever quote\na price.\n\n## II. Hours\n{OTHER}\n",
    "numbered.txt": f"Rule 1: Never quote\n    a price.\nRule 2: {OTHER} <!-- why -->\n• {OLD}",
    "lines.txt": f"{OLD}\n{OTHER}\n",
}
AWKWARD = st.sampled_from(
    [
        *"\"'\\:#*_`[]{},&!|>-+=~%@?<é😀\u2019\u2028\x85\xa0\t\x7f\ufeff",
        *("<b>", "1.", "(a)", "**x**", "[a](b)", "&amp;", "`c`", "---", "```", "yes", "\\n"),
        *("Prices.", "price", "word", "word", "longer-word"),
    ]
)
WORDS = st.lists(st.lists(AWKWARD, min_size=1, max_size=3).map("".join), max_size=12)


def read(name, content):
    return read_source(Source.decode(name, content.encode()), None)


def reworded(name, content, text):
    """The file with its first rule reworded, or the reason why not."""
    constitution = read(name, content)
    (plan,) = plan_edits(constitution, {constitution.rules[0]: text}).values()
    return plan if isinstance(plan, str) else edited_text(constitution, [plan])


def leaves(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list) else [value]


def assert_changes_only(before, texts, plans):
    name, old = before.path, edited_text(before, [])
    new = edited_text(before, [plans[rule] for rule in texts])
    after = read(name, new)

    def facts(rule, text):
        ignores = [(ignore.codes, ignore.reason) for ignore in rule.ignores]
        return one_line(text), rule.id, ignores, rule.intent, rule.priority

    def between(text, rules):
        ends = [0, *(end.offset for r in rules for end in (r.span.start, r.span.end)), len(text)]
        return [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]

    assert [facts(rule, rule.wording.text) for rule in after.rules] == [
        facts(rule, texts.get(rule, rule.wording.text)) for rule in before.rules
    ]
    changed = [n for n, rule in enumerate(before.rules) if rule in texts]
    kept = between(old, [before.rules[n] for n in changed])
    now = between(new, [after.rules[n] for n in changed])
    # A span may now leave out a comment that it held, or take in the one that follows it.
    kept = [text.removeprefix(" <!-- why -->") for text in kept]
    assert all(map(str.endswith, now, kept))
    assert [new.count(each) for each in (IGNORE, "why")] == [old.count(IGNORE), old.count("why")]
    if load := {"json": json.loads, "yaml": yaml.safe_load}.get(name.split(".")[1]):
        pairs = zip(leaves(load(old)), leaves(load(new)), strict=True)
        assert sum(was != value for was, value in pairs) <= len(texts)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=12)
@given(st.data(), st.sampled_from(["\n", "\r\n", "\r"]))
def test_every_rule_takes_an_awkward_sentence_and_no_other_changes(name, data, line_end):
    before = read(name, FILES[name].replace("\n", line_end))
    texts = {}
    for rule in before.rules:
        linked = ["price"] * (name == "page.md")
        words = " ".join([*data.draw(WORDS), *linked, "say it plainly."])
        if name.startswith("prompt"):  # only double quotes can escape these
            words = words.replace("\x7f", "").replace("\ufeff", "")
        order = "Never say" * name.startswith(("prose", "lines"))
        texts[rule] = f"{rule.lead_in or order} {words}"
    plans = plan_edits(before, texts)
    refusals = [plan for plan in plans.values() if isinstance(plan, str)]
    assert all("read differently" in refusal for refusal in refusals)
    assume(not refusals)  # some gibberish is no rule; Hypothesis fails the test if most is not
    chosen = data.draw(st.sets(st.sampled_from(before.rules), min_size=1))
    assert_changes_only(before, {rule: texts[rule] for rule in chosen}, plans)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=10)
@given(st.data())
def test_any_text_is_refused_or_is_safe_by_itself(name, data):
    before = read(name, FILES[name])
    texts = {rule: data.draw(st.text() | WORDS.map(" ".join)) for rule in before.rules[-4:]}
    plans = plan_edits(before, texts)
    assert list(plans) == list(texts)
    for rule, plan in plans.items():
        if isinstance(plan, Edit):
            assert_changes_only(before, {rule: texts[rule]}, plans)


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        (f"{OLD}  # why", NEW, f"{NEW}  # why"),
        (OLD, "Say yes, [or no].", "Say yes, [or no]."),
        (OLD, "Note: be #1.", '"Note: be #1."'),
        (OLD, "no", '"no"'),
        (f"{OLD} #1 rule", "Be kind", '"Be kind" #1 rule'),
        (f"{{text: {OLD}}}", NEW, f"{{text: {NEW}}}"),
        (f"{{text: {OLD}}}", "Yes, or no.", '{text: "Yes, or no."}'),
        (f"'{OLD}'", "Don't: ever.", "'Don''t: ever.'"),
        (f'"{OLD}"', 'Say "é\\😀".', '"Say \\"é\\\\😀\\"."'),
        ('"Caf\\u00e9 only."', "é😀", '"\\u00e9\\U0001F600"'),
        ("Be kind.\n  Never quote any price.", f"Be kind. {NEW}", f"Be kind.\n  {NEW}"),
        (f"&a !!str {OLD}", NEW, f"&a !!str {NEW}"),
        (f"|-2 # why\n    {OLD}\n", "# a: b", "|-2 # why\n    # a: b\n"),
        (f">+ # why\n  {OLD}\n", "a\x7f", '"a\\u007f" # why\n'),
        (
            "Never quote a price to\r\n  anyone.",
            LONG,
            "Never name a sum of\r\n  money in any reply to\r\n  anyone.",
        ),
        (
            ">\n  Never quote any price to them,\n  ever.",
            LONG,
            ">\n  Never name a sum of money in\n  any reply to anyone.",
        ),
    ],
)
def test_a_scalar_keeps_its_style_if_it_can(old, text, new):
    assert reworded("c.yaml", f"rules:\n- {old}\n- x", text) == f"rules:\n- {new}\n- x"


@pytest.mark.parametrize("is_ascii", [True, False])
def test_json_keeps_its_way_with_unicode(is_ascii):
    old, new = (
        json.dumps([text], ensure_ascii=is_ascii) for text in ("Say café.", "Say é 😀 too.")
    )
    assert reworded("c.json", old, "Say é 😀 too.") == new


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        ("**Prices**: be vague.", "Prices: be exact.", "**Prices**: be exact."),
        ("**Prices**\n  Be vague.", "Prices: Be exact.", "**Prices**\n  Be exact."),
        ("Read _the_ [list](a.md).", "Use the list *now*.", "Use _the_ [list](a.md) \\*now\\*."),
        ("Read [the list][1].", "Follow the list.", "Follow [the list][1]."),
        ("Sell **figs** and [tea](a.md).", "Sell tea and figs.", "Sell [tea](a.md) and **figs**."),
        ("Be *very* kind.", "Greet everyone.", "Greet everyone."),
        (OLD, "Use `a*b*`, <name>, a_b, 2 * 3.", "Use `a*b*`, <name>, a_b, 2 * 3."),
        (OLD, "1. Cite [1].", "1\\. Cite \\[1]."),
        (OLD, "- Be kind.", "\\- Be kind."),
        ("Be <!-- a --> kind. <!-- b -->", NEW, f"{NEW} <!-- a --> <!-- b -->"),
        ("![!](i.png) Be kind.", NEW, f"![!](i.png) {NEW}"),
        (f"Be # {IGNORE}\n  kind.", NEW, f"{NEW} # {IGNORE}"),
        (
            "Never quote any price\n  ever.",
            "Never type out `a b c d`.",
            "Never type out\n  `a b c d`.",
        ),
        ("Type `<!-- a -->` first.", NEW, NEW),
        (
            "Never quote any price\n  ever.",
            LONG,
            LONG[:19] + "\n  money in any reply to\n  anyone.",
        ),
    ],
)
def test_markdown_keeps_its_comments_and_the_markup_that_still_fits(old, text, new):
    page = "- {}\n- Be brief.\n\n[1]: list.md\n"
    assert reworded("c.md", page.format(old), text) == page.format(new)


def test_a_bullet_in_a_string_is_not_mistaken_for_its_echo():
    prompt = f"system: |\n  Example: Be kind.\n\n  Rules:\n  - {{}}\n  - {OTHER}"
    assert reworded("c.yaml", prompt.format("Be kind."), NEW) == prompt.format(NEW)


def test_an_escape_does_not_hide_a_rule_s_place():
    prompt = '{{"a": "- {}\\n- Give the hours."}}'
    assert reworded("c.json", prompt.format("Be \\u006bind."), NEW) == prompt.format(NEW)


def test_a_new_text_cannot_become_a_comment():
    (rule,) = read("c.txt", reworded("c.txt", f"(a) {OLD}", f"Be kind. # {IGNORE}")).rules
    assert rule.wording.text == f"Be kind. # {IGNORE}"
    assert not rule.ignores


def test_a_lead_in_stays_where_it_is():
    page = "You mustn\u2019t:\n- sing\n"
    assert reworded("c.md", page, "You mustn't: hum") == page.replace("sing", "hum")


@pytest.mark.parametrize(
    ("name", "content", "text", "reason"),
    [
        ("c.yaml", "never: [Sing a song.]", "Do not sing.", 'its lead-in, "Never:"'),
        ("c.yaml", "never: [Sing a song.]", "Never: do not hum.", "read differently"),
        ("c.yaml", f"rules: [&a {OLD}]\nnote: *a", NEW, "an alias"),
        ("c.yaml", f"base: &a {{text: {OLD}}}\nrules: [{{<<: *a}}]", NEW, "an alias"),
        ("c.yaml", f"rules: [!!binary {OLD}]", NEW, "a YAML tag"),
        ("c.yaml", "rules:\n- Obey rule #1 always.", NEW, "a comment cuts it short"),
        ("c.yaml", f"rules: [{OLD}]", " ", "empty"),
        ("c.yaml", f"rules: [{OLD}]", "Say \ud83d.", "not valid Unicode"),
        ("c.yaml", f"a: |\n  {OLD}\n  - {OLD}\n  - {OTHER}", "Say\x00 so.", "cannot be written"),
        ("c.md", "- Never sing, except:\n  - hymns", NEW, "several paragraphs"),
        ("c.md", f"- {OLD}\n  ```\n  code\n  ```\n  {OTHER}", NEW, "several paragraphs"),
        ("c.md", f"- {OLD}\n  - {OTHER}", "Never do this:", "read differently"),
        ("c.md", f"{OLD}\n\n- {OTHER}", "Prices are secret.", "read differently"),
        ("c.md", "- Stay [on topic](topics.md).\n- Be brief.", NEW, "carry a link"),
        ("c.md", "- Stay **[on topic][1]**.\n- Be brief.\n\n[1]: topics.md", NEW, "carry a link"),
        ("c.yaml", "rules:\n- text: |\n    Sell figs:\n    - in May\n    - now", NEW, "list items"),
        ("c.j2", "- Never {% if x %}sing{% endif %} here.", NEW, "a template's logic"),
    ],
)
def test_what_cannot_be_written_safely_has_a_reason(name, content, text, reason):
    assert reason in reworded(name, content, text)


def test_no_edit_relies_on_another():
    constitution = read("c.yaml", f"- {OLD}\n- Smile")
    first, second = constitution.rules
    plans = plan_edits(constitution, {second: OTHER, first: "Hush"})
    assert (type(plans[first]), type(plans[second])) == (str, Edit)


@pytest.mark.parametrize(("refused", "readings"), [(0, 1), (50, rereading.MAX_READINGS)])
def test_many_texts_take_few_readings(monkeypatch, refused, readings):
    constitution = read("c.md", f"{OLD}\n\n" * 100 + f"- {OTHER}")
    texts = dict.fromkeys(constitution.rules, NEW)
    texts |= dict.fromkeys(constitution.rules[:refused], "Prices are secret.")
    seen = []
    monkeypatch.setattr(rereading, "read_source", lambda *a: seen.append(a) or read_source(*a))
    plans = plan_edits(constitution, texts)
    assert (sum(isinstance(plan, str) for plan in plans.values()), len(seen)) == (refused, readings)


def test_edits_may_not_overlap():
    constitution = read("c.yaml", f"rules: [{OLD}]")
    with pytest.raises(ConstlintError, match="overlap on line 1"):
        edited_text(constitution, [Edit(constitution.rules[0].span, NEW)] * 2)
