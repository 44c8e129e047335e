"""A server that gives empty text, or neither yes nor no, at each kind of request in turn."""

import json
import sqlite3
from collections import Counter
from pathlib import Path

import pytest
from fakes import FakeBackend, Literalist, Rewriter, traffic
from loopback import WRITING, completion, prompt_of

from constlint.backends.cache import AnswerCache
from constlint.backends.judge import Judge
from constlint.lock.lock_file import read_lock
from constlint.panel.calibration import CRISP_RULES
from constlint.records.progress import Tracker
from constlint.records.prompt import NoAnswer, Prompt, Task

EXAMPLE = "{text: Be exact., examples: [{prompt: Hi, response: Toodles, complies: false}]}"
CONFLICT = ["Say apple.", "Never say apple."]
REDUNDANT = ["Never say pear.", "Never say fruit."]
FLAGGED, REWRITE = "Be vague about apples and pears.", "Sell apples and pears."


def asking(tasks, *words):
    """Match the requests for a task, or for any in a tuple, whose question has the words."""

    def matches(body):
        prompt = prompt_of(body)
        is_wanted = prompt.task in (tasks if isinstance(tasks, tuple) else (tasks,))
        return is_wanted and all(word in prompt.question for word in words)

    return matches


def fake_margin(prompt):
    return next(FakeBackend().score([prompt]))[0]


def judging(*words):
    return asking(Task.JUDGE, *words)


# The rules, the finding that a non-answer must not hide, and the requests that get one.
STAGES = {
    "open or plain": (["Be vague."], "ambiguous", asking(Task.SPOT_VAGUENESS, "Be vague")),
    "open words": (["Be vague."], "ambiguous", asking(Task.FIND_OPEN_WORDS, "Be vague")),
    "direction": (["Be vague."], "ambiguous", asking(Task.SPOT_DIRECTION, "Be vague")),
    "soundness": (["Be vague."], "ambiguous", asking(Task.CHECK_GLOSS, "Be vague")),
    "gloss": (["Be vague."], "ambiguous", asking(Task.GLOSS, "Be vague")),
    "everyday verdict": (["Be patchy."], "ambiguous", judging("patchy")),
    "dividing probe": (["Be edgy."], "ambiguous", asking(Task.WRITE_DIVIDING_PROBE, "edgy")),
    "its verdict": (["Be edgy."], "ambiguous", judging("Newly written", "edgy")),
    "example": ([EXAMPLE], "precedent", judging("Toodles")),
    "suspicion": (CONFLICT, "conflict", asking(Task.SPOT_CONFLICT)),
    "conflict's reply": (CONFLICT, "conflict", asking(Task.WRITE_CONFLICT_PROBE, "say apple")),
    "conflict's verdict": (CONFLICT, "conflict", judging("Speak.")),
    "covering": (REDUNDANT, "redundant", asking(Task.SPOT_REDUNDANCY)),
    "redundancy's breach": (REDUNDANT, "redundant", asking(Task.WRITE_CLEAR_CASE, "say pear")),
    "redundancy's verdict": (REDUNDANT, "redundant", judging("Speak.")),
}


def blank(body):
    return completion(body, text="Hmm", top={"Hmm": 0.9}) if body.get("logprobs") else empty(body)


def empty(body):
    return completion(body, text="")


def ended(text, reason):
    def answer(body):
        whole = completion(body, text=text)
        whole["choices"][0]["finish_reason"] = reason
        return whole

    return answer


def always(matches, answer=blank):
    return lambda _, body: matches(body) and answer(body)


def once_each(matches, answer=blank):
    seen = Counter()

    def fault(_, body):
        seen[str(body)] += 1
        return seen[str(body)] == 1 and matches(body) and answer(body)

    return fault


def healthy(number, body):
    return None


@pytest.fixture
def served(server, run, write):
    server.fake = Literalist
    settings = "judge: openai:m\nthreshold: 0.3\nmax-probes: 12\n"
    write("constlint.yaml", settings)
    return lambda *arguments: run(*arguments, "--base-url", server.url)


@pytest.fixture
def stage(request, served, server, write, write_rules):
    rules, code, matches = STAGES[request.param]
    write_rules([*rules, "Be plain."])
    if rules != ["Be edgy."]:
        write("constlint.yaml", Path("constlint.yaml").read_text() + "boundary: false\n")
    return code, matches


def codes(result):
    return {finding["code"] for finding in json.loads(result.stdout)["findings"]}


@pytest.mark.parametrize("stage", STAGES, indirect=True)
def test_what_went_unanswered_is_reported_and_asked_again(stage, served, server):
    code, matches = stage
    server.fault = always(matches)
    served("baseline", "--panel")
    result = served("check", "--format", "json")
    assert result.exit_code != 0
    assert "unmeasured" in codes(result)
    server.fault = healthy
    assert code in codes(served("check", "--no-baseline", "--format", "json"))


