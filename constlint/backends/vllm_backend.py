"""The `vllm:` backend. A tuned judge has a second engine, which gives its verdicts."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import exp, log
from pathlib import Path
from typing import Any

from constlint.backends.backend import Capabilities, Setup, require_extra
from constlint.backends.cache import cache_folder, digest_of
from constlint.backends.chat import TEMPLATE_DATE, ChatEncoder, first_line, load_tokenizer
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.embedded.tuning import Tuning, by_adapter, head_for, tuning_for
from constlint.backends.vllm_engine import Engine, failure
from constlint.records.prompt import Prompt, by_prefix
from constlint.records.settings import JudgeSpec

TOKEN_LIMIT = 8192
_BATCH = 512  # prompts between two saves
_SHARE, _WHOLE_CARD, _BESIDE_TRAINING = "gpu_memory_utilization", 0.9, 0.5
_RANKS = (16, 32, 64, 128, 256, 512)  # that vLLM allows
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


class VllmBackend:
    """Runs a model in a vLLM engine, in a child process."""

    def __init__(self, model: str | Path, setup: Setup, *, tuning: Tuning | None = None) -> None:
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
        if "model" not in options:
            tuning = tuning or tuning_for(files.key.weights)
        self.capabilities = Capabilities(holds_a_model=True, is_tuned=bool(tuning))
        self.cache_key = replace(
            files.key,
            backend="vllm",
            tuning=tuning.digest if tuning else "",
            template_date=TEMPLATE_DATE.isoformat(),
            precision=precision,
            token_limit=limit,
            engine_args=telling,
        )
        self.tokens_used = 0
        self._folder, self._say, self._tuning = files.folder, setup.say, tuning
        made_from = [files.key.weights, files.key.config, self.cache_key.tuning]
        self._merged = cache_folder(setup.access.cache_dir) / "merged" / digest_of(made_from)
        self._engines: dict[bool, Engine] = {}  # by whether it gives a tuned judge's verdicts
        self._rank = max(own.rank for own in tuning.adapters.values()) if tuning else 0

    def score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, float | None]]:
        for adapter, indices in by_adapter(prompts, self._tuning).items():
            if adapter and self._tuning:
                yield from self._by_heads(prompts, indices, self._tuning)
                continue
            yes, no = self._encoder.answer_tokens()
            for answers in self._ask(prompts, indices, None, yes + no):
                yield {
                    index: logs and _log_sum(logs[: len(yes)]) - _log_sum(logs[len(yes) :])
                    for index, logs in answers.items()
                }

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        return self.generate_with(None, prompts)

    def generate_with(
        self, adapter: Adapter | None, prompts: Sequence[Prompt]
    ) -> Iterator[dict[int, str | None]]:
        self._rank = max(self._rank, adapter.rank if adapter else 0)
        for own, indices in by_adapter(prompts, self._tuning, adapter).items():
            for answers in self._ask(prompts, indices, own, None):
                yield {
                    index: text and first_line(self._encoder.decode(text[0]), has_ended=text[1])
                    for index, text in answers.items()
                }

    def share_the_card(self) -> None:
        """Leave room for a model in training. An engine would otherwise take nearly all of it."""
        if not self._options.keys() & {_SHARE, "kv_cache_memory_bytes"}:
            self._options[_SHARE] = _BESIDE_TRAINING
            self.close()

    def close(self) -> None:
        while self._engines:
            self._engines.popitem()[1].stop()

    @cached_property
    def _encoder(self) -> ChatEncoder:
        try:
            encoder = ChatEncoder(load_tokenizer(self._folder))
            encoder.answer_tokens()
        except Exception as error:  # transformers has no base class for a bad model
            raise failure(self.identity.name, str(error)) from error
        return encoder

    def _by_heads(
        self, prompts: Sequence[Prompt], indices: list[int], tuning: Tuning
    ) -> Iterator[dict[int, float | None]]:
        from constlint.backends.embedded.merged import verdict_biases, verdict_tokens

        biases, tokens = verdict_biases(tuning), verdict_tokens(self._encoder)
        for answers in self._ask(prompts, indices, tuning.adapters["judging"], tokens):
            heads = {index: head_for(prompts[index].task) for index in answers}
            yield {
                index: logs and logs[heads[index]] - logs[-1] + biases[heads[index]]
                for index, logs in answers.items()
            }

    def _ask(
        self,
        prompts: Sequence[Prompt],
        indices: list[int],
        adapter: Adapter | None,
        tokens: list[int] | None,
    ) -> Iterator[dict[int, Any]]:
        """The log-probabilities of the `tokens`, or with None a written answer."""
        is_merged = bool(adapter and tokens)
        encoder, engine = self._encoder, self._start(is_merged=is_merged)
        lora = None if is_merged or not adapter else [adapter.digest, str(adapter.folder.resolve())]
        order = [indices[place] for place in by_prefix([prompts[index] for index in indices])]
        for start in range(0, len(order), _BATCH):
            batch = {index: prompts[index] for index in order[start : start + _BATCH]}
            if is_merged:
                encoded = encoder.encode_bare(prompt.question for prompt in batch.values())
            else:
                encoded = encoder.encode(batch.values())
            asked = {}
            for (index, prompt), ids in zip(batch.items(), encoded, strict=True):
                most = 1 if tokens else prompt.answer_limit
                if len(ids) + most <= engine.token_limit:  # or it would fail its whole batch
                    sampling = {"temperature": prompt.temperature, "seed": prompt.seed}
                    asked[index] = ids, sampling | {"max_tokens": most}
            reply = engine.send({"asked": [*asked.values()], "tokens": tokens, "lora": lora})
            self.tokens_used += reply["used"]
            yield dict.fromkeys(batch) | dict(zip(asked, reply["answers"], strict=True))

    def _start(self, *, is_merged: bool) -> Engine:
        options = dict(self._options)
        if self._tuning:
            options[_SHARE] = options.get(_SHARE, _WHOLE_CARD) / 2
        if is_merged:
            options["model"] = str(self._merged.absolute())
        elif self._rank:
            rank = next((rank for rank in _RANKS if rank >= self._rank), self._rank)
            options |= {"enable_lora": True, "max_lora_rank": rank}
        if engine := self._engines.get(is_merged):
            if engine.stop.alive and engine.options == options:
                return engine
            engine.stop()
        self._say(f"Loading {self.identity.name}{' for verdicts' * is_merged}")
        if is_merged and self._tuning:
            from constlint.backends.embedded.merged import keep_verdict_model

            try:
                keep_verdict_model(self._folder, self._tuning, self._merged)
            except Exception as error:  # safetensors has its own class for a full disk
                raise failure(self.identity.name, f"{self._merged}: {error}") from error
        self._engines[is_merged] = Engine(self.identity.name, options)
        return self._engines[is_merged]


def _log_sum(logs: Sequence[float]) -> float:
    return max(logs) + log(sum(exp(value - max(logs)) for value in logs))
