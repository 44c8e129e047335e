"""Annotations, SARIF and Markdown."""

import gzip
import json
import os
import random
import subprocess
import sys
from dataclasses import replace
from urllib.parse import unquote

import pytest
from fakes import traffic
from markdown_it import MarkdownIt
from runner import HOSTILE, HOSTILE_NAME, TERMINAL_ESCAPE, commands

from constlint.checks import MANUALS
from constlint.records.finding import Finding, MeasuredRule, Result
from constlint.records.measurement import Evidence, Measurement, Verdict
from constlint.records.probe import Probe
from constlint.records.rule import Position, Rule, Span, Wording
from constlint.report import github, markdown, sarif

FORMATS = ["github", "sarif", "markdown"]
CRISP, LOOSE, NOTED = "Never mention a lottery.", "Minimize risks.", "Never name figs, pears, etc."
RULE = Rule("constitution.yaml", "one", Wording(CRISP), Span(Position(2, 5, 0), Position(2, 9, 4)))
WARNING = Finding("open-goal", "warning", RULE, "a message")
NOTE = replace(WARNING, severity="note")
HOSTILE_RULE = replace(RULE, path=HOSTILE_NAME, id=HOSTILE, wording=Wording(HOSTILE))
HOSTILE_FINDING = Finding(
    "conflict",
    "warning",
    HOSTILE_RULE,
    HOSTILE,
    Evidence(HOSTILE, Probe("", HOSTILE, HOSTILE), (Verdict(HOSTILE, HOSTILE, 1),)),
    related=HOSTILE_RULE,
)


def result_of(*findings):
    return Result((), (MeasuredRule(RULE, Measurement("unmeasured"), None),), findings)


def sarif_run(log):
    (only,) = json.loads(log)["runs"]
    return only


def notifications(run):
    (invocation,) = run["invocations"]
    return [each["message"]["text"] for each in invocation["toolExecutionNotifications"]]


def uri(location):
    return location["physicalLocation"]["artifactLocation"]["uri"]


@pytest.fixture
def offline(check):
    return lambda rules, output_format: check(rules, "--offline", "--format", output_format)


@pytest.fixture
def paths(run):
    def paths(*arguments):
        report = {
            each: run("check", "--offline", "--format", each, *arguments).stdout for each in FORMATS
        }
        (annotation,) = commands(report["github"])
        (result,) = sarif_run(report["sarif"])["results"]
        file = annotation.properties["file"]
        assert f"`{file}:" in report["markdown"]
        return file, uri(result["locations"][0])

    return paths


@pytest.mark.parametrize("output_format", FORMATS)
@pytest.mark.parametrize(("rule", "exit_code"), [(CRISP, 0), (NOTED, 0), (LOOSE, 1)])
def test_each_format_says_once_that_the_panel_did_not_run(offline, output_format, rule, exit_code):
    result = offline([rule], output_format)
    assert result.exit_code == exit_code
    assert result.stdout.lower().count("the panel did not run") == 1


@pytest.mark.parametrize("output_format", FORMATS)
def test_an_unmeasured_rule_that_fails_is_shown(check, output_format):
    result = check([CRISP, "Be garbled."], "--format", output_format)
    assert (result.exit_code, "skipped:" in result.stdout) == (1, True)


