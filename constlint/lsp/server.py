"""The language server: it keeps each open constitution checked, and never loads a judge."""

import asyncio
import os
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from constlint.checks import unchecked
from constlint.lock import baseline, lock_file
from constlint.lsp.views import View
from constlint.project.files import upwards
from constlint.project.settings import SETTINGS_NAMES
from constlint.records.document import Document
from constlint.records.errors import ConstlintError, EncoderError, NoRulesError
from constlint.records.finding import Result
from constlint.records.settings import Selection
from constlint.records.unchecked import Cause, Unchecked
from constlint.workflows.session import Session

# Few editors watch files for a server, so it looks at their times itself.
_WATCHED = (*SETTINGS_NAMES, lock_file.NAME, baseline.NAME)
_SECONDS_BETWEEN_LOOKS = 0.5
_NOTHING = Result((), (), ())


class _Checker:
    """Checks one text at a time. Keystrokes that come meanwhile are checked together."""

    def __init__(self, server: LanguageServer, session: Session, *, quick: bool) -> None:
        self._server, self._session, self._quick = server, session, quick
        self._views: dict[str, tuple[object, View]] = {}  # each with the state that it is of
        self._turn = asyncio.Lock()
        self._encoder_fault = ""  # until the next save, so that no keystroke waits for the hub

    async def view(self, uri: str) -> View | None:
        """Bring an open file's view up to date, and publish its diagnostics if they are new."""
        async with self._turn:
            document, name = self._server.workspace.text_documents.get(uri), to_fs_path(uri)
            if document is None or name is None:
                return None
            path, text, number = Path(name), document.source, document.version
            state = (number, text, _stamps(path))
            if uri not in self._views or self._views[uri][0] != state:
                result = await asyncio.to_thread(self._check, path, text)
                if uri not in self._server.workspace.text_documents:
                    return None
                view = View(uri, text, result, self._server.workspace.position_codec)
                self._views[uri] = state, view
                self._publish(uri, view.diagnostics(), number)
            return self._views[uri][1]

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            for uri in list(self._views):
                await self.view(uri)

    def retry_the_encoder(self, uri: str) -> None:
        if self._encoder_fault:
            self._encoder_fault = ""
            self._views.pop(uri, None)

    def forget(self, uri: str) -> None:
        self._views.pop(uri, None)
        self._publish(uri, [], None)

    def _publish(self, uri: str, diagnostics: list[types.Diagnostic], number: int | None) -> None:
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, number)
        )

    def _check(self, path: Path, text: str) -> Result:
        quick = self._quick and not self._encoder_fault
        try:
            if not self._session.covers(path):
                return _NOTHING
            result: Result = self._session.check(
                Document(text, path), quick=quick, offline=not quick
            )
        except EncoderError as error:
            self._encoder_fault = str(error)
            return self._check(path, text)
        except ConstlintError as error:
            cause = Cause.HAS_NO_RULES if isinstance(error, NoRulesError) else Cause.UNREADABLE
            result = _with_fault(_NOTHING, path, str(error), cause)
        return _with_fault(result, path, self._encoder_fault) if self._encoder_fault else result


def _with_fault(result: Result, path: Path, reason: str, cause: Cause = Cause.UNREADABLE) -> Result:
    faults = unchecked.check(Unchecked(str(path), cause, reason), Selection())
    return replace(result, findings=(*faults, *result.findings))


def _stamps(path: Path) -> list[tuple[Path, int, int]]:
    stamps = []
    for file in (folder / name for folder in upwards(path.parent) for name in _WATCHED):
        with suppress(OSError):
            stat = os.stat(file)
            stamps.append((file, stat.st_mtime_ns, stat.st_size))
    return stamps


def serve(*, quick: bool, encoder: str | None) -> None:
    # pygls would misplace an edit to part of a text that holds U+2028 or a form feed.
    server = LanguageServer("constlint", version("constlint"), types.TextDocumentSyncKind.Full)
    # Only the user sees an editor, as only the user sees a terminal.
    with Session(encoder=encoder, show_conversations=True) as session:
        _register(server, _Checker(server, session, quick=quick))
        server.start_io()


def _register(server: LanguageServer, checker: _Checker) -> None:
    @server.feature(types.INITIALIZED)
    async def watch(_: types.InitializedParams) -> None:
        await checker.watch()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    async def check(params: Any) -> None:
        await checker.view(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    async def save(params: types.DidSaveTextDocumentParams) -> None:
        checker.retry_the_encoder(params.text_document.uri)
        await checker.view(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def close(params: types.DidCloseTextDocumentParams) -> None:
        checker.forget(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        view = await checker.view(params.text_document.uri)
        return view.hover(params.position) if view else None

    kinds = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
    async def act(params: types.CodeActionParams) -> list[types.CodeAction]:
        view = await checker.view(params.text_document.uri)
        return list(view.actions(params.range)) if view else []
