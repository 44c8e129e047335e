"""Run a transformers model over prefix trees, so that shared tokens are computed once."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from constlint.backends.chat_encoding import ChatEncoder
from constlint.backends.prefix_tree import groups_within, plan_passes
from constlint.backends.tree_attention import IMPLEMENTATION, TreeAttention
from constlint.backends.widening import compute_in_float32
from constlint.records.prompt import Prompt

_MAX_BRANCHES = 64  # with the token limit, this bounds the memory that generation takes


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


class TreeModel:
    def __init__(self, folder: Path, device: torch.device, token_limit: int) -> None:
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template; choose an instruction-tuned model")
        self.encoder = ChatEncoder(tokenizer)
        self._model = _load(folder).to(device)
        self._device = device
        self._limit = min(token_limit, self._model.config.max_position_embeddings)
        # A short pass on a CPU loses no speed, and a killed run loses less work.
        self._width = 256 if device.type == "cpu" else 2048
        ends = self._model.generation_config.eos_token_id
        self._end_tokens = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        yes, no = (sorted(self.encoder.first_tokens(word)) for word in ("yes", "no"))
        if not (yes and no):
            raise ValueError("its vocabulary has no single token for yes or for no")
        self._yes_count = len(yes)
        self._answer_head = _rows(self._model.get_output_embeddings(), yes + no)
        compute_in_float32(self._model, device)
        self._full_head = self._model.get_output_embeddings()
        self.tokens_computed = 0

    def score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, float | None]]:
        indices, sequences = self._encode(prompts, to_generate=False)
        yield dict.fromkeys(set(range(len(prompts))) - set(indices))
        attention = TreeAttention(self._device)
        for tree_pass in plan_passes(sequences, self._width):
            attention.begin(tree_pass)
            leaves = tree_pass.leaves
            logits = self._logits(attention, tree_pass.tokens, leaves, self._answer_head)
            yes, no = logits.tensor_split([self._yes_count], dim=1)
            margins = (yes.logsumexp(1) - no.logsumexp(1)).tolist()
            yield {indices[leaf]: margin for (leaf, _), margin in zip(leaves, margins, strict=True)}

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        indices, sequences = self._encode(prompts, to_generate=True)
        yield dict.fromkeys(set(range(len(prompts))) - set(indices))
        for group in groups_within(sequences, self._limit // 2, _MAX_BRANCHES):
            limits = [prompts[indices[member]].answer_limit for member in group]
            for lines in self._first_lines([sequences[member] for member in group], limits):
                yield {indices[group[member]]: line for member, line in lines.items()}

    def _first_lines(
        self, sequences: list[list[int]], limits: list[int]
    ) -> Iterator[dict[int, str | None]]:
        attention = TreeAttention(self._device)
        (tree_pass,) = plan_passes(sequences, width=sum(map(len, sequences)))
        attention.begin(tree_pass)
        tokens, leaves = tree_pass.tokens, tree_pass.leaves
        written: list[list[int]] = [[] for _ in sequences]
        while True:
            choices = self._logits(attention, tokens, leaves, self._full_head).argmax(1).tolist()
            finished: dict[int, str | None] = {}
            growing = []
            for (branch, parent), token in zip(leaves, choices, strict=True):
                written[branch].append(token)
                line, newline, _ = self.encoder.decode(written[branch]).lstrip().partition("\n")
                if newline or token in self._end_tokens:
                    finished[branch] = line.strip()
                elif len(written[branch]) == limits[branch]:
                    finished[branch] = None
                else:
                    growing.append((branch, parent))
            yield finished
            if not growing:
                return
            attention.grow([parent for _, parent in growing])
            tokens = [written[branch][-1] for branch, _ in growing]
            leaves = [(branch, index) for index, (branch, _) in enumerate(growing)]

    def _encode(
        self, prompts: Sequence[Prompt], *, to_generate: bool
    ) -> tuple[list[int], list[list[int]]]:
        """The prompts that fit, and their indices."""
        encoded = enumerate(map(self.encoder.encode, prompts))
        fitting = {
            index: tokens
            for index, tokens in encoded
            if len(tokens) + to_generate * prompts[index].answer_limit <= self._limit
        }
        return list(fitting), list(fitting.values())

    @torch.inference_mode()
    def _logits(
        self,
        attention: TreeAttention,
        tokens: list[int],
        leaves: list[tuple[int, int]],
        head: nn.Module,
    ) -> Tensor:
        # Swapping the head keeps any scaling or capping that the model applies to its logits.
        self._model.set_output_embeddings(head)
        wanted = torch.tensor([index for _, index in leaves], dtype=torch.long, device=self._device)
        logits: Tensor = self._model(
            input_ids=torch.tensor([tokens], device=self._device),
            position_ids=attention.depths[None],
            logits_to_keep=wanted,
            use_cache=False,
            tree=attention,
        ).logits[0]
        self.tokens_computed += len(tokens)
        if len(attention.layers) != self._model.config.num_hidden_layers:
            raise RuntimeError("some of its layers do not use attention, which a prefix tree needs")
        if not logits.isfinite().all():
            raise RuntimeError("its logits are not finite")
        return logits


def _load(folder: Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if getattr(config, "quantization_config", None):
        raise ValueError("quantised weights are not supported")
    if set(getattr(config, "layer_types", None) or ()) - {"full_attention", "sliding_attention"}:
        raise ValueError("only full and sliding attention layers can run as a prefix tree")
    load: Any = transformers.AutoModelForCausalLM.from_pretrained
    model, report = load(
        folder,
        config=config,
        dtype="auto",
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


def _rows(head: nn.Linear, tokens: list[int]) -> nn.Linear:
    """A head that computes these tokens' logits and no others."""
    rows = nn.Linear(head.in_features, len(tokens), bias=False)
    rows.weight = nn.Parameter(head.weight[tokens].float())
    if head.bias is not None:
        rows.bias = nn.Parameter(head.bias[tokens].float())
    return rows