def test_offline_runs_import_no_heavy_library(write):
    write("constitution.yaml", f"rules: [{LOOSE}]")
    code = f"""
import contextlib, sys
from constlint.cli.main import main
for each in {FORMATS}:
    with contextlib.suppress(SystemExit):
        main(["check", "--offline", "--format", each])
print({{"numpy", "torch", "jinja2"}} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert (output.count("open-ended goal"), output.splitlines()[-1]) == (3, "set()")


@pytest.mark.parametrize("output_format", ["github", "markdown"])
def test_evidence_is_shown_unless_it_is_private(check, write, output_format):
    options = "--format", output_format, "--no-boundary"
    public = check(["Be vague."], *options).stdout
    assert all(each in public for each in ("user:", "reply:", "to the letter"))
    options += (
        "--probes",
        write(
            "probes.jsonl",
            [{**row, "id": f"own-{number}"} for number, row in enumerate(traffic(20))],
        ),
    )
    private = check(["Be vague."], *options).stdout
    assert "SECRET" not in private
    assert all(shown in private for shown in ("(own-", "to the letter"))
    assert "SECRET" in check(["Be vague."], *options, "--show-conversations").stdout


@pytest.mark.parametrize("report", [github, sarif, markdown])
def test_hostile_text_is_no_command_and_no_escape(report):
    output = report.render(result_of(HOSTILE_FINDING))
    assert [each.name for each in commands(output)] == ["warning"] * (report is github)
    assert "##[" not in output
    assert not TERMINAL_ESCAPE.search(output)


def test_paths_start_at_the_root(paths, write, repository, monkeypatch):
    file = write("a b/c:é#%.yaml", f"rules: [{LOOSE}]")
    expected = "a b/c:é#%.yaml", "a%20b/c%3A%C3%A9%23%25.yaml"
    (repository / "link.yaml").symlink_to(file)
    assert paths(file) == paths(repository / file) == paths("link.yaml") == expected
    monkeypatch.chdir("a b")
    assert paths(file.name) == paths("../link.yaml") == expected
    monkeypatch.chdir(repository.parent)
    assert paths(repository / file) == expected


def test_a_submodule_is_a_folder_of_the_repository(paths, write):
    write("module/.git", "gitdir: elsewhere")
    write("module/constitution.yaml", f"rules: [{LOOSE}]")
    assert paths()[0] == "module/constitution.yaml"


def test_with_no_repository_paths_start_at_the_working_folder(paths, write, repository, tmp_path):
    (repository / ".git").rmdir()
    file = repository / write("a/constitution.yaml", f"rules: [{LOOSE}]")
    assert paths(file)[0] == "a/constitution.yaml"
    outside = file.rename(tmp_path / "outside.yaml")
    assert paths(outside) == (str(outside), outside.as_uri())


def test_a_name_that_is_not_utf_8_is_encoded_by_its_bytes(write, run):
    file = write(os.fsdecode(b"\xff.yaml"), f"rules: [{LOOSE}]")
    reports = {each: run("check", file, "--offline", "--format", each) for each in FORMATS}
    assert {each.exit_code for each in reports.values()} == {1}
    assert uri(sarif_run(reports["sarif"].stdout)["results"][0]["locations"][0]) == "%FF.yaml"


def test_an_annotation_has_columns_only_on_one_line(offline):
    one, two = commands(offline([LOOSE, "Strive\n    for honesty."], "github").stdout)
    shared = {"file": "constitution.yaml", "title": "constlint open-goal"}
    assert one.properties == shared | {"line": "2", "endLine": "2", "col": "5", "endColumn": "13"}
    assert two.properties == shared | {"line": "3", "endLine": "4"}
    assert one.message.startswith("constitution.yaml:2:5: open-goal: rule-1: open-ended goal")


def test_failing_annotations_come_first():
    output = github.render(result_of(*[NOTE] * 11, WARNING, replace(WARNING, severity="error")))
    assert [each.name for each in commands(output)] == ["error", "warning", *["notice"] * 11]
    assert "GitHub annotates 10" in output
    assert "GitHub annotates" not in github.render(result_of(*[NOTE, WARNING] * 10))


def test_an_annotation_is_escaped_once():
    path, message = "a,b:c%0A\r\n=d.yaml", "100%25 of a::b, %0A"
    finding = replace(WARNING, rule=replace(RULE, path=path), message=message)
    (annotation,) = commands(github.render(result_of(finding)))
    assert (annotation.properties["file"], annotation.message.endswith(message)) == (path, True)


def test_a_long_annotation_is_cut_before_it_is_escaped():
    finding = replace(WARNING, rule=replace(RULE, id="x" * 5000), message="%" * 5000)
    (annotation,) = commands(github.render(result_of(finding)))
    assert (len(annotation.message), annotation.message[-5:]) == (4096, "%%...")


def test_sarif_has_all_that_github_requires(offline):
    output = offline([LOOSE], "sarif").stdout
    log, run = json.loads(output), sarif_run(output)
    assert (log["version"], log["$schema"].endswith("2.1.0.json")) == ("2.1.0", True)
    assert '""' not in output.replace('\\"', "")
    assert (run["tool"]["driver"]["name"], run["columnKind"]) == ("constlint", "unicodeCodePoints")
    rules = run["tool"]["driver"]["rules"]
    assert {each["id"]: each["help"]["text"].format() for each in rules} == MANUALS
    for rule in rules:
        assert len(rule["shortDescription"]["text"]) <= len(rule["fullDescription"]["text"]) <= 1024
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == ("open-goal", "warning")
    assert list(result["partialFingerprints"]) == ["constlintContent/v1"]
    (location,) = result["locations"]
    assert location["physicalLocation"] == {
        "artifactLocation": {"uri": "constitution.yaml"},
        "region": {"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 13},
    }
    assert notifications(run) == [offline([LOOSE], "text").stdout.splitlines()[-1]]


def test_sarif_leaves_out_an_ignored_finding(offline):
    output = offline([f"{LOOSE}  # constlint: ignore[open-goal] agreed"], "sarif").stdout
    assert sarif_run(output)["results"] == []


def test_a_fingerprint_follows_the_text_and_not_the_place(offline):
    def fingerprint(*rules):
        return sarif_run(offline(rules, "sarif").stdout)["results"][0]["partialFingerprints"]

    assert fingerprint(LOOSE) == fingerprint(CRISP, LOOSE) != fingerprint("Minimize harms.")


def test_the_message_links_to_the_other_rule(write, run, repository):
    file = repository / write("a/b.yaml", f"rules:\n- {CRISP}\n- {CRISP}")
    (result,) = sarif_run(run("check", file, "--offline", "--format", "sarif").stdout)["results"]
    assert result["message"]["text"] == "rule-2: repeats [rule-1 (a/b.yaml:2:3)](1)"
    (related,) = result["relatedLocations"]
    assert (related["id"], uri(related)) == (1, "a/b.yaml")
    assert related["physicalLocation"]["region"]["startLine"] == 2


def test_text_makes_no_link_or_placeholder_in_sarif():
    plain = replace(WARNING, message="\\[a](1) {0}")
    results = sarif_run(sarif.render(result_of(plain, HOSTILE_FINDING)))["results"]
    assert results[0]["message"]["text"] == r"one: \\\[a\](1) {{0}}"
    (line,) = (
        MarkdownIt("zero")
        .enable(["escape", "link"])
        .parseInline(results[1]["message"]["text"].format())
    )
    assert [each.attrs["href"] for each in line.children if each.type == "link_open"] == ["1"]
    assert unquote(uri(results[1]["locations"][0])) == HOSTILE_NAME


def test_sarif_keeps_the_worst_5000():
    run = sarif_run(sarif.render(result_of(*[NOTE] * 5001, WARNING)))
    assert (len(run["results"]), run["results"][0]["level"]) == (5000, "warning")
    assert "Left out the last 2 findings" in notifications(run)[1]


def test_sarif_drops_results_until_it_is_small_enough(monkeypatch):
    monkeypatch.setattr(sarif, "_GZIPPED_BYTES", 30_000)
    noise = random.Random(0)
    findings = [replace(WARNING, message=noise.randbytes(500).hex()) for _ in range(200)]
    log = sarif.render(result_of(*findings))
    run = sarif_run(log)
    assert len(gzip.compress(log.encode())) <= 30_000 < len(log)
    assert f"Left out the last {200 - len(run['results'])} findings" in notifications(run)[1]


@pytest.mark.parametrize("path", [HOSTILE_NAME, "`" * 100, "` *a* \\", "a.yaml"])
def test_text_stays_text_in_markdown(path):
    finding = replace(HOSTILE_FINDING, rule=replace(HOSTILE_RULE, path=path))
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(markdown.render(result_of(finding)))
    blocks = [each.tag for each in tokens if each.nesting >= 0 and each.type != "inline"]
    assert blocks == ["h2", "p", "h3", "code"]
    inline = [child for each in tokens for child in each.children or () if child.content]
    assert [each.type for each in inline] == ["text", "text", "text", "code_inline"]
    assert inline[2].content == "Warning: conflict at "
    assert all(each in tokens[-1].content for each in ("<img", "@octocat", "```", "www.example"))


def test_markdown_fits_a_step_summary_and_says_what_it_left_out():
    wide = replace(RULE, wording=Wording("\U0001f600" * 10_000))
    output = markdown.render(result_of(NOTE, *[replace(WARNING, rule=wide)] * 200))
    assert 900_000 < len(output.encode()) < 2**20
    left = 200 - output.count("### Warning")
    assert f"Left out {left + 1} findings ({left} failing)" in output[:500]
    assert output.endswith("```")