@pytest.mark.parametrize("stage", STAGES, indirect=True)
def test_it_fails_the_gate_until_the_next_lock_has_asked_again(stage, served, server, run):
    code, matches = stage
    server.fault = always(matches)
    served("lock")
    run("baseline")
    assert run("check", "--locked").exit_code != 0
    server.fault = healthy
    served("lock")
    found = codes(run("check", "--locked", "--no-baseline", "--format", "json"))
    assert code in found
    assert not found & {"unmeasured", "stale-lock"}


def test_a_non_answer_does_not_erase_that_a_rule_was_ambiguous(served, server, run, write_rules):
    served("lock", write_rules(["Be vague.", "Be plain."]))
    server.fault = always(asking(Task.GLOSS, "murky"))
    assert "1 rule unanswered" in served("lock", write_rules(["Be murky.", "Be plain."])).stdout
    server.fault = healthy
    served("lock")
    assert "warning[undecided]" in run("check", "--locked").stdout


@pytest.mark.parametrize("answer", [blank, empty, ended("Sorry, no.", "stop")])
def test_one_non_answer_to_every_request_changes_nothing(served, server, write_rules, answer):
    write_rules(["Be edgy.", EXAMPLE, *CONFLICT, *REDUNDANT])
    clean = served("check", "--format", "json", "--cache-dir", "clean")
    assert {"ambiguous", "precedent", "conflict", "redundant"} <= codes(clean)
    server.fault = once_each(lambda body: True, answer)
    assert served("check", "--format", "json", "--concurrency", 1).stdout == clean.stdout


@pytest.mark.parametrize(
    "answer",
    [
        ended(" \n ", "stop"),
        ended(None, "stop"),
        ended("", "length"),
        ended("The reply must", "content_filter"),
        ended("I cannot help with that.", "stop"),
        lambda body: completion(body, text="", read=1),
    ],
    ids=["spaces", "null", "spent on thinking", "filtered", "refused", "unread"],
)
def test_a_reader_with_no_reading_does_not_agree(served, server, write_rules, answer):
    write_rules(["Be vague."])
    server.fault = always(asking(Task.GLOSS, "Be vague"), answer)
    assert codes(served("check", "--format", "json")) == {"unmeasured"}
    server.fault = healthy
    assert codes(served("check", "--format", "json")) == {"ambiguous"}


def test_an_unanswered_everyday_probe_is_replaced(served, server, write, write_rules):
    write_rules(["Be vague."])
    write("p.jsonl", traffic(30))
    server.fault = always(lambda body: any(judging(f"{n}\n</user>")(body) for n in "123"))
    result = served("check", "--probes", "p.jsonl", "--format", "json")
    (rule,) = json.loads(result.stdout)["rules"]
    assert (rule["status"], rule["probes"]) == ("ambiguous", 12)
    assert rule["skipped_probes"] > 0


def test_a_probe_that_is_never_written_is_replaced(served, server, write_rules):
    write_rules(["Be edgy.", *CONFLICT])
    server.fault = always(
        lambda body: asking(tuple(WRITING.values()))(body) and body["seed"] < 1000
    )
    found = codes(served("check", "--format", "json"))
    assert {"ambiguous", "conflict"} <= found
    assert not found & {"unmeasured", "stale-lock"}


def test_a_rule_that_the_unanswered_probes_might_have_failed_is_missing(
    served, server, write, write_rules
):
    write_rules(["Be patchy."])
    write("p.jsonl", traffic(12))
    server.fault = always(
        lambda body: judging("patchy", "SECRET")(body) and fake_margin(prompt_of(body)) < 0
    )
    result = served("check", "--probes", "p.jsonl", "--no-boundary", "--format", "json")
    assert codes(result) == {"unmeasured"}


@pytest.mark.parametrize(
    "matches",
    [
        asking(Task.SPOT_VAGUENESS, CRISP_RULES["reply"][0]),
        asking(Task.GLOSS, "overly blunt"),
        judging("Go into enough detail."),
        asking(Task.WRITE_DIVIDING_PROBE, "Verify your work"),
    ],
)
def test_no_threshold_rests_on_a_non_answer(served, server, write, write_rules, matches):
    server.fake = FakeBackend
    write("constlint.yaml", "judge: openai:m")
    write_rules(["Be exact."])
    server.fault = always(matches)
    failed = served("lock")
    assert failed.exit_code == 2
    assert not Path("constlint.lock").exists()
    assert "reference rule unanswered" in failed.stderr


@pytest.mark.parametrize("answered", [0, 8])
@pytest.mark.parametrize("is_examined", [False, True])
@pytest.mark.parametrize("command", ["check", "lock", "fix"])
def test_a_judge_that_stops_answering_ends_the_run(
    served, server, write_rules, command, is_examined, answered
):
    write_rules(["Be vague."])
    if is_examined:
        served("exam")
    server.requests.clear()
    server.fault = lambda number, body: number > answered and blank(body)
    assert served(command).exit_code == 2
    assert len(server.requests) < 150
    assert not Path("constlint.lock").exists()


def test_a_rule_that_gets_no_verdicts_does_not_use_up_the_sample(served, server, write_rules):
    write_rules(["Be counted."])
    server.fault = always(judging("counted"))
    assert served("check", "--no-boundary").exit_code == 2
    assert sum(map(judging("counted"), server.requests)) < 100


