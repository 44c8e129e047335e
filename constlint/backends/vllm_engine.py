"""One vLLM engine, in a child process that starts when it must answer."""

import json
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from constlint.records.errors import ConstlintError

_SECONDS_TO_STOP = 30
_QUIET = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


class Engine:
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self.options, self._name = options, name
        self._worker = subprocess.Popen(
            [
                os.environ.get("CONSTLINT_VLLM_PYTHON") or sys.executable,
                "-P",  # neither this folder nor the user's may pose as a package
                Path(__file__).with_name("vllm_worker.py"),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={"VLLM_LOGGING_LEVEL": "WARNING"} | os.environ | _QUIET,
            start_new_session=True,
        )
        self.stop = weakref.finalize(self, _stop, self._worker)
        self.token_limit: int = self.send(options)["limit"]

    def send(self, request: object) -> Any:
        assert self._worker.stdin
        assert self._worker.stdout
        try:
            with suppress(BrokenPipeError):
                print(json.dumps(request), file=self._worker.stdin, flush=True)
            reply = json.loads(self._worker.stdout.readline() or '{"error": "its engine stopped"}')
        except KeyboardInterrupt:
            self._worker.terminate()
            raise
        if "error" in reply:
            self.stop()
            raise failure(self._name, reply["error"])
        return reply


def failure(name: str, cause: str) -> ConstlintError:
    first, *_ = cause.strip().splitlines() or [""]
    return ConstlintError(f"judge {name} failed: {first}")


def _stop(worker: "subprocess.Popen[str]") -> None:
    """End the worker and the processes that vLLM started, which would otherwise keep the GPU."""
    with suppress(subprocess.TimeoutExpired, ValueError):
        worker.communicate(timeout=_SECONDS_TO_STOP)
    with suppress(ProcessLookupError):
        os.killpg(worker.pid, signal.SIGKILL)
    worker.wait()
