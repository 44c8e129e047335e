"""Train one of the shipped adapters on lessons: a LoRA and, for judging, heads for yes and no.

The learning rate is constant and what is saved is a moving average of the weights. So a run can
stop at any step, and the same command with more tokens carries it on.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from time import monotonic
from typing import Any

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from constlint.atomic import replacing
from constlint.backends.embedded.adapter import CONFIG, WEIGHTS
from constlint.backends.embedded.machine import best_device, best_precision
from constlint.backends.embedded.tuning import HEAD, RECORD, head_for
from constlint.backends.model_files import ModelFiles
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.train.lessons import GRADING, Course, Lesson, Syllabus, read_lessons
from constlint.train.student import Pack, Student, VerdictHead

CHECKPOINT = "checkpoint.pt"
_RATES = (3e-4, 8e-3, 3e-2)  # of the LoRA, the head, and its bias
_WARM_UP_STEPS = 10
_PACK = 400  # tokens: a step takes lessons until it has as many
_AVERAGED_SHARE = 0.1  # of the steps so far, roughly, in the moving average
_SAVE_EVERY = 120  # seconds


@frozen
class Recipe:
    base: str  # as the record names it
    files: ModelFiles
    syllabus: Syllabus
    authors: Sequence[Path]
    held_out: Sequence[Path]
    tokens: int
    head_tokens: int = 16_000  # read once, to start the head
    grading_tokens: int = 56_000  # read once at the end, to fit the head for vagueness
    test_tokens: int = 2_500  # of each course


class Timetable:
    """Deals out lessons so that each course gets its share of the tokens."""

    def __init__(self, lessons: Mapping[Course, list[Lesson]], student: Student) -> None:
        self._lessons, self._student = lessons, student
        self.taken, self.tokens = Counter[str](), Counter[str]()  # by the course's title

    def pack(self) -> Pack:
        """A writer's pack is of one course, so that its lessons share their instructions."""
        goal, course, chosen = self.tokens.total() + _PACK, self._furthest_behind(), []
        while self.tokens.total() < goal:
            chosen.append(self.take(course if self._student.is_writer else self._furthest_behind()))
        return self._student.pack(chosen)

    def take(self, course: Course) -> Lesson:
        lessons = self._lessons[course]
        lesson = lessons[self.taken[course.title] % len(lessons)]
        self.taken[course.title] += 1
        self.tokens[course.title] += self._student.size(lesson)
        return lesson

    def _furthest_behind(self) -> Course:
        return min(self._lessons, key=lambda course: self.tokens[course.title] / course.share)


def teach(recipe: Recipe, folder: Path, say: Callable[[str], None]) -> dict[str, Any]:
    """Train until the recipe's tokens are spent, write the adapter, and return its record."""
    student = Student(recipe.files.folder, best_device(), best_precision(), recipe.syllabus.skill)
    run = _Run(recipe, student, folder)
    run.pack_weights()
    if not run.resume():
        run.start(is_from_an_adapter=(folder / RECORD).exists())
    saved, tokens, losses = monotonic(), run.timetable.tokens.total(), []
    while run.timetable.tokens.total() < recipe.tokens:
        losses.append(run.step())
        done = run.timetable.tokens.total()
        if monotonic() - saved > _SAVE_EVERY or done >= recipe.tokens:
            run.curve.append({"tokens": done, "loss": round(fmean(losses), 3)})
            rate = (done - tokens) / (monotonic() - saved)
            say(f"{done:,} tokens, {rate:.0f} a second; loss {fmean(losses):.3f}")
            run.save_checkpoint()
            saved, tokens, losses = monotonic(), done, []
    with run.averaged():
        if not student.is_writer:
            grades = read_lessons(recipe.authors, GRADING)
            _fit(student, student.vagueness_head, grades, recipe.grading_tokens)
        return run.write_adapter(_test(run.student, recipe))


