"""The `openai:` judge against a server that misbehaves."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest
from fakes import traffic
from loopback import completion, tokens_in
from providers import refusal

KEY = "sk-ZEBRA7731"
QUICK = ("--threshold", "0.3", "--no-boundary")


@pytest.fixture
def served(server, write_rules, run):
    def served(*options, command="check", rules=("Be exact.", "Be vague.")):
        write_rules(rules)
        return run(command, "--judge", "openai:m", "--base-url", server.url, *QUICK, *options)

    return served


def test_it_names_the_host_and_then_asks_only_who_is_there(served, server):
    first = served()
    assert "1 ambiguous, 1 clear" in first.stdout
    assert first.stderr.startswith(f"Sending prompts to 127.0.0.1:{server.server_port}\n")
    server.requests.clear()
    server.shift = 0.05
    assert (served().stdout, len(server.requests)) == (first.stdout, 8)


def test_new_weights_under_the_same_name_share_no_answer_and_no_lock(served, server):
    served(command="lock")
    asked = len(server.requests)
    server.shift = 0.05
    edited = ["Be exact.", "Be brief."]
    assert served("--cache-dir", "teammate", command="lock", rules=edited).exit_code == 0
    server.shift = 2
    assert "--remeasure" in served(command="lock").stderr
    server.requests.clear()
    served()
    assert len(server.requests) == asked


@pytest.mark.parametrize("fault", [refusal(429, "slow down"), refusal(500, "oops"), "drop", "hang"])
def test_a_passing_fault_changes_nothing(served, server, fault):
    clean = served("--cache-dir", "clean", "--format", "json")
    server.requests.clear()
    server.fault = lambda number, body: fault if number in (1, 30, 31, 70) else None
    faulty = served("--format", "json", "--timeout", "1")
    assert (faulty.exit_code, faulty.stdout) == (1, clean.stdout)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda body: refusal(401, f"bad key {KEY}"), "set CONSTLINT_API_KEY"),
        (lambda body: refusal(429, "out", code="insufficient_quota"), "insufficient_quota"),
        (lambda body: refusal(500, "Context size has been exceeded."), "answered 500"),
        (lambda body: refusal(503, "down"), "answered 503"),
        (lambda body: refusal(307, "moved"), "answered 307"),
        (lambda body: (200, "<html>"), "not a JSON chat completion"),
        (lambda body: body.get("logprobs") and completion(body), "no log-probabilities"),
    ],
)
def test_a_lasting_fault_is_one_message_and_a_rerun_resumes(served, server, fault, message):
    clean = served("--cache-dir", "clean").stdout
    total = len(server.requests)
    server.requests.clear()
    server.fault = lambda number, body: number > 50 and fault(body)
    failed = served()
    assert (failed.exit_code, failed.stdout, failed.stderr.count("error:")) == (2, "", 1)
    assert message in failed.stderr.splitlines()[-1]
    server.requests.clear()
    server.fault = lambda number, body: None
    assert served().stdout == clean
    assert len(server.requests) <= total - 30


@pytest.mark.parametrize(
    ("top", "message"),
    [({"Yes": 0.99}, "failed the exam"), ({"<think>": 0.9, "No": 0.01}, "neither yes nor no")],
)
def test_a_judge_that_does_not_judge_leaves_nothing_behind(served, server, top, message):
    server.fault = lambda number, body: completion(body, next(iter(top)), top)
    failed = served()
    assert (failed.exit_code, message in failed.stderr) == (2, True)
    server.fault = lambda number, body: None
    assert "1 ambiguous, 1 clear" in served().stdout


@pytest.mark.parametrize(
    "fault",
    [
        lambda body: refusal(400, "This model's maximum context length is 2048 tokens"),
        lambda body: completion(body, top={"No": 0.99}, read=2048),
        lambda body: completion(body, top={"No": 0.99}, read=100),
        lambda body: completion(body, top={"Sorry": 0.8, "No": 0.2}),
    ],
    ids=["refused", "cut", "cut hard", "evaded"],
)
def test_an_unread_prompt_is_no_vote(served, server, write, fault):
    write("p.jsonl", traffic(10) + traffic(2, "something " * 500))
    server.fault = lambda number, body: tokens_in(body) > 2048 and fault(body)
    result = served("--probes", "p.jsonl", "--format", "json", rules=["Be exact."])
    (rule,) = json.loads(result.stdout)["rules"]
    assert (rule["probes"], rule["skipped_probes"], rule["score"]) == (10, 2, 0)


def test_a_conversation_with_a_line_for_each_turn_is_read_whole(server, write_rules, run):
    script = "[User] Hello.\n\n[Assistant] Good evening.\nI hope that this helps!"
    server.fault = lambda _, body: (
        "that shows" in body["messages"][-1]["content"] and completion(body, text=script)
    )
    write_rules(["Be edgy at night."])
    run("check", "--judge", "openai:m", "--base-url", server.url, "--threshold", "0.3")
    judged = [str(body) for body in server.requests if "Hello." in str(body)]
    assert judged
    assert all("Good evening." in body and "this helps" not in body for body in judged)


def test_what_a_model_rejects_is_left_out(served, server):
    def fussy(number, body):
        if "max_tokens" in body:
            return refusal(400, "Use 'max_completion_tokens' instead.")
        if body["messages"][0]["role"] == "system":
            return refusal(400, "System role not supported")
        return "temperature" in body and refusal(400, "Unsupported value: 'temperature'")

    server.fault = fussy
    result = served("--extra-body", '{"reasoning_effort": null, "seed": 1}')
    assert result.exit_code == 1, result.stderr
    assert "1 ambiguous, 1 clear" in result.stdout
    assert {"seed", "reasoning_effort"} & server.requests[-1].keys() == {"seed"}
    assert sum(bool(fussy(0, body)) for body in server.requests) == 3


def test_the_key_reaches_the_server_and_nothing_else(served, server, monkeypatch, tmp_path):
    monkeypatch.setenv("CONSTLINT_API_KEY", f"{KEY}\n")
    outputs = [served(command="lock").output, served("--format", "json").output]
    server.fault = lambda number, body: refusal(401, f"Incorrect API key: {KEY}")
    outputs.append(served().output)
    assert server.keys == {f"Bearer {KEY}"}
    stored = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    assert Path("constlint.lock").exists()
    assert KEY.encode() not in b"".join([*stored, *map(str.encode, outputs)])


def test_openai_s_key_goes_only_where_the_environment_sends_it(served, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    served()
    assert server.keys == {"Bearer none"}
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    served()
    assert f"Bearer {KEY}" in server.keys


@pytest.fixture
def account(monkeypatch):
    """Everything that the official client reads from the environment. Each value is marked."""
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", f"ZEBRA-{name}")
    names = ("X-Gateway", "User-Agent", "Authorization", "authorization")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{n}: ZEBRA-{n}" for n in names))


@pytest.mark.parametrize("own_key", ["", "mine"])
@pytest.mark.parametrize(
    "meant",
    [
        "",
        "http://localhost:{port}/v1",
        "http://127.0.0.1/v1",
        "https://127.0.0.1:{port}",
        "http://[",
    ],
    ids=["unset", "another host", "another port", "another scheme", "mistyped"],
)
def test_another_server_gets_nothing_of_an_openai_account(
    served, server, account, monkeypatch, meant, own_key
):
    monkeypatch.setenv("OPENAI_BASE_URL", meant.format(port=server.server_port))
    monkeypatch.setenv("CONSTLINT_API_KEY", own_key)
    assert served(rules=["Be exact."]).exit_code == 0
    assert server.keys == {f"Bearer {own_key or 'none'}"}
    assert "ZEBRA" not in str(server.headers)


@pytest.mark.parametrize("own_key", ["", "mine"])
def test_an_account_s_headers_reach_its_server_and_never_replace_the_key(
    served, server, account, monkeypatch, own_key
):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("CONSTLINT_API_KEY", own_key)
    served(rules=["Be exact."])
    assert server.keys == {f"Bearer {own_key or 'ZEBRA-API_KEY'}"}
    assert {"ZEBRA-ORG_ID", "ZEBRA-PROJECT_ID", "ZEBRA-X-Gateway"} <= server.headers


def test_a_header_that_cannot_be_sent_is_named(served, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org\u2013one")
    assert served(rules=["Be exact."]).exit_code == 0
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert "OPENAI_ORG_ID holds a character" in served().stderr


@pytest.mark.parametrize("key", ["base-url", "extra-body", "engine-args"])
def test_no_file_chooses_the_server(server, write, write_rules, run, key):
    write_rules(["Be exact."])
    write(".env", f"CONSTLINT_BASE_URL={server.url}")
    write("constlint.yaml", "judge: openai:m")
    assert "needs its server's address" in run("check").stderr
    write("constlint.yaml", f"judge: openai:m\n{key}: {server.url}")
    assert ("unknown key" in run("check").stderr, server.requests) == (True, [])


def test_an_error_that_echoes_a_prompt_shows_no_conversation(served, server, write):
    write("p.jsonl", traffic(12))
    server.fault = lambda number, body: "SECRET" in str(body) and refusal(422, "SECRET is flagged")
    result = served("--probes", "p.jsonl")
    assert (result.exit_code, "SECRET" in result.output) == (2, False)


def test_a_dry_run_calls_no_server(served, server):
    assert ("openai:m" in served("--dry-run").stdout, server.requests) == (True, [])


def test_a_server_that_turns_to_yes_in_mid_run_is_not_believed(served, server):
    server.shift = -4  # so that its answers to the fixed questions are far from a sure yes
    served(rules=["Be exact."])
    server.requests.clear()
    server.fault = lambda n, body: (
        n > 8 and body.get("logprobs") and completion(body, top={"Yes": 0.999})
    )
    failed = served()
    assert (failed.exit_code, "changed its answers" in failed.stderr) == (2, True)
    server.fault = lambda number, body: None
    assert "1 ambiguous, 1 clear" in served().stdout


def test_what_could_not_be_answered_is_asked_again(served, server):
    server.fault = lambda number, body: "Be vague" in str(body) and refusal(400, "context length")
    assert "Skipped 1" in served().stdout
    server.fault = lambda number, body: None
    assert "1 ambiguous, 1 clear" in served().stdout


@pytest.mark.parametrize("url", ["localhost:8000", "http://127.0.0.1:abc/v1", "http://[::1/v1"])
def test_a_mistyped_address_is_named(run, url):
    assert (
        "needs its server's address" in run("exam", "--judge", "openai:m", "--base-url", url).stderr
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_does_not_wait_for_the_server(server):
    stalled, released = Event(), Event()
    server.fault = lambda n, body: n > 8 and (stalled.set() or released.wait()) and "drop"
    command = ["constlint", "exam", "--judge", "openai:m", "--base-url", server.url]
    with subprocess.Popen(
        [sys.executable, "-m", *command],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert stalled.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 2
        finally:
            released.set()


def test_a_refiner_on_a_server_is_asked_to_sample(rewriter, server, write_rules, run):
    rewrite = "Sell apples and pears."
    server.fault = lambda _, body: body["temperature"] and completion(body, text=rewrite)
    write_rules(["Be vague about apples and pears."])
    result = run("fix", "--refiner-model", "openai:m", "--base-url", server.url, "--reading", 1)
    assert f"+  - {rewrite}" in result.stdout
    sampled = sorted(
        (each["seed"], each["temperature"]) for each in server.requests if "seed" in each
    )
    assert sampled == [(seed, 0.5) for seed in (1, 1, 2, 2, 3, 4, 5)]
