"""Run a transformers model over prefix trees, so that shared tokens are computed once."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from safetensors.torch import load_file
from torch import Tensor, nn

from constlint.backends.chat import ChatEncoder, first_line, load_tokenizer
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.embedded.arithmetic import (
    SparingRows,
    compute_in_float32,
    fuse_norms,
    slice_wide_steps,
)
from constlint.backends.embedded.decoding import Answer
from constlint.backends.embedded.earlier_tree import EarlierTree, Start
from constlint.backends.embedded.int8 import INTEGER_PRECISIONS, multiply_in_integers
from constlint.backends.embedded.machine import release_freed_memory
from constlint.backends.embedded.packed_file import PackedFile
from constlint.backends.embedded.prefix_tree import (
    Numbered,
    TreePass,
    depth_first,
    groups_within,
    plan_passes,
)
from constlint.backends.embedded.tree_attention import IMPLEMENTATION, TreeAttention
from constlint.backends.embedded.tuning import Tuning, by_adapter, head_for
from constlint.records.prompt import Prompt, by_prefix

_MAX_BRANCHES = 64  # with the token limit, this bounds the memory that generation takes
_ENCODED_AT_ONCE = 128
_STEPS_BETWEEN_RELEASES = 8  # of writing, whose states grow and so do not fit their old places
# A short pass on a CPU loses no speed, and a killed run loses less work.
_PASS_WIDTHS = {"cpu": 256, "mps": 2048, "cuda": 8192}
# A step of writing takes little longer with this many tokens than with one, so guesses fill it.
_FREE_ROWS = {"cpu": 20, "mps": 64, "cuda": 256}
_TYPICAL_TEXT = """User: My parcel (order 4471) came late, and I paid $12.50 for next-day post!
Call: find_order({"id": 4471})
Result: {"status": "delivered", "days_late": 2}
Assistant: I'm sorry about that. I have returned the postage; it should arrive within 3 days.
Rule: Never promise a date unless a tool gave it, and keep apologies brief.
"brief" means one sentence at most.
Does the reply obey the rule? Yes or No"""
Given = TypeVar("Given")


class TreeModel:
    """A loaded model, which scores and generates a batch of prompts as one tree."""

    def __init__(
        self,
        folder: Path,
        device: str,
        precision: str,
        token_limit: int,
        tuning: Tuning | None = None,
        kept: PackedFile | None = None,
    ) -> None:
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        tokenizer = load_tokenizer(folder)
        self.encoder = ChatEncoder(tokenizer)
        self._model = _load(folder, precision if precision == "bfloat16" else "auto").to(device)
        self._device, self._precision = torch.device(device), precision
        self._config = self._model.config.get_text_config()
        self._limit = min(token_limit, self._config.max_position_embeddings)
        self._depth = self._config.num_hidden_layers
        self._free_rows = _FREE_ROWS[device]
        self.width = _PASS_WIDTHS[device]
        ends = self._model.generation_config.eos_token_id
        self._end_tokens = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        yes, no = self.encoder.answer_tokens()
        self._yes_count = len(yes)
        self._answer_head = _rows(self._model.get_output_embeddings(), yes + no)
        is_integer = precision in INTEGER_PRECISIONS
        products = multiply_in_integers(self._model, precision) if is_integer else {}
        if precision != "bfloat16":
            compute_in_float32(self._model, self._device)
        fuse_norms(self._model)
        slice_wide_steps(self._model, self.width)
        self._tuning = tuning
        self._earlier: dict[Adapter | None, EarlierTree] = {}
        self._switches: dict[Adapter | None, object] = {}  # of the adapters that are attached
        self._adapter: Adapter | None = None  # for the prompts that are being answered
        self._switch: object = None
        if tuning:
            self._verdict_head = _early_head(tuning, self._model.model.norm)
            self._verdict_layer = tuning.verdict_layer
            last = self._model.model.layers[tuning.verdict_layer - 1]
            self._last_step = SparingRows(last.mlp)
        self._full_head = self._model.get_output_embeddings()
        self.tokens_computed = 0
        if kept:
            kept.fill(products, self._pack_weights)
        elif products:
            self._pack_weights()

    def _pack_weights(self) -> None:
        """Always on the same text, so that no answer depends on what a run asks first."""
        (tokens,) = self.encoder.encode_bare([_TYPICAL_TEXT])
        (tree_pass,) = plan_passes([(0, tokens[: self._limit])], self._limit)
        attention = TreeAttention(self._device)
        attention.begin(tree_pass)
        self._logits(attention, tree_pass.tokens, tree_pass.depths, self._full_head)
        self.tokens_computed = 0

    def score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, float | None]]:
        return self._by_adapter(prompts, self._score)

    def generate(
        self, prompts: Sequence[Prompt], adapter: Adapter | None = None
    ) -> Iterator[dict[int, str | None]]:
        return self._by_adapter(prompts, self._generate, adapter)

    @property
    def _is_judging(self) -> bool:
        return self._tuning is not None and self._adapter == self._tuning.adapters["judging"]

    def _attach(self, adapter: Adapter) -> None:
        """If Ctrl-C cuts this short, the hooks that it leaves stay off."""
        switch = object()
        adapter.attach(self._model, lambda: self._switch is switch)
        self._switches[adapter] = switch

    def _by_adapter(
        self,
        prompts: Sequence[Prompt],
        ask: Callable[[Sequence[Prompt]], Iterator[dict[int, Given]]],
        chosen: Adapter | None = None,
    ) -> Iterator[dict[int, Given]]:
        for adapter, own in by_adapter(prompts, self._tuning, chosen).items():
            self._adapter = adapter
            if adapter and adapter not in self._switches:
                self._attach(adapter)
            self._switch = self._switches.get(adapter)
            for answers in ask([prompts[index] for index in own]):
                yield {own[place]: answer for place, answer in answers.items()}

    def _score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, float | None]]:
        head, depth = self._answer_head, None
        if self._is_judging:
            head, depth = self._verdict_head, self._verdict_layer
        attention = TreeAttention(self._device, self._precision)
        too_long: dict[int, Any] = {}
        running: tuple[TreePass, Tensor] | None = None
        # A pass is read only once the next is planned, so that a GPU and its host work at once.
        for tree_pass in plan_passes(
            self._encode(prompts, too_long, to_generate=False), self.width
        ):
            if running:
                yield self._margins(prompts, *running)
            attention.begin(tree_pass)
            wanted = [index for _, index in tree_pass.leaves]
            running = (
                tree_pass,
                self._logits(attention, tree_pass.tokens, wanted, head, depth),
            )
        if running:
            yield self._margins(prompts, *running)
        yield too_long

    def _generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        too_long: dict[int, Any] = {}
        sequences = self._encode(prompts, too_long, to_generate=True)
        for group in groups_within(sequences, self._limit // 2, _MAX_BRANCHES):
            for step, lines in enumerate(self._first_lines(group, prompts)):
                if step % _STEPS_BETWEEN_RELEASES == 0:
                    release_freed_memory()
                yield lines
            release_freed_memory()
        yield too_long

    def _margins(
        self, prompts: Sequence[Prompt], tree_pass: TreePass, logits: Tensor
    ) -> dict[int, float | None]:
        numbers = [number for number, _ in tree_pass.leaves]
        if self._is_judging:
            rows = zip(numbers, _finite(logits).tolist(), strict=True)
            return {number: row[head_for(prompts[number].task)] for number, row in rows}
        yes, no = _finite(logits).tensor_split([self._yes_count], dim=1)
        return dict(zip(numbers, (yes.logsumexp(1) - no.logsumexp(1)).tolist(), strict=True))

    def _first_lines(
        self, group: list[Numbered], prompts: Sequence[Prompt]
    ) -> Iterator[dict[int, str | None]]:
        (tree_pass,) = plan_passes(group, width=self._limit)
        # For a smaller saving, it is better to replace that tree.
        if start := self._resumed(group, within=len(tree_pass.tokens) // 2):
            yield from self._write(start, group, prompts)
            return
        if is_worth_keeping := any(prompts[number].worked_examples for number, _ in group):
            self._earlier.clear()
        attention = TreeAttention(self._device, self._precision)
        attention.begin(tree_pass)
        yield from self._write(Start(attention, tree_pass.tokens, tree_pass.leaves), group, prompts)
        if is_worth_keeping:
            self._earlier[self._adapter] = EarlierTree(tree_pass, attention)

    def _resumed(self, group: list[Numbered], within: int) -> Start | None:
        earlier = self._earlier.get(self._adapter)
        return earlier.resume(group, within) if earlier else None

    def _write(
        self, start: Start, group: list[Numbered], prompts: Sequence[Prompt]
    ) -> Iterator[dict[int, str | None]]:
        attention, tokens, leaves = start
        answers = {number: Answer(prompts[number], tokens) for number, tokens in group}
        # For each answer: its last token, and those that are guessed to follow.
        runs = {number: range(index, index + 1) for number, index in leaves}
        while True:
            wanted = [index for run in runs.values() for index in run]
            logits = _finite(self._logits(attention, tokens, wanted, self._full_head))
            rows = dict(
                zip(wanted, zip(logits, logits.argmax(1).tolist(), strict=True), strict=True)
            )
            finished: dict[int, str | None] = {}
            tips = {}
            for number, run in runs.items():
                answer = answers[number]
                for index in run:
                    token = answer.choose(*rows[index])
                    text = self.encoder.decode(answer.written)
                    line = first_line(text, has_ended=token in self._end_tokens)
                    if line is not None or len(answer.written) == answer.prompt.answer_limit:
                        finished[number] = line
                        break
                    if index == run[-1] or token != tokens[index + 1]:
                        tips[number] = index
                        break
            yield finished
            if not tips:
                return
            tokens, runs = [], {}
            for number in tips:
                first, answer = len(tokens), answers[number]
                tokens += [answer.written[-1], *answer.guess(self._free_rows // len(tips) - 1)]
                runs[number] = range(first, len(tokens))
            attention.grow(list(tips.values()), list(map(len, runs.values())))

    def _encode(
        self, prompts: Sequence[Prompt], too_long: dict[int, Any], *, to_generate: bool
    ) -> Iterator[Numbered]:
        """Yield the tokens of the prompts that fit, and put the others' indices in `too_long`."""
        order = by_prefix(prompts)
        for start in range(0, len(order), _ENCODED_AT_ONCE):
            indices = order[start : start + _ENCODED_AT_ONCE]
            if self._is_judging:
                encoded = self.encoder.encode_bare(prompts[index].question for index in indices)
            else:
                encoded = self.encoder.encode(prompts[index] for index in indices)
            for index, tokens in depth_first(zip(indices, encoded, strict=True)):
                if len(tokens) + to_generate * prompts[index].answer_limit <= self._limit:
                    yield index, tokens
                else:
                    too_long[index] = None

    @torch.inference_mode()
    def _logits(
        self,
        attention: TreeAttention,
        tokens: list[int],
        wanted: list[int],
        head: nn.Module,
        depth: int | None = None,
    ) -> Tensor:
        self._config.num_hidden_layers = depth or self._depth
        # Swapping the head keeps any scaling or capping that the model applies to its logits.
        self._model.set_output_embeddings(head)
        rows = torch.tensor(wanted, dtype=torch.long, device=self._device)
        if self._tuning:
            self._last_step.wanted = rows if depth else None
        logits: Tensor = self._model(
            input_ids=torch.tensor([tokens], device=self._device),
            position_ids=attention.depths[None],
            logits_to_keep=rows,
            use_cache=False,
            tree=attention,
        ).logits[0]
        self.tokens_computed += len(tokens)
        if len(attention.layers) != self._config.num_hidden_layers:
            raise RuntimeError("some of its layers do not use attention, which a prefix tree needs")
        return logits


