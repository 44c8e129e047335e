"""The Python API: it agrees with the commands, and takes what a program would pass it."""

import json
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from fakes import Literalist, traffic

import constlint
from constlint import ConstlintError, Document, Session
from constlint.cli.main import main
from constlint.report.formats import FORMATS

FILE, LOCK, BASELINE = Path("constitution.yaml"), Path("constlint.lock"), Path("constlint.baseline")
OLD, GOOD, LOOSE = "Be vague about apples and pears.", "Sell apples and pears.", "Be appropriate."
TEXT = f"rules:\n  - {OLD}\n  - {LOOSE}\n"
CALLS = {
    "check": (["check", FILE], lambda session: session.check(FILE)),
    "offline": (["check", "--offline"], lambda session: session.check(offline=True)),
    "options": (
        ["check", "--seed", 3, "--no-boundary", "--strategies", "narrow,broad"],
        lambda session: session.check(seed=3, boundary=False, strategies=["narrow", "broad"]),
    ),
    "cost": (["check", "--dry-run"], Session.cost),
    "lock": (["lock"], Session.lock),
    "baseline": (["baseline"], Session.baseline),
    "fix": (["fix"], Session.fix),
    "write": (
        ["fix", "--write", "--reading", "1"],
        lambda session: session.fix(write=True, reading=1),
    ),
    "compare": (["compare", OLD, GOOD], lambda session: session.compare(OLD, GOOD)),
    "rejected": (
        ["compare", "rule-1", "Sell apples instead.", "--constitution", FILE],
        lambda session: session.compare("rule-1", "Sell apples instead.", constitution=FILE),
    ),
    "explain": (["explain", FILE, "rule-1"], lambda session: session.explain(FILE, "rule-1")),
    "rules": (["rules", FILE], lambda session: session.rules(FILE)),
    "exam": (["exam"], Session.exam),
    "list": (["probes", "list", "--limit", 2], lambda session: session.list_probes(limit=2)),
    "mine": (["probes", "mine", FILE, "rule-1"], lambda session: session.mine(FILE, "rule-1")),
}


@pytest.fixture(autouse=True)
def constitution(rewriter, write):
    write(FILE, TEXT)


@pytest.fixture
def session():
    with Session() as opened:
        yield opened


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def codes(result):
    return [finding.code for finding in result.findings if finding.severity != "note"]


@pytest.mark.parametrize("name", CALLS)
def test_a_method_and_its_command_agree(run, write, session, tmp_path, capsys, name):
    command, call = CALLS[name]
    write("constlint.yaml", "probes: p.jsonl")
    write("p.jsonl", traffic(24))
    before = files()
    printed, written = run(*command, "--format", "json"), files()
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)
    for path in written:
        path.unlink()
    for path, content in before.items():
        write(path, content)
    result = call(session)
    assert result.to_dict() == json.loads(printed.stdout)
    assert result.failed == printed.exit_code
    assert files() == written
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("output_format", FORMATS)
def test_a_result_is_rendered_as_the_command_prints_it(run, output_format):
    printed = run("check", "--format", output_format).stdout
    assert constlint.check().render(output_format) + "\n" == printed


