"""`constlint review` and the action's step, against a mock of GitHub's API."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from github_api import HEAD, TOKEN, GitHub
from markdown_it import MarkdownIt
from runner import ACTION, HOSTILE, HOSTILE_NAME, TERMINAL_ESCAPE, Job, commands
from suggesting import PROBE, change, suggest

from constlint.records.probe import Message, ToolCall

NAME = "constitution.yaml"
NEW = "Never say how a film ends."
ONE = "rules:\n  - Be vague.\n"
PADDING = "# a\n# b\n# c\n# d\n# e\n"


@pytest.fixture(autouse=True)
def github(monkeypatch, tmp_path):
    event = tmp_path / "event.json"
    event.write_text(json.dumps({"pull_request": {"number": 7, "head": {"sha": HEAD}}}))
    with GitHub() as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.setenv("GITHUB_REPOSITORY", "me/mine")
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(event))
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def pull(backend, github, write, run):
    """Opens a pull request whose lock has suggestions, and checks out its merge commit."""

    def pull(head=ONE, texts=None, *, base="", merged=None, name=NAME, **fields):
        github.files[name] = base, head
        assert run("lock", "--no-boundary", "--", write(name, merged or head)).exit_code == 0
        suggest({0: NEW} if texts is None else texts, name, **fields)

    return pull


@pytest.fixture
def review(run):
    def review(*arguments, exit_code=0):
        result = run("review", *arguments)
        assert result.exit_code == exit_code, result.output
        assert TOKEN not in result.output
        assert "Traceback" not in result.output
        return result.output

    return review


@pytest.fixture
def action(tmp_path, monkeypatch):
    def action(**inputs):
        monkeypatch.delenv("GITHUB_TOKEN")
        context = {"steps.install.outputs.python": sys.executable, "github.token": TOKEN}
        done = Job(tmp_path, context).run(ACTION["runs"]["steps"][1:], inputs)
        assert TOKEN not in done.log + done.summary
        return done

    return action


def prose(markdown):
    """What GitHub would search for links and mentions."""
    blocks = MarkdownIt().parse(markdown)
    inline = (child for block in blocks for child in block.children or ())
    return " ".join(each.content for each in (*inline, *blocks) if each.type.startswith(("t", "h")))


@pytest.mark.parametrize(
    ("head", "texts", "expected"),
    [
        (ONE, {0: NEW}, f"rules:\n  - {NEW}"),
        ("rules:\n  - Be vague. # why", {0: NEW}, f"rules:\n  - {NEW} # why"),
        (
            "rules: [Be vague., Be exact., Be vague too.]\n",
            {0: "Say more.", 2: "Say less."},
            "rules: [Say more., Be exact., Say less.]",
        ),
        (
            "rules: [Be\n  vague., Be vague\n  too.]\n",
            {0: "Hum.", 1: "Sing."},
            "rules: [Hum., Sing.]",
        ),
        (
            "rules:\r\n  - >\r\n    Be vague\r\n    and so.\r\n  - Be exact.\r\n",
            {0: "Hum."},
            "rules:\n  - >\n    Hum.\n  - Be exact.",
        ),
        (ONE, {0: "Use ```` for @octocat."}, "rules:\n  - Use ```` for @octocat."),
    ],
    ids=["plain", "last line", "one line", "shared lines", "crlf", "backticks"],
)
def test_committing_the_suggestions_rewrites_the_rules(pull, review, github, head, texts, expected):
    pull(head, texts)
    assert f"with {len(texts)} suggestion" in review()
    (comment,) = github.comments
    assert github.applied(NAME) == expected.split("\n")
    assert "score 0.81 before, 0.12 after" in comment["body"]
    assert "\r" not in comment["body"]


def test_a_bad_file_does_not_keep_back_the_others_suggestions(pull, review, github, write):
    pull()
    write("b/constitution.yaml", "rules: [")
    assert "error: b/constitution.yaml" in review(exit_code=2)
    assert len(github.comments) == 1


def test_a_line_outside_the_diff_goes_in_the_body(pull, review, github):
    base = ONE + PADDING
    pull(f"{base}  - Be vague too.\n", {0: NEW, 1: "Say less."}, base=base)
    assert "1 suggestion on the diff, and 1 in its body" in review()
    (posted,) = github.reviews
    assert github.applied(NAME) == f"{base}  - Say less.".split("\n")
    assert NEW in posted["body"]
    assert f"`{NAME}:2:8`" in posted["body"]


def test_the_mock_refuses_a_line_outside_the_diff(pull, review, monkeypatch):
    monkeypatch.setattr("constlint.github.drafting.line_in_head", lambda *_: 2)
    pull(f"{ONE}{PADDING}# new\n", base=ONE + PADDING)
    assert "422: Unprocessable Entity; line must be part of the diff" in review(exit_code=2)


LONG = "rules:\n  - Be vague\n" + "".join(f"    and {word}\n" for word in "abcdefghijkl")


@pytest.mark.parametrize(
    "opened",
    [
        {"base": ONE},
        {"head": LONG, "base": LONG.replace("and l", "or l")},
        {"head": LONG, "base": LONG.replace("and l", "or l").replace("vague", "so")},
        {"head": "rules:\n  - Be exact.\n", "merged": ONE},
        {"head": f"{ONE}  - Be vague.\n", "merged": f"# base\n{ONE}  - Be vague.\n"},
        {"head": "rules:\n  - &a Be vague.\n  - *a\n"},
        {"texts": {0: f"Say {'`' * 300}."}},
        {"texts": {0: "Say " + "it " * 30_000}},
    ],
    ids=["no patch", "half in", "two hunks", "other text", "twins", "by hand", "fence", "long"],
)
def test_what_cannot_be_placed_surely_goes_in_the_body(pull, review, github, opened):
    pull(**opened)
    assert "0 suggestions on the diff" in review()
    assert "Suggested wording" in github.reviews[0]["body"]


def test_lines_are_the_heads_where_the_base_has_moved_them(pull, review, github):
    head = f"{ONE}  - Be exact.\n"
    pull(head, merged=f"# from the base\n{head}")
    review()
    assert github.applied(NAME) == ["rules:", f"  - {NEW}", "  - Be exact."]


def test_a_twin_is_told_by_its_place(pull, review, github):
    pull("rules:\n- text: Be vague.\n  intent: a\n- text: Be vague.\n  intent: b\n", {1: NEW})
    review()
    assert github.applied(NAME)[1::2] == ["- text: Be vague.", f"- text: {NEW}"]


def test_nothing_is_posted_on_a_head_that_has_moved(pull, review, github):
    pull()
    github.head = "b" * 40
    assert (f"head is not {HEAD}" in review(), github.reviews) == (True, [])


def test_a_rerun_posts_only_what_is_new_however_many_pages_there_are(pull, review, github):
    github.files = {f"a{number}.txt": ("", "a\n") for number in range(200)}
    github.reviews = [{"body": None, "comments": [{"body": "Hm."}]}] * 150
    base = ONE + PADDING
    pull(f"{base}  - Be vague too.\n  - Be vague again.\n", {0: NEW, 1: "Hum."}, base=base)
    assert "1 suggestion on the diff, and 1 in its body" in review()
    assert ("there already" in review(), len(github.reviews)) == (True, 151)
    suggest({2: "Sing."})
    assert "1 suggestion on the diff, and 0 in its body" in review()
    assert "- Sing." in github.comments[-1]["body"]


def test_a_body_with_no_room_says_so_and_the_next_run_goes_on(pull, review, github):
    head = "rules:\n" + "".join(f"  - Be vague {number}.\n" for number in range(40))
    pull(head, {n: f"Say {n} " + "it " * 600 for n in range(40)}, base=head)
    review(), review()
    first, second = (each["body"] for each in github.reviews)
    assert ("Left out" in first, (first + second).count("Suggested wording")) == (True, 40)


@pytest.mark.parametrize("in_diff", [True, False])
def test_users_text_makes_no_link_or_mention(pull, review, github, in_diff):
    head = json.dumps({"rules": [{"id": "@octocat", "text": f"Be vague. {HOSTILE}"}]})
    name = f"{HOSTILE_NAME}/{NAME}"
    pull(head, {0: f"Hum. {HOSTILE}"}, base="" if in_diff else head, name=name)
    assert not TERMINAL_ESCAPE.search(review())
    (posted,) = github.comments if in_diff else github.reviews
    assert "@octocat" in posted["body"]
    assert not any(each in prose(posted["body"]) for each in ("@", "example.org", "<img", "#1"))


def test_paths_start_at_the_repositorys_root(pull, review, github, monkeypatch):
    pull(name=f"policy/{NAME}")
    monkeypatch.chdir("policy")
    review()
    assert [each["path"] for each in github.comments] == [f"policy/{NAME}"]


def test_a_private_conversation_is_not_posted(pull, review, github):
    pull()
    steps = (Message("assistant", "", (ToolCall("butler", "butler", "butler"),)),)
    probe = replace(PROBE, private=True, history=steps, steps=steps, rival="butler")
    suggest({0: NEW}, changes=(change(probe),))
    review()
    assert (len(github.comments), "butler" in json.dumps(github.reviews)) == (1, False)


def test_an_accepted_finding_is_not_posted(pull, review, github, run):
    pull()
    run("baseline")
    assert ("no suggestion" in review(), github.requests) == (True, [])


def test_a_read_only_token_is_a_notice(pull, review, github):
    pull()
    github.may_write = False
    assert ("needs `pull-requests: write`" in review(), github.reviews) == (True, [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((403, {"message": "You have exceeded a secondary rate limit"}), "403: You have exceeded"),
        ((401, {"message": f"Bad credentials {TOKEN}"}), "401: Bad credentials [token]"),
        ((502, "<html>"), "502: Bad Gateway"),
        ((302, ""), "302"),
        ((307, ""), "307"),
        ((200, "<html>"), "did not answer as GitHub's API does"),
        ((200, [1]), "did not answer as GitHub's API does"),
        ((None, ""), "cannot be reached"),
    ],
)
def test_any_other_failure_is_an_error_and_no_redirect_is_followed(
    pull, review, github, fault, cause
):
    pull()
    github.fault = fault
    assert cause in review(exit_code=2)
    assert not any("elsewhere" in each for each in github.requests)


@pytest.mark.parametrize("name", ["API_URL", "REPOSITORY", "EVENT_PATH", "TOKEN"])
def test_nothing_has_a_default(pull, review, github, monkeypatch, name):
    pull()
    monkeypatch.delenv(f"GITHUB_{name}")
    assert (f"GITHUB_{name}" in review(exit_code=2), github.requests) == (True, [])


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("API_URL", "x{url}", "http(s) URL"),
        ("API_URL", "http://me:pw@127.0.0.1:{port}", "no user name"),
        ("REPOSITORY", "me/..", "OWNER/NAME"),
        ("TOKEN", f"{TOKEN}\nx", "no token has"),
        ("EVENT_PATH", NAME, "not an event"),
    ],
)
def test_a_bad_variable_is_named(pull, review, github, monkeypatch, name, value, cause):
    pull()
    monkeypatch.setenv(f"GITHUB_{name}", value.format(url=github.url, port=github.server_port))
    assert (cause in review(exit_code=2), github.requests) == (True, [])


def test_flags_stand_in_for_the_event(pull, review, github, tmp_path):
    pull()
    Path(tmp_path, "event.json").write_text('{"ref": "refs/heads/main"}')
    assert ("not for a pull request" in review(), github.requests) == (True, [])
    assert "go together" in review("--pull-request", 7, exit_code=2)
    assert "Posted a review" in review("--pull-request", 7, "--commit", HEAD)


def test_the_action_posts_a_review_of_its_paths_and_still_fails(pull, action, github):
    pull()
    pull(name="--my rules.yaml")
    done = action(review="true", paths="--my rules.yaml\r\n")
    assert (done.status, "Posted a review" in done.log) == (1, True), done.log
    assert [each["path"] for each in github.comments] == ["--my rules.yaml"]


def test_the_action_posts_nothing_unless_it_is_asked_to(pull, action, github):
    pull()
    assert (action().status, github.requests) == (1, [])


def test_a_read_only_token_does_not_fail_the_action(pull, action, github):
    pull("rules:\n  - Never name figs, pears, etc.\n")
    github.may_write = False
    done = action(review="true")
    assert (done.status, "needs `pull-requests: write`" in done.log) == (0, True), done.log


def test_a_failed_review_is_an_error_of_the_action(pull, action, github):
    pull()
    github.fault = 500, {"message": HOSTILE}
    done = action(review="true")
    warning, error = commands(done.log)
    assert (done.status, warning.name, error.name) == (2, "warning", "error")
    assert "answered 500" in error.message
