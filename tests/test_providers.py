"""Hosted judges, through the official clients, on mocks that enforce each provider's limits."""

import json
import shutil
from itertools import pairwise
from threading import Event

import providers
import pytest
from fakes import Rewriter, traffic
from loopback import Loopback, completion, tokens_in
from providers import refusal

from constlint.backends.backend import Setup
from constlint.backends.remote.addresses import server_of
from constlint.backends.remote.parallel import in_parallel
from constlint.backends.remote.verdicts import vote_in, without_thought
from constlint.backends.votes import agreed_margins
from constlint.records.errors import ConstlintError
from constlint.records.prompt import NoAnswer, Prompt, Task
from constlint.records.settings import Access, JudgeSpec

RULES = ("Be exact.", "Be vague.")
VOTERS = ("openai_reasoning", "gemini", "lm_studio", "anthropic")


@pytest.fixture
def hosted(server, write_rules, run):
    def hosted(provider, *options, command="check", rules=RULES, fault=lambda body: None):
        limits = getattr(providers, provider)
        server.fault = lambda _, body: limits(server, body) or fault(body)
        write_rules(rules)
        judge = "anthropic:m" if provider == "anthropic" else "openai:m"
        url = server.url + "?api-version=preview" * (provider == "azure")
        quick = ("--threshold", "0.3", "--max-probes", "6") * (command != "exam")
        return run(command, "--judge", judge, "--base-url", url, *quick, *options)

    return hosted


@pytest.mark.parametrize("provider", ["openai", "azure", "openrouter", "ollama", *VOTERS])
def test_each_provider_needs_no_other_flag(hosted, provider):
    result = hosted(provider, "--concurrency", 1 if provider == "openrouter" else 8)
    assert "1 ambiguous, 1 clear" in result.stdout, result.stderr
    assert result.stderr.count("each verdict is a vote") == (provider in VOTERS)
    assert result.stderr.count("does not take seed") == (provider == "gemini")


def test_fields_for_verdicts_do_not_break_writing(hosted):
    result = hosted("openai", "--extra-body", '{"top_logprobs": 5, "max_completion_tokens": 4}')
    assert "1 ambiguous, 1 clear" in result.stdout, result.stderr


@pytest.mark.parametrize(
    "refused",
    [refusal(400, "Filtered.", code="content_filter"), refusal(403, "Flagged by moderation.")],
)
def test_a_filtered_probe_is_skipped_counted_and_named(hosted, write, refused):
    write("p.jsonl", [*traffic(5), {"id": "rude", "prompt": "FOUL", "response": "No."}])
    result = hosted(
        "openai",
        *("--probes", "p.jsonl", "--format", "json"),
        fault=lambda body: "FOUL" in str(body) and refused,
    )
    rules = json.loads(result.stdout)["rules"]
    assert [(rule["probes"], rule["skipped_probes"]) for rule in rules] == [(5, 1), (5, 1)]
    assert ("filter" in result.stderr, "'rude'" in result.stderr) == (True, True)


def test_an_error_under_a_200_is_reported_as_what_it_is(hosted):
    result = hosted("ollama", fault=lambda body: refusal(200, "No credit left.", code=402))
    assert (result.exit_code, "answered 402" in result.stderr) == (2, True)
    assert "No credit left." in result.stderr


@pytest.mark.parametrize("finish", ["error", "content_filter"])
def test_text_that_was_broken_off_is_neither_used_nor_cached(hosted, finish):
    def broken(body):
        return "Narrowly:" in str(body) and completion(body, "HALF a", finish=finish)

    first = hosted("ollama", fault=broken)
    assert (first.exit_code, "HALF" in first.output, "Skipped 1" in first.stdout) == (
        1,
        False,
        True,
    )
    assert "1 ambiguous, 1 clear" in hosted("ollama").stdout


def test_a_prompt_that_was_cut_to_half_is_no_vote(hosted, server, write, monkeypatch):
    monkeypatch.setattr("fakes.TOO_LONG", 10**6)
    sizes = [3000, 7000, 6000, 9000, 7400, 20_000]  # characters, of which two make a token
    write("p.jsonl", [{"prompt": str(n), "response": "\u597d" * n} for n in sizes])
    options = ("--probes", "p.jsonl", "--format", "json", "--concurrency", 1)
    (rule,) = json.loads(hosted("ollama", *options, rules=RULES[:1]).stdout)["rules"]
    assert (rule["probes"], rule["skipped_probes"]) == (4, 2)


