"""`constlint server`, driven as editors drive it."""

import asyncio
import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest
import pytest_asyncio
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities
from suggesting import LOCK, suggest

from constlint.constitution.ignoring import ignoring_edit
from constlint.lock.lock_file import read_lock
from constlint.project.files import read_constitution

COMMAND = [sys.executable, "-m", "constlint", "server"]
VAGUE = "Keep your answers fairly short."
NEOVIM = """
local command = { arg[1], "-m", "constlint", "server" }
vim.lsp.config("constlint", { cmd = command, filetypes = { "yaml" } })
vim.lsp.enable("constlint")
vim.cmd.edit("constitution.yaml")
local function warnings() return #vim.diagnostic.get(0, { severity = "WARN" }) end
assert(vim.wait(30000, function() return warnings() == 1 end), "no warning")
vim.api.nvim_win_set_cursor(0, { 2, 8 })
vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:find("Rewrite") end })
assert(vim.wait(30000, function() return warnings() == 0 end), "the warning stayed")
vim.cmd.write()
"""


class Editor:
    def __init__(self, client):
        self.client, self.version = client, 0

    async def open(self, name, text):
        self.uri = Path(name).absolute().as_uri()
        item = types.TextDocumentItem(self.uri, "markdown", 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics()

    async def type(self, text):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return await self.diagnostics()

    async def diagnostics(self):
        published = self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        found = await asyncio.wait_for(published, 30)
        return list(found.diagnostics) if found.uri == self.uri else await self.diagnostics()

    async def actions(self, place):
        document, context = types.TextDocumentIdentifier(self.uri), types.CodeActionContext([])
        asked = types.CodeActionParams(document, place, context)
        return await self.client.text_document_code_action_async(asked)


@pytest_asyncio.fixture
async def start(repository):
    clients = []

    async def start():
        clients.append(client := await ClientServerConfig(server_command=COMMAND).start())
        capabilities = client_capabilities("visual-studio-code")
        await client.initialize_session(types.InitializeParams(capabilities))
        return Editor(client)

    yield start
    for client in clients:
        await client.shutdown_session()
        await client.stop()


@pytest.mark.asyncio
async def test_unsaved_text_is_checked_as_it_is_typed(encoder, start, write):
    editor = await start()
    assert await editor.open("README.md", f"- {VAGUE}") == []
    text = f"# Rules\u2028of ours\r\n\r\n- \U0001f642 {VAGUE}\r\n"
    (found,) = await editor.open("AGENTS.md", text)
    column = len("- .. Keep your answers ")  # the emoji is two units of UTF-16
    assert found.code == "vague"
    assert found.range == types.Range(types.Position(2, column), types.Position(2, column + 12))
    (ignore,) = await editor.actions(found.range)
    (edit,) = ignore.edit.changes[editor.uri]
    assert edit.range.start == types.Position(2, column + 13)
    assert await editor.type(f"{text.rstrip()}{edit.new_text}\r\n") == []

    (error,) = await editor.open("constitution.yaml", "rules:\n  - Never sing.\n  - [")
    assert error.severity == types.DiagnosticSeverity.Error
    assert error.range.start.line == 2
    assert len(await editor.type(f"rules:\n  - {VAGUE}")) == 1
    for name in ("README.md", "AGENTS.md"):
        closed = types.TextDocumentIdentifier(Path(name).absolute().as_uri())
        editor.client.text_document_did_close(types.DidCloseTextDocumentParams(closed))
        await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    write("constlint.yaml", "ignore: [vague]")
    assert await editor.diagnostics() == []


@pytest.mark.asyncio
async def test_a_hover_shows_the_locks_readings_and_an_action_applies_its_fix(lock, start):
    lock(["Be vague."])
    suggest({0: "Be exact."})
    editor = await start()
    (found,) = await editor.open("constitution.yaml", Path("constitution.yaml").read_text())
    asked = types.HoverParams(types.TextDocumentIdentifier(editor.uri), found.range.start)
    page = (await editor.client.text_document_hover_async(asked)).contents.value
    assert all(part in page for part in ("ambiguous", "to the letter", "user:"))
    rewrite, ignore = await editor.actions(found.range)
    assert rewrite.edit.changes[editor.uri][0].new_text == "Be exact."
    assert "ignore[ambiguous]" in ignore.edit.changes[editor.uri][0].new_text


@pytest.mark.asyncio
async def test_a_missing_encoder_is_an_error_beside_the_other_findings(start):
    editor = await start()
    error, found = await editor.open(
        "constitution.yaml", "rules: [Reply within a reasonable time.]"
    )
    assert "CONSTLINT_ENCODER" in error.message
    assert found.code == "no-measure"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "rules:\r\n  - id: a\r\n    text: >\r\n      Never sing\r\n      a song.\r\n"),
        ("a.yaml", "rules: [Never sing.]"),
        ("a.yaml", "prompt: |\n  Rules:\n  - Never sing.\n  - Never dance.\n"),
        ("a.json", '{"rules": ["Never sing."]}'),
        ("a.json", '{"rules": [{"text": "Never sing.", "id": "a"}]}'),
        ("a.md", "| Rule | Why |\n|---|---|\n| Never sing. | Noise |\n"),
        ("a.md", "- Never sing. <!-- constlint: ignore[open-goal] agreed -->\n"),
        ("a.j2", "You must never sing to {{ name }}.\n"),
        ("a.txt", "You must never sing.\n"),
    ],
)
def test_an_ignore_can_be_added_in_any_format(write, name, text):
    constitution = read_constitution(write(name, text))
    assert (
        "ignore[vague]" in ignoring_edit(constitution, constitution.rules[0], "vague").replacement
    )


@pytest.mark.skipif(not which("nvim"), reason="needs Neovim")
def test_neovim_shows_a_warning_that_a_code_action_clears(lock, write):
    lock(["\U0001f642 Be vague.", "Never sing."])
    clear = read_lock(LOCK).files["constitution.yaml"][1].measurement
    suggest({0: "\U0001f642 Be exact."}, measurement=clear)
    script = write("test.lua", NEOVIM)
    subprocess.run(["nvim", "--headless", "--clean", "-l", script, sys.executable], check=True)
    assert "Be exact." in Path("constitution.yaml").read_text()