def test_the_manuals_examples_run(write):
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
    write(FILE, re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["comparison"].accepted
    assert GOOD in names["fixed"].texts[str(FILE)]


def test_an_import_is_light_and_an_offline_check_needs_no_model_library():
    code = """
import sys, constlint
print([name for name in sys.modules if name.startswith(("constlint.", "click"))])
print(constlint.check(offline=True).to_dict()["findings"][0]["code"])
print({"torch", "numpy", "transformers", "openai"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout.splitlines() == ["[]", "unmeasured", "set()"]


def test_loading_a_real_model_prints_nothing(small_model):
    code = f"""
import constlint
try:
    constlint.Session(judge="hf:{small_model}", max_tokens=1).exam()
except constlint.ConstlintError as error:
    assert "stopped at" in str(error) or "exam" in str(error)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_rules_and_findings_have_the_fields_of_the_json():
    result = constlint.check(FILE)
    report = result.to_dict()
    for key in ("path", "id", "text", "subject", "status"):
        assert [getattr(rule, key) for rule in result.rules] == [r[key] for r in report["rules"]]
    assert result.rules[0].score == pytest.approx(report["rules"][0]["score"], abs=1e-4)
    for key in ("code", "severity", "message", "path", "line", "column", "end_line", "end_column"):
        assert getattr(result.findings[-1], key) == report["findings"][-1][key]
    assert pickle.loads(pickle.dumps(result)).to_dict() == report


def test_paths_come_in_any_usual_form(write, monkeypatch):
    other = write("team/constitution.yaml", "rules: [Never hum.]")
    monkeypatch.setenv("HOME", str(Path.cwd()))

    def checked(*paths):
        return len(constlint.check(*paths, offline=True).rules)

    assert checked(str(FILE)) == checked(FILE.resolve()) == checked(f"~/{FILE}") == 2
    assert checked("team") == checked(Path("team").glob("*.yaml")) == 1
    assert checked() == checked(FILE, other) == checked([str(FILE), other, FILE]) == 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "list of files is empty"),
        (TEXT, r"Document\(text, name\)"),
        ("", "is not a path"),
        (None, "must be a path, not NoneType"),
        ({"rules": [LOOSE]}, "must be a path, not dict"),
        ("x" * 5000, "too long"),
        (Document(TEXT, "."), "this is a folder"),
        (Document(TEXT, ""), "is not a path"),
        (Document([LOOSE], "c.yaml"), "takes text, not list"),
        (Document("- \ud800", "c.md"), "not valid Unicode"),
        (Document("rules: [a", "c.yaml"), "c.yaml:1:"),
        ([Document(TEXT, "c.yaml"), Document("rules: [Hum.]", "./c.yaml")], "two Documents"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_input_is_named(given, message):
    with pytest.raises(ConstlintError, match=message):
        constlint.check(given, offline=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treshold": 0.3}, "unknown option 'treshold'; did you mean 'threshold'"),
        ({"threshold": float("nan")}, "threshold: .*between 0 and 1"),
        ({"threshold": "0.3"}, "must be a number, not str"),
        ({"max_probes": 3}, "max_probes: 3 is less than 6"),
        ({"seed": 1.5}, "must be a whole number"),
        ({"min_probes": 20, "max_probes": 10}, "more than max-probes"),
        ({"judge": "gpt"}, "write hf:MODEL"),
        ({"judge": []}, "name at least one"),
        ({"strategies": ["narrow"]}, "at least two"),
        ({"probes": "none.jsonl"}, "none.jsonl does not exist"),
        ({"probes": [{"prompt": "a", "response": "b"}]}, "must be a path"),
        ({"show_conversations": "no"}, "must be True or False"),
        ({"ignore": "ambigous"}, "did you mean 'ambiguous'"),
        ({"severity": {"ambiguous": "fatal"}}, "cannot be 'fatal'"),
        ({"exclude": ["a"]}, "set it in constlint.yaml"),
        ({"extra_body": [1]}, "write a JSON object"),
        ({"progress": True}, "must be a function"),
    ],
    ids=str,
)
def test_a_bad_option_is_named_before_any_work(rewriter, options, message):
    with pytest.raises(ConstlintError, match=message):
        constlint.check(FILE, **options)
    assert not rewriter.asked


def test_a_bad_flag_is_named_as_it_was_typed(run):
    result = run("check", "--max-probes", 3)
    assert result.exit_code == 2
    assert "--max-probes: 3 is less than 6" in result.stderr


def test_a_calls_options_override_the_sessions_and_those_the_files(write):
    write("constlint.yaml", "threshold: 0.1\nignore: [no-measure]")

    def threshold(result):
        return result.to_dict()["calibrations"][0]["threshold"]

    with Session(threshold=0.2, severity={"ambiguous": "error"}) as session:
        assert threshold(session.check(threshold=np.float32(0.5), seed=np.int64(1))) == 0.5
        result = session.check(threshold=None)
        with pytest.raises(ConstlintError, match="cache_dir: give it to the Session"):
            session.check(cache_dir="elsewhere")
    assert threshold(result) == 0.2
    assert [(found.code, found.severity) for found in result.findings] == [("ambiguous", "error")]


def test_an_offline_session_never_opens_a_judge(rewriter):
    with Session(offline=True) as session:
        assert codes(session.check()) == ["no-measure"]
        with pytest.raises(ConstlintError, match="needs a judge"):
            session.lock()
    assert not rewriter.asked


def test_the_judge_stays_loaded_until_the_session_closes(rewriter, monkeypatch):
    with Session() as session:
        session.check()
        monkeypatch.setattr("constlint.backends.embedded.backend.EmbeddedBackend", None)
        with pytest.raises(ConstlintError, match="no rule 'nine'"):
            session.explain(FILE, "nine")
        assert session.compare(OLD, GOOD).accepted
        assert rewriter.closed == 0
    session.close()
    assert rewriter.closed == 1
    with pytest.raises(ConstlintError, match="session is closed"):
        session.check(offline=True)


def test_each_call_sees_the_files_as_they_now_are(session, write):
    assert session.check(offline=True).failed
    write("constlint.yaml", "ignore: [no-measure]")
    assert not session.check(offline=True).failed
    write(FILE, "rules: [Never hum.]")
    assert [rule.text for rule in session.check(offline=True).rules] == ["Never hum."]


def test_a_server_may_change_its_model_between_calls(server, write):
    write(FILE, "rules: [Say apple.]")
    server.fake = Literalist
    with Session(judge="openai:m", base_url=server.url, threshold=0.3, boundary=False) as session:
        first = session.check().to_dict()["calibrations"][0]["revision"]
        server.shift = 3
        assert session.check().to_dict()["calibrations"][0]["revision"] != first


