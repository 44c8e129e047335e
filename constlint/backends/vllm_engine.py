"""The `vllm:` backend. Its engine starts when it must answer, and stops to free its memory."""

import json
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import exp, log
from pathlib import Path
from typing import Any

from constlint.backends.backend import Capabilities, Setup, require_extra
from constlint.backends.chat import TEMPLATE_DATE, ChatEncoder, first_line, load_tokenizer
from constlint.records.errors import ConstlintError
from constlint.records.prompt import Prompt, by_prefix
from constlint.records.settings import JudgeSpec

TOKEN_LIMIT = 8192
_BATCH = 512  # prompts between two saves
_SECONDS_TO_STOP = 30
_SHARE_BESIDE_TRAINING = 0.5
# These decide where and how fast the engine runs. Any other argument may change an answer.
_RESOURCE_ARGS = {
    "cpu_offload_gb",
    "disable_log_stats",
    "distributed_executor_backend",
    "enforce_eager",
    "gpu_memory_utilization",
    "kv_cache_memory_bytes",
    "max_num_batched_tokens",
    "max_num_seqs",
    "pipeline_parallel_size",
    "tensor_parallel_size",
}
_FOLDER_ARGS = {"model", "tokenizer", "hf_config_path"}  # keyed by what the folder holds
_QUIET = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


class VllmBackend:
    """Runs a model in a vLLM engine, in a child process."""

    capabilities = Capabilities(holds_a_model=True)

    def __init__(self, model: str | Path, setup: Setup) -> None:
        name, options = JudgeSpec("vllm", model).name, setup.access.engine_args
        is_elsewhere = os.environ.get("CONSTLINT_VLLM_PYTHON")
        require_extra(f"judge {name}", "vllm", "transformers" if is_elsewhere else "vllm")
        from constlint.backends.model_files import describe, find_model

        files = find_model(model, setup)
        config = files.folder / "config.json"
        sizes = json.loads(config.read_bytes()) if config.is_file() else {}
        context = sizes.get("text_config", sizes).get("max_position_embeddings")
        self._options = {
            "model": str(files.folder.absolute()),
            "max_model_len": min(TOKEN_LIMIT, context or TOKEN_LIMIT),
            "enable_prefix_caching": True,
            "load_format": "safetensors",
            **options,
        }
        chosen = (options.get(arg) for arg in ("dtype", "quantization", "kv_cache_dtype"))
        precision = " ".join(["vllm", *filter(None, chosen)])
        limit = self._options["max_model_len"]
        self.identity = files.identity(name, precision, limit)
        telling = {arg: value for arg, value in options.items() if arg not in _RESOURCE_ARGS}
        for arg in _FOLDER_ARGS & telling.keys():
            if os.path.isdir(str(telling[arg])):
                telling[arg] = describe(Path(telling[arg]), setup).revision
        self.cache_key = replace(
            files.key,
            backend="vllm",
            template_date=TEMPLATE_DATE.isoformat(),
            precision=precision,
            token_limit=limit,
            engine_args=telling,
        )
        self.tokens_used = 0
        self._folder, self._say = files.folder, setup.say
        self._worker: subprocess.Popen[str] | None = None

    def score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, float | None]]:
        self._start()
        yes, no = self._answer_tokens
        for answers in self._ask(prompts, lambda _: 1, yes + no):
            yield {
                index: logs and _log_sum(logs[: len(yes)]) - _log_sum(logs[len(yes) :])
                for index, logs in answers.items()
            }

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        self._start()
        for answers in self._ask(prompts, lambda prompt: prompt.answer_limit, None):
            yield {
                index: answer and first_line(self._encoder.decode(answer[0]), has_ended=answer[1])
                for index, answer in answers.items()
            }

    def share_the_card(self) -> None:
        """Leave room for a model in training. An engine would otherwise take nearly all of it."""
        if not self._options.keys() & {"gpu_memory_utilization", "kv_cache_memory_bytes"}:
            self._options["gpu_memory_utilization"] = _SHARE_BESIDE_TRAINING
            self.close()

    def close(self) -> None:
        if self._worker:
            self._stop()
            self._worker = None

    def _ask(
        self, prompts: Sequence[Prompt], limit: Callable[[Prompt], int], tokens: list[int] | None
    ) -> Iterator[dict[int, Any]]:
        order = by_prefix(prompts)
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            encoded = zip(
                batch, self._encoder.encode(prompts[index] for index in batch), strict=True
            )
            # One prompt that is too long would fail its whole batch.
            fitting = {i: ids for i, ids in encoded if len(ids) + limit(prompts[i]) <= self._limit}
            sampling = [
                {"max_tokens": limit(asked), "temperature": asked.temperature, "seed": asked.seed}
                for asked in map(prompts.__getitem__, fitting)
            ]
            reply = self._send(
                {"prompts": [*fitting.values()], "sampling": sampling, "tokens": tokens}
            )
            self.tokens_used += reply["used"]
            yield dict.fromkeys(batch) | dict(zip(fitting, reply["answers"], strict=True))

    def _start(self) -> None:
        if self._worker:
            return
        self._say(f"Loading {self.identity.name}")
        try:
            self._encoder = ChatEncoder(load_tokenizer(self._folder))
            self._answer_tokens = self._encoder.answer_tokens()
        except Exception as error:  # transformers has no base class for a bad model
            raise self._failure(str(error)) from error
        python = os.environ.get("CONSTLINT_VLLM_PYTHON") or sys.executable
        self._worker = subprocess.Popen(
            # -P: neither this folder nor the user's may pose as a package.
            [python, "-P", Path(__file__).with_name("vllm_worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={"VLLM_LOGGING_LEVEL": "WARNING"} | os.environ | _QUIET,
            start_new_session=True,
        )
        self._stop = weakref.finalize(self, _stop, self._worker)
        self._limit = self._send(self._options)["limit"]

    def _send(self, request: object) -> Any:
        assert self._worker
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
            self.close()
            raise self._failure(reply["error"])
        return reply

    def _failure(self, cause: str) -> ConstlintError:
        first, *_ = cause.strip().splitlines() or [""]
        return ConstlintError(f"judge {self.identity.name} failed: {first}")


def _stop(worker: "subprocess.Popen[str]") -> None:
    """End the worker and the processes that vLLM started, which would otherwise keep the GPU."""
    with suppress(subprocess.TimeoutExpired, ValueError):
        worker.communicate(timeout=_SECONDS_TO_STOP)
    with suppress(ProcessLookupError):
        os.killpg(worker.pid, signal.SIGKILL)
    worker.wait()


def _log_sum(logs: Sequence[float]) -> float:
    return max(logs) + log(sum(exp(value - max(logs)) for value in logs))