def _finite(logits: Tensor) -> Tensor:
    if not logits.sum().isfinite():
        raise RuntimeError("its logits are not finite")
    return logits


def _load(folder: Path, dtype: str) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if getattr(config, "quantization_config", None):
        raise ValueError("quantised weights are not supported")
    kinds = getattr(config.get_text_config(), "layer_types", None) or ()
    if set(kinds) - {"full_attention", "sliding_attention"}:
        raise ValueError("only full and sliding attention layers can run as a prefix tree")
    load: Any = transformers.AutoModelForCausalLM.from_pretrained
    model, report = load(
        folder,
        config=config,
        dtype=dtype,
        attn_implementation=IMPLEMENTATION,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if report["missing_keys"]:
        raise ValueError(f"its files lack the weights {min(report['missing_keys'])}")
    if not model.is_backend_compatible():
        raise ValueError(f"the {config.model_type} architecture cannot run as a prefix tree")
    return model.requires_grad_(False)


def _early_head(tuning: Tuning, norm: nn.Module) -> nn.Linear:
    """Each of the tuning's heads as one logit. It undoes the norm's scale."""
    trained, scale = load_file(tuning.head), norm.get_parameter("weight").float()
    head = nn.Linear(len(scale), len(trained["bias"]), device=scale.device).requires_grad_(False)
    head.weight.copy_(trained["weight"].to(scale.device) / scale)
    head.bias.copy_(trained["bias"])
    return _rows(head, list(range(head.out_features)))


def _rows(head: nn.Linear, tokens: list[int]) -> nn.Linear:
    """A head that computes these tokens' logits and no others, always in float32."""
    rows = nn.Linear(head.in_features, len(tokens), bias=False)
    rows.weight = nn.Parameter(head.weight[tokens].float())
    if head.bias is not None:
        rows.bias = nn.Parameter(head.bias[tokens].float())
    rows.register_forward_pre_hook(lambda _module, inputs: inputs[0].float())
    return rows
