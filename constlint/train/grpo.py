"""GRPO with TRL and LoRA. It knows prompts and rewards, and nothing of rules."""

import os
import warnings
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
import transformers
from datasets import Dataset
from peft import LoraConfig, PeftModel
from trl import GRPOConfig, GRPOTrainer

from constlint.backends.chat import ChatEncoder, first_line, load_tokenizer
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.embedded.int8 import INTEGER_PRECISIONS, multiply_in_integers
from constlint.backends.embedded.machine import best_device, best_precision, has_bfloat16
from constlint.records.errors import ConstlintError
from constlint.records.prompt import Prompt
from constlint.train.schedule import Schedule

Answers = Sequence[tuple[int, str | None]]  # each after the index of its prompt
Reward = Callable[[Answers], list[float]]
_ADAPTED = ["q_proj", "k_proj", "v_proj", "o_proj"]


class _OnOneCard(GRPOConfig):  # type: ignore[misc]
    """TRL refuses a process that sees several GPUs, and hiding them would hide them from vLLM."""

    @property
    def n_gpu(self) -> int:
        return int(min(super().n_gpu, 1))


class Grpo(transformers.TrainerCallback):
    def __init__(
        self,
        base: Path,
        start: Adapter | None,
        prompts: Sequence[Prompt],
        schedule: Schedule,
        reward: Reward,
        after_step: Callable[[int, float], None],
    ) -> None:
        """`after_step` gets the step and its mean reward, once its checkpoint is written."""
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._prompts, self._schedule = prompts, schedule
        self._reward, self._after_step = reward, after_step
        self._earned: list[float] = []
        self._limit = max(prompt.answer_limit for prompt in prompts)
        load: Any = transformers.AutoModelForCausalLM.from_pretrained
        dtype = "bfloat16" if has_bfloat16(best_precision()) else "float32"
        try:
            self._tokenizer = load_tokenizer(base)
            self._model = load(base, dtype=dtype, use_safetensors=True, trust_remote_code=False)
        except Exception as error:  # transformers has no base class for a bad model
            raise ConstlintError(f"the refiner's model cannot be loaded: {error}") from error
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._lora: LoraConfig | None = None
        if start:
            self._model = PeftModel.from_pretrained(self._model, start.folder, is_trainable=True)
        else:
            self._lora = self._new_lora()
        self._model.to(best_device())
        if (precision := best_precision()) in INTEGER_PRECISIONS and start:
            # Not the output layer: 8 bits would round the gradient of each unlikely token to zero.
            multiply_in_integers(self._model.get_decoder(), precision)
        self._encoder = ChatEncoder(self._tokenizer)

    def train(self, name: str, checkpoints: Path, resume_from: Path | None, seed: int) -> None:
        """`name` is the base model's, for the adapter's own configuration."""
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        # It concerns TRL's own arguments, and no user can act on it.
        warnings.filterwarnings("ignore", category=FutureWarning, module="transformers")
        schedule = self._schedule
        in_turn = islice(cycle(range(len(self._prompts))), schedule.steps * schedule.prompts)
        rows = [{"prompt": self._encoder.chat(self._prompts[n]), "number": n} for n in in_turn]
        self._model.name_or_path = name
        transformers.set_seed(seed)
        trainer = GRPOTrainer(
            model=self._model,
            reward_funcs=self._rewarded,
            args=self._configuration(checkpoints, seed),
            train_dataset=Dataset.from_list(rows),
            processing_class=self._tokenizer,
            callbacks=[self],
            peft_config=self._lora,
        )
        # It would print to standard output, which is for results.
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train(resume_from_checkpoint=resume_from and str(resume_from))

    @torch.no_grad()
    def greedy_answers(self, most: int) -> Answers:
        was_training = self._model.training
        encoded = {"input_ids": self._encoder.encode(self._prompts[:most])}
        batch = self._tokenizer.pad(encoded, padding_side="left", return_tensors="pt")
        written = self._model.eval().generate(
            **batch.to(self._model.device),
            do_sample=False,
            use_cache=True,
            max_new_tokens=self._limit,
            pad_token_id=self._tokenizer.pad_token_id,
        )
        self._model.train(was_training)
        return list(enumerate(map(self._line, written[:, batch["input_ids"].shape[1] :].tolist())))

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._after_step(state.global_step, fmean(self._earned))

    def _new_lora(self) -> LoraConfig:
        schedule, layers = self._schedule, self._model.config.get_text_config().num_hidden_layers
        return LoraConfig(
            task_type="CAUSAL_LM",
            r=schedule.rank,
            lora_alpha=2 * schedule.rank,
            target_modules=_ADAPTED,
            exclude_modules=r".*vision.*" if hasattr(self._model.config, "vision_config") else None,
            layers_to_transform=list(range(layers))[-ceil(layers * schedule.layer_share) :],
        )

    def _rewarded(
        self, completion_ids: list[list[int]], number: list[int], **_: Any
    ) -> list[float]:
        self._earned = self._reward(list(zip(number, map(self._line, completion_ids), strict=True)))
        return self._earned

    def _line(self, tokens: list[int]) -> str | None:
        has_ended = len(tokens) < self._limit or tokens[-1] in self._tokenizer.all_special_ids
        return first_line(self._encoder.decode(tokens), has_ended=has_ended)

    def _configuration(self, checkpoints: Path, seed: int) -> GRPOConfig:
        schedule, is_on_cpu = self._schedule, best_device() == "cpu"
        return _OnOneCard(
            output_dir=str(checkpoints),
            seed=seed,
            max_steps=schedule.steps,
            num_generations=schedule.group,
            # TRL counts rewrites here, and not prompts.
            per_device_train_batch_size=schedule.group,
            gradient_accumulation_steps=schedule.prompts,
            shuffle_dataset=False,
            temperature=schedule.temperature,
            max_completion_length=self._limit,
            chat_template_kwargs={"enable_thinking": False},
            # The original objective, which is no longer TRL's default.
            loss_type="grpo",
            use_bias_correction_kl=False,
            beta=schedule.kl_weight,
            learning_rate=schedule.learning_rate,
            lr_scheduler_type="constant",
            max_grad_norm=schedule.gradient_clip,
            use_cpu=is_on_cpu,
            bf16=best_precision() == "bfloat16",
            gradient_checkpointing=not is_on_cpu,
            save_steps=1,
            logging_strategy="no",
            disable_tqdm=True,
            report_to="none",
        )
