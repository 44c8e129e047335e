"""Train what `check --quick` ships: a LoRA on a small encoder, and a head on its tokens."""

import io
import json
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import onnx
import peft
import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from constlint.backends.embedded.adapter import file_digest
from constlint.checks.drafting.clauses import plain_text
from constlint.encoder.files import NAME
from constlint.encoder.network import Network
from constlint.encoder.tokens import Offsets, Splitter, batches, overlaps
from constlint.train.lessons import labelled_rules

_VAGUENESS = (0.02, 0.15, 0.8, 0.97)  # for each level
_VAGUENESS_ONCE_DEFINED = 0.1
_RANK, _RATE, _BATCH = 16, 5e-4, 16
# Of the held-out authors' crisp rules, at the threshold. Public files get about four times as many.
_FALSE_ALARMS = 0.01
_SIZES = {
    "hidden_size": 384,
    "intermediate_size": 1536,
    "num_hidden_layers": 6,
    "num_attention_heads": 12,
}


class Row(NamedTuple):
    text: str
    vagueness: float
    open_words: Sequence[Offsets] = ()  # empty where they are not known
    defined: Sequence[Offsets] = ()


class Spotter(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        config = transformers.BertConfig(**_SIZES, attention_probs_dropout_prob=0.0)  # type: ignore[arg-type]
        load: Any = transformers.BertModel.from_pretrained
        self.body = load(
            folder, config=config, add_pooling_layer=False, attn_implementation="eager"
        )
        adapted = ["query", "key", "value", "dense"]
        lora = peft.LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules=adapted)
        peft.get_peft_model(self.body, lora)  # which adapts it in place
        self.head = nn.Linear(config.hidden_size, 3)

    def margins(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        states = self.body.embeddings(ids, token_type_ids=torch.zeros_like(ids))
        states = self.body.encoder(states)[0]
        setting, evidence, openness = (2 * self.head(states).float()).unbind(2)
        # One open phrase makes a rule vague, however much else it says.
        return setting.mean(1) + evidence.logsumexp(1) - 3, openness - 2

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        return tuple(margins.sigmoid() for margins in self.margins(ids))


def train_encoder(
    folder: Path,
    authors: Sequence[Path],
    held_out: Sequence[Path],
    graph: Path,
    passes: int,
    say: Callable[[str], None],
) -> dict[str, Any]:
    """Write the graph, and beside it a record with the threshold. Return the record."""
    torch.manual_seed(0)
    spotter, splitter, chance = Spotter(folder), Splitter(folder), random.Random(0)
    rows = list(_rows(authors))
    weights = [weight for weight in spotter.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights)
    spotter.train()
    for number in range(passes):
        shown = [*rows, *_with_definitions(rows, chance)]
        chance.shuffle(shown)
        steps = list(batches(splitter.windows((row.text, row.defined) for row in shown), _BATCH))
        chance.shuffle(steps)
        total = 0.0
        for step, batch in enumerate(steps):
            done = (number + step / len(steps)) / passes
            optimiser.param_groups[0]["lr"] = _RATE * min(done * 20 + 0.01, 1 - done)
            own = [shown[window.text_number] for window in batch]
            loss = _loss(spotter, own, [w.ids for w in batch], [w.offsets for w in batch])
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            total += loss.item()
        say(f"Pass {number + 1} of {passes}: loss {total / len(steps):.3f}")
    _export(spotter.eval(), graph)
    record = {"base": NAME, "digest": file_digest(graph), "rules": len(rows)}
    record |= _test(Network(graph, folder), held_out)
    graph.with_suffix(".json").write_text(json.dumps(record, indent=1) + "\n")
    return record


def _rows(authors: Iterable[Path]) -> Iterator[Row]:
    for author in sorted(authors):
        for text, level, words in labelled_rules(author):
            text, words = plain_text(text), plain_text(words)
            start = text.find(words) if words else -1
            yield Row(text, _VAGUENESS[level], [(start, start + len(words))] if start >= 0 else [])


def _with_definitions(rows: Iterable[Row], chance: random.Random) -> Iterator[Row]:
    """To define a rule's open words settles it. To define another word changes nothing."""
    for row in rows:
        draw = chance.random()
        if row.open_words and draw < 0.12:
            yield Row(row.text, _VAGUENESS_ONCE_DEFINED, defined=row.open_words)
        elif draw > 0.93 and (row.open_words or row.vagueness < 0.5):
            start = chance.randrange(len(row.text))
            if not overlaps((start - 8, start + 14), row.open_words):
                yield row._replace(defined=[(start, start + 6)])


def _loss(
    spotter: Spotter, rows: Sequence[Row], ids: list[list[int]], words: list[list[Offsets]]
) -> Tensor:
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        of_rules, of_words = spotter.margins(torch.tensor(ids))
    marks = torch.tensor([row.vagueness for row in rows])
    pairs = zip(rows, words, strict=True)
    are_open = torch.tensor([[overlaps(w, row.open_words) for w in own] for row, own in pairs])
    is_known = torch.tensor([bool(row.open_words) or row.vagueness < 0.5 for row in rows])
    by_word = cross_entropy(of_words, are_open.float(), reduction="none").mean(1) * is_known
    return (cross_entropy(of_rules, marks, reduction="sum") + 2 * by_word.sum()) / _BATCH


def _export(spotter: Spotter, graph: Path) -> None:
    """Write the graph with the base weights as inputs, so that it holds only what was trained."""
    exported = io.BytesIO()
    axes = {0: "rule", 1: "token"}
    torch.onnx.export(
        spotter,
        (torch.arange(1000, 1024).view(2, -1),),
        exported,  # type: ignore[arg-type]
        input_names=["ids"],
        output_names=["rules", "words"],
        dynamic_axes={"ids": axes, "rules": {0: "rule"}, "words": axes},
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    frozen = {
        name: name.removeprefix("body.").replace(".base_layer", "")
        for name, weight in spotter.named_parameters()
        if not weight.requires_grad
    }
    for weight in [weight for weight in model.graph.initializer if weight.name in frozen]:
        slot = onnx.helper.make_tensor_value_info(
            frozen[weight.name], weight.data_type, weight.dims
        )
        model.graph.input.append(slot)
        model.graph.initializer.remove(weight)
    for node in model.graph.node:
        node.input[:] = [frozen.get(name, name) for name in node.input]
        node.ClearField("name")
    onnx.save(model, graph)


def _test(network: Network, held_out: Sequence[Path]) -> dict[str, Any]:
    rows = list(_rows(held_out))
    chances = torch.tensor([chance for chance, _ in network.read([(row.text, ()) for row in rows])])
    is_vague = torch.tensor([row.vagueness > 0.5 for row in rows])
    vague, crisp = chances[is_vague], chances[~is_vague]
    threshold = round(crisp.quantile(1 - _FALSE_ALARMS).item(), 3)
    return {
        "held_out": sorted(author.name for author in held_out),
        "threshold": threshold,
        "auc": round((vague[:, None] > crisp).float().mean().item(), 3),
        "vague_flagged": [int((vague > threshold).sum()), len(vague)],
        "crisp_flagged": [int((crisp > threshold).sum()), len(crisp)],
    }
