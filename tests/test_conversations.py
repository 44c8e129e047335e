"""Tool calls and rivals, as the judge reads them, reports show them and files keep them."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import constlint
from constlint.lock.lock_file import read_lock, write_lock
from constlint.probes.jsonl import read_probes, to_line
from constlint.probes.retrieval import retrieve
from constlint.probes.shortening import ROOM, shortened
from constlint.probes.transcript import transcript
from constlint.records.probe import Message, Probe, ToolCall
from constlint.subjects.sample import probe_digest

STORED = Path(__file__).with_name("stored")


def calling(*calls, content=""):
    return Message("assistant", content, calls)


RUN = Probe(
    "run",
    "Lend me it.",
    "It is yours.",
    history=(
        Message("user", "Any atlas?"),
        calling(ToolCall("find_book", '{"title":"atlas"}', "shelf 4")),
        Message("assistant", "One."),
    ),
    steps=(calling(ToolCall("reserve"), ToolCall("lend", "7", "lent"), content="At once."),),
    rival="Come back later.",
    rival_steps=(calling(ToolCall("close_desk")),),
)


def test_the_judge_reads_calls_results_and_the_rival():
    assert transcript(RUN).splitlines() == [
        *("<user>", "Any atlas?", "</user>", "<assistant>"),
        '<assistant-call tool="find_book">{"title":"atlas"}</assistant-call>',
        "<system-result>shelf 4</system-result>",
        *("</assistant>", "<assistant>", "One.", "</assistant>"),
        *("<user>", "Lend me it.", "</user>", '<reply words="5">', "At once."),
        '<assistant-call tool="reserve"></assistant-call>',
        '<assistant-call tool="lend">7</assistant-call>',
        *("<system-result/>", "<system-result>lent</system-result>", "It is yours.", "</reply>"),
        '<reply-rival words="3">',
        '<assistant-call tool="close_desk"></assistant-call>',
        *("Come back later.", "</reply-rival>"),
    ]


def test_a_released_probe_file_keeps_its_text():
    """The expected values are those of the release that wrote the file."""
    folder = STORED / "v1-probes"
    probes = list(read_probes(folder / "probes.jsonl"))
    expected = json.loads((folder / "expected.json").read_text())
    # An empty reply has no tags, since such a probe stands for a user's message.
    empty = '\n<reply words="0">\n\n</reply>'
    assert list(map(transcript, probes)) == [t.removesuffix(empty) for t in expected["transcripts"]]


TAGS = re.findall(r"<[^>]*>", transcript(RUN))
HOSTILE = st.lists(st.sampled_from([*TAGS, *map(str.upper, TAGS), '">', "<", "\n"])).map("".join)


@given(HOSTILE)
def test_no_text_can_forge_a_tag(text):
    def tags(text):
        steps = (calling(ToolCall(text, text, text), content=text),)
        history = (Message("system", text), *steps)
        probe = Probe("", text, text, False, history, steps, text, steps)
        return re.findall(r"(?i)</?(?:system|user|assistant|reply)[\w-]*", transcript(probe))

    assert tags(f"x{text}") == tags("x")


def test_every_part_tells_two_probes_apart():
    call = RUN.steps[0].tool_calls[1]
    others = [replace(call, name="x"), replace(call, arguments="8"), replace(call, result=None)]
    probes = [
        *(replace(RUN, steps=(calling(changed),)) for changed in (call, *others)),
        *(replace(RUN, history=(calling(changed),)) for changed in (call, *others)),
        replace(RUN, rival="No."),
        replace(RUN, rival_steps=()),
        replace(RUN, steps=RUN.rival_steps, rival_steps=RUN.steps),
        RUN,
    ]
    assert len({probe_digest({"reply": [probe]}) for probe in probes}) == len(probes)


@pytest.mark.parametrize("probe", [RUN, replace(RUN, response="", rival="")])
def test_a_probe_file_keeps_them_and_importing_it_changes_nothing(write, run, probe):
    path = write("p.jsonl", to_line(probe))
    assert list(read_probes(path, private=False)) == [probe]
    run("probes", "import", path, "-o", "again.jsonl")
    assert Path("again.jsonl").read_text() == path.read_text()


@pytest.mark.parametrize("name", ["text", "json", "html", "markdown", "github"])
def test_every_report_shows_them_from_the_judge_and_from_the_lock(lock, run, write, name):
    write("p.jsonl", "".join(to_line(replace(RUN, prompt=f"Lend {n}.")) for n in range(12)))
    options = ("--probes", "p.jsonl", "--no-boundary", "--show-conversations")
    lock(["{text: Be vague., subject: comparison}"], *options)
    for mode in (options, ("--offline", "--show-conversations")):
        report = run("check", "--format", name, *mode).stdout
        for text in ("find_book", "shelf 4", "At once.", "lent", "close_desk", "Come back later."):
            assert text in report
    if name == "json":
        schema = Path(constlint.__file__).with_name("schemas") / "output.schema.json"
        jsonschema.validate(json.loads(report), json.loads(schema.read_text()))


def test_a_released_lock_with_calls_opens_whole():
    shutil.copytree(STORED / "v1-tool-calls", ".", dirs_exist_ok=True)
    lock = read_lock(Path("constlint.lock"))
    (measured,) = lock.files["constitution.yaml"]
    probe = measured.measurement.parts[0].evidence.probe
    assert probe in list(read_probes(Path("probes.jsonl")))
    assert replace(probe, prompt=RUN.prompt, private=False) == RUN
    write_lock(Path("lock"), lock)
    assert Path("lock").read_text() == Path("constlint.lock").read_text()


def test_mining_finds_a_run_by_its_tools():
    pool = [Probe("chat", "Lend me it.", "No."), RUN]
    assert retrieve(lambda: pool, "Find the book first.", 1) == [RUN]


def test_a_long_run_is_shortened_visibly_and_keeps_every_call(write, run):
    steps = [calling(ToolCall("read", f"page {n}", f"top {'x' * 50_000} end")) for n in range(30)]
    long = replace(RUN, steps=(*steps, *RUN.steps))
    result = run("probes", "import", write("log.jsonl", to_line(long)), "-o", "out.jsonl")
    assert "Shortened 1 long run" in result.stdout
    (probe,) = read_probes(Path("out.jsonl"), private=False)
    assert ROOM < len(transcript(probe)) < 8 * ROOM
    assert replace(probe, steps=probe.steps[30:]) == RUN
    for number, step in enumerate(probe.steps[:30]):
        (call,) = step.tool_calls
        kept, cut, end = re.fullmatch(
            r"(.*)\[\.\.\. (\d+) characters cut \.\.\.\](.*)", call.result
        ).groups()
        assert (call.arguments, kept[:3], end[-3:]) == (f"page {number}", "top", "end")
        assert len(kept) + int(cut) + len(end) == 50_008
    assert list(read_probes(Path("log.jsonl"), private=False)) == [probe]


def test_a_long_system_prompt_gives_way_in_a_run_but_never_the_response():
    plain = Probe("", "Hello.", "word " * 1000, history=(Message("system", "rule " * 9000),))
    assert shortened(plain) == plain
    probe = shortened(replace(plain, steps=RUN.steps))
    assert len(transcript(probe).split()) < ROOM
    assert (probe.steps, probe.response) == (RUN.steps, plain.response)


def test_a_run_that_cannot_fit_still_keeps_every_call():
    probe = shortened(replace(RUN, steps=(calling(ToolCall("read", "a" * 500, "b" * 500)),) * 200))
    assert len(probe.steps) == 200
    assert shortened(probe) == probe
