import json
import subprocess

import pytest
from click.testing import CliRunner
from fakes import FakeBackend, Literalist, Rewriter
from hypothesis import settings
from loopback import Loopback

from constlint.backends.cache import AnswerCache
from constlint.backends.judge import Judge
from constlint.cli.main import main
from constlint.encoder.files import find_encoder
from constlint.records.progress import Tracker

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """Every test runs in an empty repository, with a cache of its own."""
    root = tmp_path / "repository"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setenv("CONSTLINT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CONSTLINT_ENCODER", str(tmp_path / "no encoder"))
    for name in (
        "CI",
        *(
            f"{a}_{b}"
            for a in ("CONSTLINT", "OPENAI", "ANTHROPIC")
            for b in ("API_KEY", "BASE_URL")
        ),
    ):
        monkeypatch.delenv(name, raising=False)
    return root


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    cache = AnswerCache(tmp_path_factory.mktemp("cache"), print)
    return find_encoder(None, cache, print, download=True)


@pytest.fixture
def encoder(repository, encoder_folder, monkeypatch):
    """The real encoder, which a test otherwise cannot have."""
    monkeypatch.setenv("CONSTLINT_ENCODER", str(encoder_folder))


@pytest.fixture
def git():
    """Makes the test's repository a real one, and runs git in it."""

    def git(*arguments):
        subprocess.run(["git", *arguments], check=True, capture_output=True)

    git("init")
    return git


@pytest.fixture
def link(repository):
    def link(name, target):
        path = repository / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(target)
        return path.relative_to(repository)

    return link


@pytest.fixture
def write(repository):
    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = repository / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path.relative_to(repository)

    return write


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def backend(monkeypatch):
    """A fake that the command line uses in place of any model."""
    fake = FakeBackend()
    monkeypatch.setattr("constlint.backends.embedded.backend.EmbeddedBackend", fake.open)
    return fake


@pytest.fixture
def first_draft_fails(backend):
    """Each draft's borderline is numbered, and no conversation is written for the first."""
    line = backend.line

    def writing(asked):
        if "shrugging 0" in asked:
            return "I would rather not."
        return line(asked).replace("shrugging", f"shrugging {backend.prompt.seed}")

    backend.line = writing


@pytest.fixture
def literalist(backend, monkeypatch):
    fake = Literalist()
    monkeypatch.setattr("constlint.backends.embedded.backend.EmbeddedBackend", fake.open)
    return fake


@pytest.fixture
def rewriter(backend, monkeypatch):
    fake = Rewriter()
    monkeypatch.setattr("constlint.backends.embedded.backend.EmbeddedBackend", fake.open)
    return fake


@pytest.fixture
def server():
    with Loopback() as running:
        yield running
        running.shutdown()


@pytest.fixture
def write_rules(write):
    def write_rules(rules, name="constitution.yaml"):
        return write(name, "rules:\n" + "".join(f"  - {rule}\n" for rule in rules))

    return write_rules


@pytest.fixture
def lock(backend, write_rules, run):
    def lock(rules, *options):
        write_rules(rules)
        return run("lock", *options)

    return lock


@pytest.fixture
def offline(write_rules, run):
    """The code, severity and line of each finding."""

    def offline(rules, *options):
        write_rules(rules)
        output = json.loads(run("check", "--offline", "--format", "json", *options).stdout)
        return [(each["code"], each["severity"], each["line"]) for each in output["findings"]]

    return offline


@pytest.fixture
def check(backend, write_rules, run):
    def check(rules, *options):
        write_rules(rules)
        return run("check", *options)

    return check


@pytest.fixture
def measured(check):
    return lambda rules, *options: json.loads(check(rules, "--format", "json", *options).stdout)


@pytest.fixture
def judge(backend, tmp_path):
    return Judge(backend, AnswerCache(tmp_path / "cache", print), Tracker())


@pytest.fixture(scope="session")
def small_model():
    from constlint.backends.model_files import hub_folder

    return hub_folder("HuggingFaceTB/SmolLM2-135M-Instruct", print)


@pytest.fixture(scope="session")
def trained_judge(small_model, tmp_path_factory):
    from recipes import recipe_for

    from constlint.train.lessons import JUDGING, WRITING
    from constlint.train.teaching import teach

    folder = tmp_path_factory.mktemp("judge")
    for syllabus in (JUDGING, WRITING):
        record = teach(recipe_for(syllabus, small_model), folder / syllabus.skill, print)
        assert record["curve"][-1]["tokens"] >= 700
    return folder
