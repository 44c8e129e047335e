"""Does a judge that only votes agree with itself when it gives log-probabilities?

It runs the commands against llama-server, through a proxy that counts tokens and may strip those.
The bare model may fail `exam`, so the later commands run with a pass mark of zero.
The votes take hours. A run that is stopped goes on from its journal; delete that to start afresh.
"""

import json
import subprocess
import sys
import urllib.error
import urllib.request
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Any

import click
import yaml
from harness import is_stored, load, store
from servers import SERVED, default_model_served
from tabulate import tabulate

from constlint.backends.cache import digest_of

RULES = 12
THRESHOLD = "0.3"  # calibrating would cost more than the rules do
WAIVED = "import constlint.panel.exam as e, constlint.__main__ as m; e.PASS_MARK = 0; m.run()"
COMMANDS = {
    "logprobs": (("exam",), ("check",)),
    "votes": (("exam",), ("check",), ("lock",), ("fix", "--effort", "small", "--rounds", "1")),
}


class Journal:
    """The server's answers so far. A later run takes each once more, so its counts are whole.

    No mode takes another's, since shared readings would flatter their agreement.
    """

    def __init__(self, file: Path, mode: str) -> None:
        self._file, self._mode, self._writing = file, mode, Lock()
        self._kept = defaultdict[str, deque[Any]](deque)
        file.touch()
        for key, answer in map(json.loads, file.read_bytes().splitlines()):
            self._kept[key].append(answer)

    def post(self, url: str, body: bytes) -> tuple[int, Any]:
        key = digest_of([self._mode, json.loads(body)])
        with suppress(IndexError):
            return 200, self._kept[key].popleft()
        try:
            answer = json.load(urllib.request.urlopen(url, body))
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)
        with self._writing, self._file.open("a") as stream:
            stream.write(json.dumps([key, answer]) + "\n")
        return 200, answer


@contextmanager
def proxy(address: str, journal: Journal, used: Counter[str], *, strips: bool) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = self.rfile.read(int(self.headers["Content-Length"]))
            status, answer = journal.post(address.removesuffix("/v1") + self.path, asked)
            for choice in answer.get("choices", ()) if strips else ():
                choice.pop("logprobs", None)
            usage = answer.get("usage", {})
            used.update(calls=1, read=usage.get("prompt_tokens", 0))
            used.update(written=usage.get("completion_tokens", 0))
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def measure(mode: str, address: str, journal: Journal, rules: list[Any]) -> None:
    record: dict[str, Any] = {}
    used = Counter[str]()
    strips = mode == "votes"
    with TemporaryDirectory() as folder, proxy(address, journal, used, strips=strips) as near:
        Path(folder, "constitution.yaml").write_text(yaml.safe_dump({"rules": rules}))
        judge = ("--judge", f"openai:{SERVED}", "--base-url", near, "--timeout", "600")
        for name, *own in COMMANDS[mode]:
            flags = [*own, *judge, "--cache-dir", "cache"]
            flags += ["--threshold", THRESHOLD] * (name != "exam")
            flags += ["--format", "json"] * (name == "check")
            if name == "fix":
                flagged = (id for id, status in record["statuses"].items() if status == "ambiguous")
                flags += ["--rule", next(flagged, rules[0]["id"])]
            entry = ("-m", "constlint") if name == "exam" else ("-c", WAIVED)
            command = [sys.executable, *entry, name, *flags]
            done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
            click.echo(done.stdout, err=True)
            if done.returncode not in (0, 1) and not (name == "exam" and done.stdout):
                raise click.ClickException(f"{name} did not run to its end")
            record[name] = dict(used)
            used.clear()
            if name == "exam":
                record["marks"] = done.stdout
            if name == "check":
                record["statuses"] = {
                    r["id"]: r["status"] for r in json.loads(done.stdout)["rules"]
                }
            store(f"voting_{mode}", record)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("modes", nargs=-1, type=click.Choice(list(COMMANDS)))
@click.option("--journal", type=Path, default="voting.journal", show_default=True)
@click.option("--replay", is_flag=True, help="Use the stored results, and no model.")
def main(data: Path, modes: tuple[str, ...], journal: Path, replay: bool) -> None:
    if not replay:
        rules = yaml.safe_load((data / "contrast_pairs.yaml").read_bytes())["rules"][:RULES]
        with default_model_served() as address:
            for mode in modes or COMMANDS:
                measure(mode, address, Journal(journal, mode), rules)
    records = {mode: load(f"voting_{mode}") for mode in COMMANDS if is_stored(f"voting_{mode}")}
    by_mode = {mode: record.pop("statuses", {}) for mode, record in records.items()}
    for mode, record in records.items():
        click.echo(f"With {mode}:\n{record.pop('marks')}")
    rows = [
        {"judge": mode, "command": name, **cost}
        for mode, record in records.items()
        for name, cost in record.items()
    ]
    click.echo(tabulate(rows, "keys", "github"))
    if (exact := by_mode.get("logprobs")) and (voted := by_mode.get("votes")):
        click.echo(f"{len(exact.items() & voted.items())} of {len(exact)} statuses match.")
    for mode, statuses in by_mode.items():
        kinds = Counter(id.rpartition("-")[2] for id in statuses if statuses[id] == "ambiguous")
        click.echo(f"With {mode}, {kinds['vague']} vague and {kinds['crisp']} crisp are flagged.")


if __name__ == "__main__":
    main()
