"""A base model with the LoRA for one skill, and for judging its heads, as they are trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from constlint.backends.chat import ChatEncoder, load_tokenizer
from constlint.backends.embedded.int8 import INTEGER_PRECISIONS, multiply_in_integers
from constlint.backends.embedded.machine import has_bfloat16
from constlint.backends.embedded.prefix_tree import depth_first, plan_passes
from constlint.records.prompt import Skill
from constlint.train.lessons import Lesson

RANK, ALPHA = 8, 16
_ADAPTED = ["q_proj", "v_proj", "o_proj", "down_proj"]
# The adapted layers, as shares of the depth. Those below cost no backward pass.
_LAYERS = {"judging": (10 / 36, 24 / 36), "writing": (16 / 36, 1)}
_CENTRING, _RIDGE = 0.9, 3.0


@dataclass
class Pack:
    """Lessons as one prefix tree, with the places at which something is to be predicted."""

    tokens: Tensor
    depths: Tensor
    mask: Tensor
    asked: list[int]  # the last token of each yes-or-no prompt
    marks: list[float]
    before_answers: list[int]  # each token that an answer's token follows
    answers: list[int]


class VerdictHead(nn.Module):
    """A linear map from a layer's normalised state to a margin. It learns on standard scores."""

    mean: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.zeros(size)), nn.Parameter(torch.zeros(()))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def forward(self, states: Tensor) -> Tensor:
        """Only the bias learns much from a pack's mean error, which would drown the rest."""
        margins = self._scores(states) @ self.weight
        return margins - _CENTRING * (margins.mean() - margins.mean().detach()) + self.bias

    @torch.no_grad()
    def fit(self, states: Tensor, marks: Tensor) -> None:
        """A ridge regression. As a start, it makes the first gradients mean something."""
        normalised = _normalised(states)
        self.mean, self.spread = normalised.mean(0), normalised.std(0, correction=0) + 1e-3
        scores, margins = self._scores(states), marks.logit()
        kernel = scores @ scores.T + _RIDGE * torch.eye(len(scores), device=scores.device)
        self.bias.copy_(margins.mean())
        self.weight.copy_(scores.T @ torch.linalg.solve(kernel, margins - self.bias))

    def folded(self) -> dict[str, Tensor]:
        """The same map, on the normalised state itself."""
        weight = self.weight / self.spread / len(self.weight) ** 0.5
        return {"weight": weight[None], "bias": (self.bias - weight @ self.mean)[None]}

    @torch.no_grad()
    def unfold(self, folded: dict[str, Tensor]) -> None:
        """Become the map that `folded` gave."""
        weight, bias = (folded[name][0].to(self.weight.device) for name in ("weight", "bias"))
        self.weight.copy_(weight * self.spread * len(weight) ** 0.5)
        self.bias.copy_(bias + weight @ self.mean)

    def _scores(self, states: Tensor) -> Tensor:
        scale: float = len(self.weight) ** 0.5
        return (_normalised(states) - self.mean) / self.spread / scale


def _normalised(states: Tensor) -> Tensor:
    return functional.rms_norm(states.float(), states.shape[-1:])


class Student(nn.Module):
    def __init__(self, folder: Path, device: str, precision: str, skill: Skill) -> None:
        super().__init__()
        dtype = torch.bfloat16 if has_bfloat16(precision) else torch.float32
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._encoder = ChatEncoder(load_tokenizer(folder))
        load: Any = transformers.AutoModelForCausalLM.from_pretrained
        self.model = load(folder, dtype=dtype, attn_implementation="sdpa", use_safetensors=True)
        layers = self.model.config.num_hidden_layers
        first, self.depth = (round(layers * share) for share in _LAYERS[skill])
        self.is_writer = skill == "writing"
        self.config = peft.LoraConfig(
            r=RANK,
            lora_alpha=ALPHA,
            target_modules=_ADAPTED,
            layers_to_transform=list(range(first, self.depth)),
            task_type="CAUSAL_LM",
        )
        torch.manual_seed(0)
        peft.get_peft_model(self.model, self.config)  # which adapts the model in place
        if precision in INTEGER_PRECISIONS:
            # Not the output layer: 8 bits would round the gradient of each unlikely token to zero.
            multiply_in_integers(self.model.model, precision)
        for layer in self.model.modules():
            if isinstance(layer, peft.tuners.lora.Linear):
                layer.cast_input_dtype_enabled = False  # `state` leaves that to autocast
        self.head = VerdictHead(self.model.config.hidden_size).requires_grad_(not self.is_writer)
        self.vagueness_head = VerdictHead(self.model.config.hidden_size).requires_grad_(False)
        self.to(device)

    @property
    def heads(self) -> tuple[VerdictHead, VerdictHead]:
        """In the order of `head_for`."""
        return self.head, self.vagueness_head

    def pack(self, lessons: Sequence[Lesson]) -> Pack:
        examples = [example for lesson in lessons for example in lesson]
        if self.is_writer:
            prompts = self._encoder.encode(prompt for prompt, _ in examples)
        else:
            prompts = self._encoder.encode_bare(prompt.question for prompt, _ in examples)
        answers = [
            self._encoder.encode_answer(answer) if isinstance(answer, str) else []
            for _, answer in examples
        ]
        sequences = [prompt + answer[:-1] for prompt, answer in zip(prompts, answers, strict=True)]
        (tree,) = plan_passes(depth_first(enumerate(sequences)), sum(map(len, sequences)))
        device = self.head.weight.device
        keys, ends = torch.arange(len(tree.tokens)), torch.tensor(tree.subtree_ends())
        mask = (keys <= keys[:, None]) & (keys[:, None] < ends)
        tokens, depths = (torch.tensor([row], device=device) for row in (tree.tokens, tree.depths))
        pack = Pack(tokens, depths, mask[None, None].to(device), [], [], [], [])
        for number, leaf in tree.leaves:
            if isinstance(mark := examples[number][1], str):
                pack.before_answers += keys[mask[leaf]][-len(answers[number]) :].tolist()
                pack.answers += answers[number]
            else:
                pack.asked.append(leaf)
                pack.marks.append(mark)
        return pack

    def size(self, lesson: Lesson) -> int:
        """Its tokens, less a writer's instructions, which a pack holds only once."""
        if not self.is_writer:
            return self.pack([lesson]).tokens.numel()
        texts = (f"{prompt.question} {answer}" for prompt, answer in lesson)
        return sum(map(len, self._encoder.encode_bare(texts)))

    def state(self, pack: Pack) -> Tensor:
        """That of every token, after the last adapted layer."""
        body = self.model.model
        state: Tensor = body.embed_tokens(pack.tokens)
        rotation = body.rotary_emb(state, pack.depths)
        is_narrow = state.dtype == torch.bfloat16
        with torch.autocast(state.device.type, torch.bfloat16, enabled=is_narrow):
            for layer in body.layers[: self.depth]:
                state = layer(state, attention_mask=pack.mask, position_embeddings=rotation)
        return state[0]

    def loss(self, pack: Pack) -> Tensor:
        """The mean over the pack's answers."""
        if pack.answers:
            state = self.state(pack)[pack.before_answers]
            logits = self.model.lm_head(self.model.model.norm(state))
            return functional.cross_entropy(logits.float(), pack.tokens.new_tensor(pack.answers))
        margins = self.head(self.state(pack)[pack.asked])
        return functional.binary_cross_entropy_with_logits(margins, margins.new_tensor(pack.marks))
