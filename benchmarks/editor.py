"""Time the language server's findings after a keystroke, beside a new `check --quick` of it."""

import asyncio
import json
import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import click
from lsprotocol import types
from offline import SCRIPTS, check, write_rules
from pygls.lsp.client import LanguageClient

from constlint.project.files import read_constitution

RULES, TYPED = 200, "abcdefghijklmno"


async def time_keystrokes(path: Path) -> list[tuple[float, float]]:
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue[object]()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def receive(findings: types.PublishDiagnosticsParams) -> None:
        published.put_nowait(findings)

    cache, uri, text = os.environ["CONSTLINT_CACHE_DIR"], path.resolve().as_uri(), path.read_text()
    # Each has a cache of its own, so that the edited rule is new to both.
    await client.start_io(str(SCRIPTS / "constlint"), "server", env=os.environ.copy())
    os.environ["CONSTLINT_CACHE_DIR"] = f"{cache} of the command"
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    opened = types.TextDocumentItem(uri, "yaml", 0, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(opened))
    await published.get()
    check(path, "--quick")
    times = []
    for count in range(1, len(TYPED) + 1):
        edited = text.replace("On day", f"On {TYPED[:count]} day", 1)
        document = types.VersionedTextDocumentIdentifier(version=count, uri=uri)
        changes = [types.TextDocumentContentChangeWholeDocument(edited)]
        started = perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        await published.get()
        seconds = perf_counter() - started
        path.write_text(edited)
        times.append((seconds, check(path, "--quick")[0]))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    texts = [rule.wording.text for rule in read_constitution(data / "study_rules.yaml").rules]
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["CONSTLINT_CACHE_DIR"] = str(Path(folder, "cache"))
        times = asyncio.run(time_keystrokes(write_rules(texts, RULES, locked=False)))
        os.chdir(SCRIPTS)
    server, command = (round(median(own), 3) for own in zip(*times, strict=True))
    click.echo(json.dumps({"server": server, "command": command}))


if __name__ == "__main__":
    main()