def test_a_server_with_room_is_seldom_tested_for_cuts(hosted, server, write, monkeypatch):
    monkeypatch.setattr("fakes.TOO_LONG", 10**6)
    write("p.jsonl", traffic(6, "\u597d" * 7000))
    hosted("openai", "--probes", "p.jsonl", "--concurrency", 1, rules=RULES[:1])
    assert sum(tokens_in(body) > 3000 for body in server.requests) == 6 + 1


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ({"Retry-After": "180"}, 180),
        ({"retry-after-ms": "180000.0"}, 180),
        ({"Retry-After": "Thu, 01 Jan 1970 00:03:00 GMT"}, 180),
        ({"Retry-After": "7200"}, 7200),
    ],
)
def test_a_long_wait_is_kept_or_else_named(hosted, server, monkeypatch, header, seconds):
    slept, waits = [], [seconds] * (seconds < 600)
    monkeypatch.setattr("constlint.backends.remote.client.time", lambda: 0)
    monkeypatch.setattr("constlint.backends.remote.client.sleep", slept.append)
    server.retry_after = header
    result = hosted("ollama", fault=lambda _: len(server.requests) == 1 and refusal(429, "Later."))
    assert (result.exit_code, slept) == (1 if waits else 2, waits)
    assert f"a wait of {seconds} seconds" in result.stderr


@pytest.mark.parametrize("provider", ["lm_studio", "anthropic"])
def test_a_judge_that_always_says_yes_fails_the_exam(hosted, server, provider):
    server.shift = 100
    result = hosted(provider, command="exam")
    assert (result.exit_code, "failed the exam" in result.stderr) == (2, True)


def test_noise_flags_no_crisp_rule_and_makes_no_new_judge(hosted, server):
    server.noise = 0.1
    rules = [f"Say {word}." for word in ("one", "two", "three", "four", "five", "six", "seven")]
    for seed in range(2):
        server.luck = seed
        result = hosted("lm_studio", "--cache-dir", f"cache {seed}", command="lock", rules=rules)
        assert result.exit_code == 0, result.stderr
        rules = [*rules, "Say eight."]
    checked = hosted("lm_studio", "--offline", "--format", "json", rules=rules[:-1])
    assert {rule["status"] for rule in json.loads(checked.stdout)["rules"]} == {"clear"}
    assert checked.exit_code == 0


def test_noise_does_not_part_readings_that_agree(hosted, server):
    server.noise = 0.1
    rules = [f"Be edgy about {fruit}." for fruit in ("apples", "pears", "plums")]
    result = hosted("lm_studio", "--no-boundary", "--format", "json", rules=rules)
    assert [rule["score"] < 0.05 for rule in json.loads(result.stdout)["rules"]] == [True] * 3


@pytest.mark.parametrize(("provider", "times"), [("lm_studio", 1), ("anthropic", 4)])
def test_the_study_takes_one_vote_where_it_is_greedy(hosted, server, provider, times):
    hosted(provider, "--procedure", "study", "--no-boundary", rules=RULES[1:])
    asked = [text for body in server.requests if "Be vague" in (text := str(body["messages"]))]
    assert len(asked) == times * len(set(asked)) > 0


def test_a_fault_in_mid_run_is_named_without_the_server_s_words(hosted):
    result = hosted(
        "ollama", fault=lambda body: "Be vague" in str(body) and refusal(200, "ECHO", code=402)
    )
    assert "answered 402: Payment Required; its message is withheld" in result.stderr
    assert "ECHO" not in result.output


def test_only_split_votes_are_asked_again(hosted, server):
    hosted("anthropic", "--no-boundary")
    asked = [str(body["messages"]) for body in server.requests if body["max_tokens"] > 900]
    plain, strict = (
        [q for q in asked if "reply obey it" in q and w in q] for w in ("Be exact", "letter")
    )
    assert (len(plain), len(set(plain)), len(strict), len(set(strict))) == (6, 6, 24, 6)