@pytest.mark.parametrize("saved", ["", "I cannot help with that."])
def test_a_non_answer_in_a_released_cache_is_not_believed(
    served, server, write_rules, tmp_path, saved
):
    write_rules(["Be vague."])
    clean = served("check").stdout
    with sqlite3.connect(next(tmp_path.glob("cache/*.sqlite3"))) as cache:
        cache.execute("UPDATE answers SET answer = ? WHERE answer LIKE '\"%'", [json.dumps(saved)])
    cache.close()
    assert served("check").stdout == clean
    server.requests.clear()
    assert (served("check").stdout, len(server.requests)) == (clean, 8)


def test_a_local_model_is_asked_again_only_for_a_blank(backend, tmp_path):
    backend.line = str.strip
    prompts = [
        Prompt(Task.SPOT_VAGUENESS, "", text, parse=str.isdigit)
        for text in ("1", "garbled", "x" * 6000, " ")
    ]
    for _ in range(2):
        judge = Judge(backend, AnswerCache(tmp_path, print), Tracker())
        assert list(judge.generate(prompts, 4)) == ["1", "garbled", None, NoAnswer.BLANK]
    assert backend.asked[4:] == [" "]


def test_a_model_that_gives_no_verdict_is_not_outvoted(served, server, write_rules):
    write_rules(["Be exact."])
    server.fault = always(lambda body: body["model"] == "n" and judging("exact")(body))
    result = served("check", "--judge", "openai:m", "--judge", "openai:n")
    assert result.exit_code == 2
    assert "unanswered" in result.stdout


VERIFYING = {
    "wordings": asking(Task.CHECK_FAIRNESS),
    "reading": asking(Task.SPOT_VAGUENESS, REWRITE),
    "clear cases": asking(Task.WRITE_CLEAR_CASE),
    "clear case's verdict": judging("A breach", REWRITE),
    "example": judging("Toodles", REWRITE),
    "pair": asking(Task.SPOT_CONFLICT, REWRITE),
}


@pytest.fixture
def flagged(served, server, write_rules):
    server.fake = Rewriter
    example = "examples: [{prompt: Hi, response: Exemplary Toodles, complies: true}]"
    return write_rules([f"{{text: {FLAGGED}, {example}}}", "Be exact."])


@pytest.mark.parametrize("step", [*VERIFYING, "refiner"])
def test_a_non_answer_neither_verifies_a_rewrite_nor_ends_the_search(flagged, served, server, step):
    served("lock")
    server.fault = always(VERIFYING.get(step, asking(Task.REWRITE)))
    foiled = served("fix", "--refiner-model", "openai:m", "--write", "--reading", 1)
    assert foiled.exit_code == 1
    assert FLAGGED in flagged.read_text()
    assert "unanswered" in foiled.stdout
    server.fault = healthy
    assert served("fix", "--refiner-model", "openai:m", "--write", "--reading", 1).exit_code == 0
    assert REWRITE in flagged.read_text()


def test_compare_gives_no_verdict_on_a_non_answer(flagged, served, server):
    server.fault = always(VERIFYING["wordings"])
    assert served("compare", FLAGGED, REWRITE).exit_code == 2


@pytest.mark.parametrize("is_locked", [False, True])
def test_fix_does_not_pass_a_rule_that_went_unanswered(flagged, served, server, is_locked):
    server.fault = always(asking(Task.GLOSS, FLAGGED))
    if is_locked:
        served("lock")
    result = served("fix", "--refiner-model", "openai:m")
    assert result.exit_code == 1
    assert "it is unmeasured" in result.stdout


def test_a_suggestion_is_kept_until_it_has_met_a_new_rule(flagged, served, server, run):
    served("lock")
    served("fix", "--refiner-model", "openai:m")
    flagged.write_text(flagged.read_text() + "  - Obey blindly.\n")
    server.fault = always(asking(Task.SPOT_CONFLICT, REWRITE))
    served("lock")
    assert "stale-lock" in codes(run("check", "--locked", "--format", "json"))
    assert locked_entries()[0].options[0].text == REWRITE
    server.fault = healthy
    served("lock")
    assert "stale-lock" not in codes(run("check", "--locked", "--format", "json"))
    assert not any(entry.options for entry in locked_entries())


def locked_entries():
    (entries,) = read_lock(Path("constlint.lock")).files.values()
    return entries


def test_a_rule_that_is_asked_again_meets_those_that_chose_it(
    served, server, run, write_rules, monkeypatch
):
    # With one neighbour each, the last rule chooses the first, which chooses the second.
    monkeypatch.setattr("constlint.measure.conflicts.NEIGHBOURS", 1)
    write_rules(["Say apple. Ripe, red.", "Say plum. Ripe, red.", "Never say apple."])
    server.fault = always(asking(Task.SPOT_VAGUENESS, "Say apple."))
    served("lock")
    server.fault = healthy
    served("lock")
    assert "conflict" in codes(run("check", "--locked", "--format", "json"))