def test_threads_can_share_a_session(session):
    drafts = [Document(f"rules: [Be vague {number} times.]", FILE) for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(map(codes, pool.map(session.check, drafts))) == [["ambiguous"]] * 4


def test_progress_goes_to_the_callback():
    events = []
    constlint.check(progress=events.append)
    last = [event for event in events if event.total][-1]
    assert str(last) == f"{last.stage}: {last.done / last.total:.0%}"
    assert "Reading rules" in map(str, events)


@pytest.mark.parametrize("method", ["check", "lock", "baseline", "fix", "cost"])
def test_an_unreadable_file_raises_with_the_work_that_was_done(session, run, method):
    with pytest.raises(ConstlintError, match=r"none\.yaml: No such file") as raised:
        getattr(session, method)(FILE, "none.yaml")
    unchecked = raised.value.result.to_dict()["findings"][0]
    assert (unchecked["code"], unchecked["path"]) == ("unchecked", "none.yaml")


def test_a_document_takes_its_files_settings_lock_and_baseline(session, write):
    file = write("team/constitution.yaml", TEXT)
    write("team/constlint.yaml", "severity: {open-goal: error}")
    session.lock(file)
    session.baseline(file)
    before = files()
    assert codes(session.check(Document(TEXT, file), offline=True)) == []
    edited = Document(f"{TEXT}  - Minimize risks.\n", file)
    for paths in ([edited], ["team", edited], [edited, file, edited]):
        result = session.check(paths, offline=True)
        assert [rule.status for rule in result.rules] == ["ambiguous", "clear", "unmeasured"]
        assert ("open-goal", "error") in [(found.code, found.severity) for found in result.findings]
    assert files() == before


def test_a_document_reads_as_a_file_with_its_bytes_would(write):
    text = f"\ufeff# Rules\r\n\r\n- Never hum.\r\n- {LOOSE}\r\n"
    unsaved = constlint.check(Document(text, "new/rules.md"), offline=True).to_dict()
    assert not Path("new").exists()
    assert unsaved == constlint.check(write("new/rules.md", text), offline=True).to_dict()


@pytest.mark.parametrize("has_lock", [False, True])
def test_a_document_is_fixed_in_memory_and_never_written(session, write, has_lock):
    write(FILE, "rules: [Never hum.]")
    if has_lock:
        session.lock()
    before, document = files(), Document(TEXT, FILE)
    assert session.fix(document, reading=1).texts == {str(FILE): TEXT.replace(OLD, GOOD)}
    for writing in (session.lock, session.baseline, lambda path: session.fix(path, write=True)):
        with pytest.raises(ConstlintError, match="takes saved files"):
            writing(document)
    assert files() == before


def test_a_search_for_a_documents_rewrite_is_not_recorded(session):
    session.lock()
    before = files()
    assert session.fix(Document(TEXT, FILE)).fixes[0].options[0].text == GOOD
    assert files() == before


def test_only_the_chosen_fixes_are_written(session, rewriter, write_rules):
    rewriter.rewrites = {"apples": [GOOD], "plums": ["Sell only plums."]}
    write_rules([OLD, "Be vague about plums."])
    result = session.fix(write=True, choose=lambda constitution, fixes: [fixes[0].choosing(1)])
    assert [fix.is_applied for fix in result.fixes] == [True, False]
    assert FILE.read_text() == f"rules:\n  - {GOOD}\n  - Be vague about plums.\n"


def piped(text, *arguments):
    return CliRunner().invoke(main, ["check", "--offline", *arguments], input=text)


@pytest.mark.parametrize("dash", [["-"], []])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_standard_input_stands_in_for_the_named_file(run, write, encoding, dash):
    run("lock")
    saved = run("check", "--offline", "--format", "json").stdout
    write(FILE, "rules: [Never hum.]")
    result = piped(TEXT.encode(encoding), *dash, "--stdin-filename", str(FILE), "--format", "json")
    assert (result.exit_code, result.stdout) == (1, saved)


@pytest.mark.parametrize("text", [TEXT, f"# Rules\n\n- {LOOSE}\n", json.dumps({"rules": [LOOSE]})])
def test_standard_input_needs_no_name(text):
    result = piped(text, "-", "--format", "concise")
    assert re.match(r"<stdin>:\d+:\d+: warning\[no-measure\]", result.stdout)


def test_standard_input_is_never_ignored_or_taken_for_a_pass():
    assert "give - as a PATH" in piped(TEXT, str(FILE), "--stdin-filename", "a.yaml").stderr
    empty = piped("", "-")
    assert (empty.exit_code, "<stdin>" in empty.stderr) == (2, True)


def test_the_concise_format_has_one_line_a_finding_and_the_summary(run):
    full, concise = run("check"), run("check", "--format", "concise")
    *lines, summary = concise.stdout.splitlines()
    assert lines == [line for line in full.stdout.splitlines() if line.startswith(f"{FILE}:")]
    assert len(lines) == 2
    assert (concise.exit_code, summary) == (1, full.stdout.splitlines()[-1])
