"""Start a real server on a loopback port, and stop it afterwards."""

import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from gguf_file import save_gguf

from constlint.backends.backend import Setup
from constlint.backends.model_files import find_model
from constlint.project.settings import DEFAULT_MODEL

SERVED = "SmolLM3-3B-Q4_0"  # Q8_0 takes nearly twice as long
_PATIENCE = 600  # seconds


@contextmanager
def serving(*command: object) -> Iterator[str]:
    """Yield its address, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    arguments = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    process = subprocess.Popen(arguments, stdout=sys.__stderr__, start_new_session=True)
    try:
        deadline = time.monotonic() + _PATIENCE
        while not _is_up(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start")
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def default_model_served() -> Iterator[str]:
    """The default judge's weights, with no adapter, in llama-server."""
    folder = find_model(DEFAULT_MODEL, Setup(partial(click.echo, err=True))).folder
    with TemporaryDirectory() as scratch:
        path = save_gguf(folder, Path(scratch, f"{SERVED}.gguf"), "Q4_0")
        options = ("--ctx-size", 16384, "--parallel", 8, "--log-disable")
        with serving("llama-server", "--model", path, "--alias", SERVED, *options) as address:
            yield address


def _is_up(port: int) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False
