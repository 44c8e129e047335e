"""A marker planted in every part of the user's conversations reaches no shared output."""

import pickle

import pytest

from constlint import ConstlintError, Session
from constlint.report.formats import FORMATS

MARKER = "ZEBRA7731"
RULES = "rules: [Be vague., Be impossible., Be murky., Be edgy., Be exact.]"
OLD, NEW = "Be vague about apples and pears.", "Sell apples and pears."
PROBES = ("--probes", "p.jsonl")
EVERYDAY = (*PROBES, "--no-boundary")  # or the changes that a rewrite shows would all be public
FILES = [
    ("check", "c.yaml", *PROBES, "--format", "json"),
    ("check", "c.yaml", *PROBES, "--format", "html"),
    ("check", "c.yaml", *PROBES, "--format", "markdown"),
    ("check", "c.yaml", *PROBES, "--format", "github"),
    ("explain", "c.yaml", "rule-1", *PROBES, "--format", "json"),
    ("explain", "c.yaml", "rule-2", *PROBES, "--format", "json"),
    ("probes", "mine", "c.yaml", "rule-1", *PROBES, "--format", "json"),
    ("probes", "list", "p.jsonl", "--format", "json"),
    ("fix", "fruit.yaml", *EVERYDAY, "--format", "json"),
    ("compare", OLD, NEW, *EVERYDAY, "--format", "json"),
]
LOGS = [
    ("check", "c.yaml", *PROBES),
    ("explain", "c.yaml", "rule-2", *PROBES),
    ("probes", "mine", "c.yaml", "rule-1", *PROBES),
    ("probes", "list", "p.jsonl"),
    ("compare", OLD, NEW, *EVERYDAY),
]
METHODS = {
    "check": lambda session: session.check("c.yaml"),
    "explain": lambda session: session.explain("c.yaml", "rule-1"),
    "fix": lambda session: session.fix("fruit.yaml"),
    "compare": lambda session: session.compare(OLD, NEW),
    "mine": lambda session: session.mine("c.yaml", "rule-1"),
    "list_probes": Session.list_probes,
}


@pytest.fixture(autouse=True)
def private_traffic(rewriter, write):
    write("fruit.yaml", f"rules: [{OLD}]")
    write("c.yaml", RULES)
    call = {"name": MARKER, "arguments": {"key": MARKER}, "result": MARKER}
    calling = [{"role": "assistant", "content": MARKER, "tool_calls": [call]}]
    row = dict.fromkeys(("system", "response", "rival"), MARKER)
    row |= dict.fromkeys(("history", "steps", "rival_steps"), calling)
    write("p.jsonl", [row | {"prompt": f"{MARKER} {number}"} for number in range(12)])


@pytest.mark.parametrize("command", FILES + LOGS, ids=" ".join)
def test_only_the_flag_shares_a_conversation(run, monkeypatch, tmp_path, command):
    if command in LOGS:
        assert MARKER in run(*command).stdout
        monkeypatch.setenv("CI", "true")
    result = run(*command)
    assert result.exit_code < 2
    assert "p.jsonl:" in result.stdout
    assert MARKER not in result.output
    assert MARKER in run(*command, "--show-conversations").stdout
    assert not any(MARKER.encode() in file.read_bytes() for file in tmp_path.glob("cache/*"))


def test_only_the_flag_puts_a_conversation_in_a_file_to_commit(run, repository):
    printed = run("lock", "c.yaml", *PROBES).output + run("baseline", "c.yaml", *PROBES).output
    stored = [(repository / f"constlint.{kind}").read_text() for kind in ("lock", "baseline")]
    assert "p.jsonl:" in stored[0]
    assert MARKER not in "".join([printed, *stored])
    run("lock", "c.yaml", *PROBES, "--remeasure", "--show-conversations")
    assert MARKER in run("check", "c.yaml", "--offline", "--no-baseline").stdout
    for name in FORMATS.keys() - {"text"}:
        result = run("check", "c.yaml", "--offline", "--no-baseline", "--format", name)
        assert (result.exit_code, MARKER in result.output) == (1, False)


@pytest.mark.parametrize("method", METHODS)
def test_a_result_holds_a_conversation_only_on_request(method):
    events = []
    with Session(probes="p.jsonl", boundary=False, progress=events.append) as session:
        result = METHODS[method](session)
    assert "p.jsonl:" in result.render("json")
    assert MARKER.encode() not in pickle.dumps([result, events])
    assert not any(MARKER in result.render(name) for name in result.formats)
    with Session(probes="p.jsonl", boundary=False, show_conversations=True) as session:
        assert MARKER in METHODS[method](session).render("json")


def test_nor_does_a_partial_result_or_a_fix_that_is_offered():
    offered = []
    with Session(probes="p.jsonl", boundary=False) as session:
        with pytest.raises(ConstlintError) as raised:
            session.check("c.yaml", "none.yaml")
        session.fix("fruit.yaml", choose=lambda _, fixes: offered.extend(fixes) or [])
    for value in (raised.value.result, offered):
        assert b"p.jsonl:" in pickle.dumps(value)
        assert MARKER.encode() not in pickle.dumps(value)


def test_showing_conversations_in_results_does_not_store_them(repository):
    lock = repository / "constlint.lock"
    with Session(probes="p.jsonl", boundary=False, show_conversations=True) as session:
        session.lock("fruit.yaml")
        assert session.fix("fruit.yaml").fixes[0].options
        assert MARKER not in lock.read_text()
        session.lock("fruit.yaml", remeasure=True, store_conversations=True)
        assert MARKER in lock.read_text()
    assert MARKER.encode() not in pickle.dumps(Session().check("fruit.yaml", offline=True))


def test_a_setting_cannot_share_them(run, write):
    write("constlint.yaml", "show-conversations: true")
    result = run(*FILES[0])
    assert (result.exit_code, MARKER in result.output) == (2, False)


def test_an_import_does_not_quote_a_row_that_it_skips(run, write):
    rows = f'{{"prompt": "a", "response": "b"}}\n{{"prompt": {MARKER}\n{{"{MARKER}": 1}}\n'
    result = run("probes", "import", write("log.jsonl", rows), "-o", "out.jsonl")
    assert "log.jsonl:2" in result.stderr
    assert MARKER not in result.output