class _Run:
    def __init__(self, recipe: Recipe, student: Student, folder: Path) -> None:
        self.student, self._recipe, self._folder = student, recipe, folder
        self._lessons = read_lessons(recipe.authors, recipe.syllabus)
        self.timetable = Timetable(self._lessons, student)
        self._weights = {name: p for name, p in student.named_parameters() if p.requires_grad}
        self._average: dict[str, Tensor] = {}
        lora = [weight for name, weight in self._weights.items() if "lora_" in name]
        groups = [
            {"params": lora},
            {"params": [student.head.weight]},
            {"params": [student.head.bias]},
        ]
        self._optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99))
        self._steps = 0
        self.curve: list[dict[str, float]] = []
        # A checkpoint is of no use once the data or a prompt has changed.
        facts = [
            recipe.base,
            [
                [(p.question, a) for p, a in lesson]
                for course in self._lessons.values()
                for lesson in course
            ],
        ]
        self._digest = hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]

    @torch.no_grad()
    def pack_weights(self) -> None:
        """Integer layers suit themselves to their first inputs, which a resumed run must repeat."""
        self.student.loss(Timetable(self._lessons, self.student).pack())

    def start(self, *, is_from_an_adapter: bool) -> None:
        """With no checkpoint, an adapter in the folder is carried on, with a new optimiser."""
        if is_from_an_adapter:
            lora = load_file(self._folder / WEIGHTS)
            weights = {name: lora[_saved_as(name)] for name in self._weights if "lora_" in name}
            self.student.load_state_dict(weights, strict=False)
        if not self.student.is_writer:
            _fit(self.student, self.student.head, self._lessons, self._recipe.head_tokens)
        if is_from_an_adapter:
            if not self.student.is_writer:
                self.student.head.unfold(load_file(self._folder / HEAD))
            record = json.loads((self._folder / RECORD).read_bytes())
            if record["lessons"].keys() & {course.title for course in self._lessons}:
                self.curve = record["curve"]
                self.timetable.taken.update(record["lessons"])
                self.timetable.tokens.update(record["tokens"])
        self._average = {name: weight.detach().clone() for name, weight in self._weights.items()}

    def step(self) -> float:
        self._steps += 1
        for group, rate in zip(self._optimiser.param_groups, _RATES, strict=True):
            group["lr"] = rate * min(self._steps / _WARM_UP_STEPS, 1)
        loss = self.student.loss(self.timetable.pack())
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1, error_if_nonfinite=True)
        self._optimiser.step()
        self._optimiser.zero_grad()
        for name, weight in self._weights.items():
            self._average[name].lerp_(weight.detach(), min(1 / (_AVERAGED_SHARE * self._steps), 1))
        return loss.item()

    @contextmanager
    def averaged(self) -> Iterator[None]:
        own = {name: weight.detach().clone() for name, weight in self._weights.items()}
        self.student.load_state_dict(self._average, strict=False)
        yield
        self.student.load_state_dict(own, strict=False)

    def save_checkpoint(self) -> None:
        state = {
            "digest": self._digest,
            "weights": self._weights | dict(self.student.head.named_buffers("head")),
            "average": self._average,
            "optimiser": self._optimiser.state_dict(),
            "steps": self._steps,
            "curve": self.curve,
            "taken": dict(self.timetable.taken),
            "tokens": dict(self.timetable.tokens),
        }
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._folder / CHECKPOINT) as draft:
            torch.save(state, draft)

    def resume(self) -> bool:
        if not (self._folder / CHECKPOINT).exists():
            return False
        state = torch.load(self._folder / CHECKPOINT, self.student.head.weight.device)
        if state["digest"] != self._digest:
            raise ConstlintError(f"{self._folder} holds a run on other data; choose another folder")
        self.student.load_state_dict(state["weights"], strict=False)
        self._optimiser.load_state_dict(state["optimiser"])
        self._average, self._steps, self.curve = state["average"], state["steps"], state["curve"]
        self.timetable.taken.update(state["taken"])
        self.timetable.tokens.update(state["tokens"])
        return True

    def write_adapter(self, tests: Mapping[str, Any]) -> dict[str, Any]:
        """Write the LoRA as PEFT would, so that other engines can load it."""
        lora = {
            _saved_as(name): weight.bfloat16()
            for name, weight in self._weights.items()
            if "lora_" in name
        }
        files = {WEIGHTS: lora}
        if not self.student.is_writer:
            heads = [head.folded() for head in self.student.heads]
            files[HEAD] = {name: torch.cat([own[name] for own in heads]) for name in heads[0]}
        for name, tensors in files.items():
            with replacing(self._folder / name) as draft:
                draft.write_bytes(
                    save({key: value.detach().cpu() for key, value in tensors.items()})
                )
        config = self.student.config
        peft_config = {
            "peft_type": "LORA",
            "task_type": "CAUSAL_LM",
            "base_model_name_or_path": self._recipe.base,
            "r": config.r,
            "lora_alpha": config.lora_alpha,
            "target_modules": sorted(config.target_modules),
            "layers_to_transform": config.layers_to_transform,
        }
        record = {
            "version": 1,
            "base": self._recipe.base,
            "base_weights": self._recipe.files.key.weights,
            "depth": self.student.depth,
            "authors": sorted(author.name for author in self._recipe.authors),
            "held_out": sorted(author.name for author in self._recipe.held_out),
            "data_digest": self._digest,
            "lessons": dict(self.timetable.taken),
            "tokens": dict(self.timetable.tokens),
            "tests": tests,
            "curve": self.curve,
        }
        for name, document in ((CONFIG, peft_config), (RECORD, record)):
            with replacing(self._folder / name) as draft:
                draft.write_text(json.dumps(document, indent=1) + "\n")
        return record


@torch.no_grad()
def _fit(
    student: Student, head: VerdictHead, lessons: Mapping[Course, list[Lesson]], tokens: int
) -> None:
    timetable, states, marks = Timetable(lessons, student), [], []
    while timetable.tokens.total() < tokens:
        pack = timetable.pack()
        states.append(student.state(pack)[pack.asked])
        marks += pack.marks
    head.fit(torch.cat(states), head.weight.new_tensor(marks))


def _saved_as(name: str) -> str:
    return f"base_model.{name.replace('.default', '')}"


@torch.no_grad()
def _test(student: Student, recipe: Recipe) -> dict[str, dict[str, float]]:
    """On the held-out authors: the loss of writing, and how well questions are answered."""
    lessons, results = read_lessons(recipe.held_out, recipe.syllabus), {}
    timetable = Timetable(lessons, student)
    for course in lessons:
        chosen, wanted = [], recipe.test_tokens * (0.5 if student.is_writer else 1)
        while timetable.tokens[course.title] < wanted:
            chosen.append(timetable.take(course))
        packs = [student.pack(chosen[start::6]) for start in range(min(6, len(chosen)))]
        if student.is_writer:
            losses = torch.stack([student.loss(pack) for pack in packs])
            results[course.title] = {"loss": round(losses.mean().item(), 3)}
            continue
        head = student.heads[head_for(chosen[0][0][0].task)]
        margins = torch.cat([head(student.state(pack)[pack.asked]) for pack in packs]).cpu()
        marks = torch.tensor([mark for pack in packs for mark in pack.marks])
        is_right = ((margins > 0) == (marks > 0.5))[marks != 0.5]
        results[course.title] = {"questions": len(is_right), "right": int(is_right.sum())}
        wins = margins[marks > 0.5][:, None] > margins[marks < 0.5]
        if wins.numel():
            results[course.title]["auc"] = round(wins.float().mean().item(), 3)
    return results