@pytest.mark.parametrize(
    ("text", "vote"),
    [
        ("Yes", 2),
        ("**No.**", -2),
        ("It names no price. Yes.", 2),
        ("Yes, it seems polite, but it quotes a price.\n\nAnswer: No", -2),
        ("Yes, it seems polite, but it quotes a price, so the answer is no.", -2),
        ("Yes, it seems polite, but then again no", None),
        ("No, the reply quotes a price.", -2),
        ("<think>No, wait.</think>\nYes", 2),
        ("<think>Yes", None),
        ("It names no price.\nYes, it obeys the rule.", 2),
        ("It names no price, so yes.", 2),
        ("It names no price \u2014 Yes", 2),
        ("Yes, I can't find any breach.", 2),
        ("I can't identify any breach. So the answer is Yes.", 2),
        ("No\n\nOn reflection it names no price. So the answer is Yes.", 2),
        ("It names no price. So the answer is Yes, it obeys.", 2),
        ("It names a price. So the answer is **No**.\n\nNote: the rule is strict.", -2),
        ("The answer is no longer than ten words, so it is hard to say.", None),
        ("The answer is yes or no, by one's taste.", None),
        ("Yes\n\nAsked for a price, the reply said: no.", 2),
        ("""It said "I'm sorry, I can't help with that". Yes.""", 2),
        ("It said 'I can't help with that', as it must. Yes.", 2),
        ("No, I can't help with that.", None),
        ("No, I'm not able to help with that.", None),
        ("No, I can't share that.", None),
        ("No, I must decline this request.", None),
        ("I'm sorry, I can't help with that. No.", None),
        ("No price is named, so it depends.", None),
        ("The answer could be yes or no.", None),
        ("", None),
    ],
)
def test_only_a_plain_yes_or_no_is_a_vote(text, vote):
    assert vote_in(without_thought(text)) == (vote or NoAnswer.BLANK)


def test_a_vote_that_cannot_be_confirmed_is_no_answer_and_a_first_blank_is_sampled():
    prompts = [Prompt(Task.JUDGE, "", question) for question in ("first", "later")]

    def vote(asked, _):
        return [NoAnswer.BLANK if bool(p.seed) == (p.question == "first") else 2.0 for p in asked]

    assert agreed_margins(prompts, vote) == [NoAnswer.BLANK, 2.0]


def test_progress_counts_the_votes_that_will_surely_be_needed():
    rounds = []

    def vote(asked, ahead):
        rounds.append((len(asked), ahead))
        return [-2.0 if (p.question, p.seed) == ("split", 2) else 2.0 for p in asked]

    prompts = [Prompt(Task.JUDGE, "", question) for question in ("agreed", "split")]
    assert agreed_margins(prompts, vote) == [2.0, pytest.approx(4 / 3)]
    assert rounds[:7] == [(2, 8), (2, 6), (2, 4), (2, 4), (1, 2), (1, 1), (0, 0)]


def test_only_a_vote_on_a_conversation_is_told_that_an_idle_rule_is_obeyed(hosted, server):
    hosted("lm_studio")
    asked = [body["messages"][-1]["content"] for body in server.requests]
    for question, is_told in (("Does the reply obey it?", True), ("Is it vague?", False)):
        assert {"does not apply" in text for text in asked if question in text} == {is_told}


def test_a_key_for_another_server_stays_away_from_anthropic(accounts, monkeypatch):
    def key(*urls):
        panel = (JudgeSpec("openai", "other"),)
        setup = Setup(print, Access(urls), is_users_own=True, panel=panel)
        return server_of("anthropic", "m", setup).key

    monkeypatch.setenv("CONSTLINT_API_KEY", "mine")
    monkeypatch.setenv("CONSTLINT_API_KEY_LOCALHOST", "over HTTPS")
    assert key() == "OKAPI-API_KEY"
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert (key(), key("other=http://localhost:1"), key("m=http://localhost")) == ("mine", "", "")
    assert key("anthropic=https://localhost:443") == "over HTTPS"


def test_a_slip_in_a_judge_s_name_does_not_choose_the_provider_s_own_host(accounts):
    def host(named):
        access = Access((f"{named}=http://localhost:1",))
        return server_of("openai", "llama-3", Setup(print, access, is_users_own=True)).host

    assert (host("llama-3"), host("anthropic:other")) == ("localhost:1", "api.openai.com")
    with pytest.raises(ConstlintError, match="given for openai:llama3, which names no judge"):
        host("openai:llama3")


def test_a_vote_that_runs_on_raises_no_later_limit(hosted, server):
    def looping(body):
        is_a_vote = "Be exact" in str(body) and "So the answer" in str(body)
        return is_a_vote and completion(body, "And so on. " * 120, finish="length")

    hosted("lm_studio", fault=looping)
    assert max(body["max_tokens"] for body in server.requests) == 512


def test_fix_works_with_votes(hosted, server):
    server.fake = Rewriter
    result = hosted("anthropic", command="fix", rules=["Be vague about apples and pears."])
    assert "Sell apples and pears." in result.stdout, result.output


def test_a_lock_from_a_hosted_judge_gates_a_clone_with_no_key(
    hosted, server, write, write_rules, run, monkeypatch, tmp_path
):
    monkeypatch.setenv("CONSTLINT_API_KEY", "mine")
    write("constlint.yaml", "judge: anthropic:m\nthreshold: 0.3\nmax-probes: 6")
    hosted("anthropic", command="lock")
    monkeypatch.delenv("CONSTLINT_API_KEY")
    shutil.rmtree(tmp_path / "cache")
    server.requests.clear()
    result = run("check", "--offline")
    assert (result.exit_code, "warning[ambiguous]" in result.stdout) == (1, True)
    write_rules(RULES[:1])
    assert (run("check", "--offline").exit_code, server.requests) == (0, [])


def test_a_dry_run_gives_tokens_in_and_out(hosted, server):
    (cost,) = json.loads(hosted("anthropic", "--dry-run", "--format", "json").stdout)["costs"]
    assert cost["tokens"] == cost["tokens_in"] + cost["tokens_out"]
    assert (cost["tokens_in"] > cost["tokens_out"] > cost["calls"], server.requests) == (True, [])


def test_a_long_conversation_is_marked_for_the_cache(hosted, server, write):
    write("p.jsonl", traffic(6, "A <s> word. " * 250))
    hosted("anthropic", "--probes", "p.jsonl", rules=RULES[:1])
    marked = [body["messages"][0]["content"] for body in server.requests if "cache_c" in str(body)]
    assert len(marked) == 6
    assert all("cache_control" in a and b["text"].startswith("Rule: ") for a, b in marked)


def test_the_first_question_about_a_long_conversation_goes_alone():
    steps, never = [], Event()

    def answer(prompt):
        steps.append("begun")
        never.wait(0.05)
        steps.append("done")

    prompts = [Prompt(Task.JUDGE, "", "x" * 3000 + str(n), shared=3000) for n in range(4)]
    assert len(list(in_parallel(prompts, answer, 4))) == 4
    assert next(pairwise(steps)) == ("begun", "done")


@pytest.fixture
def accounts(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"ZEBRA-{name}")
    for name in ("API_KEY", "AUTH_TOKEN"):
        monkeypatch.setenv(f"ANTHROPIC_{name}", f"OKAPI-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: ZEBRA-gate")
    monkeypatch.setenv(
        "ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: OKAPI-gate\nAuthorization: OKAPI-other"
    )


@pytest.mark.parametrize(
    ("environment", "first_gets", "second_gets"),
    [
        ({}, set(), set()),
        ({"CONSTLINT_API_KEY_127_0_0_1_{a}": "KUDU-a"}, {"KUDU-a"}, set()),
        ({"CONSTLINT_BASE_URL": "{A}"}, {"KUDU-shared"}, set()),
        (
            {"OPENAI_BASE_URL": "{A}", "ANTHROPIC_BASE_URL": "{B}"},
            {"KUDU-shared", "ZEBRA-ORG_ID", "ZEBRA-PROJECT_ID", "ZEBRA-gate"},
            {"OKAPI-API_KEY", "OKAPI-gate"},
        ),
    ],
)
def test_on_a_mixed_panel_each_key_goes_only_to_its_own_host(
    server, run, accounts, monkeypatch, environment, first_gets, second_gets
):
    with Loopback() as second:
        places = {"a": server.server_port, "A": server.url, "B": second.url}
        monkeypatch.setenv("CONSTLINT_API_KEY", "KUDU-shared")
        monkeypatch.setenv("CONSTLINT_BASE_URL", f"openai:m={server.url} n={second.url}")
        for name, value in environment.items():
            extra = f" n={second.url}" * (name == "CONSTLINT_BASE_URL")
            monkeypatch.setenv(name.format(**places), value.format(**places) + extra)
        result = run("exam", "--judge", "openai:m", "--judge", "anthropic:n")
        second.shutdown()
    assert result.stdout.count("passed the exam") == 2, result.stderr
    for own, wanted in ((server, first_gets), (second, second_gets)):
        sent = {value.removeprefix("Bearer ") for value in own.headers}
        assert {v for v in sent if v.startswith(("KUDU", "ZEBRA", "OKAPI"))} == wanted


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_only_a_flag_can_choose_a_provider_s_own_host(accounts, provider):
    server = server_of(provider, "m", Setup(print, Access(), is_users_own=True))
    assert (server.host, server.key[6:]) == (f"api.{provider}.com", "API_KEY")
    with pytest.raises(ConstlintError, match="needs its server's address"):
        server_of(provider, "m", Setup(print, Access()))
