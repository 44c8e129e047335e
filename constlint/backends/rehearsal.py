"""A judge that asks nothing, and counts what a real run would have to ask."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from constlint.backends.backend import ONE_VOTE
from constlint.backends.cache_key import Request, prompt_digest
from constlint.backends.embedded.prefix_tree import depth_first, plan_passes
from constlint.backends.judge import Ask, Judge
from constlint.records.prompt import Prompt, Task

# About one token each, with no tokenizer to download. A turn's markers take five more.
_PIECE = re.compile(r"[^\W\d_]{1,10}|\d{1,3}|\n+|[^\w\s]{1,2}|_")
_TURN = ["\0"] * 5
_VOTE = 60  # tokens of brief reasons and an answer
_SURE, _STRICT = ONE_VOTE, "strictest"


class Rehearsal(Judge):
    """Counts calls and tokens. A typical answer stands in for each one that is not cached."""

    calls = 0
    tokens_in = tokens_out = 0
    expected: Mapping[str, float] = {}  # margins that are known beforehand, by the question

    def _answers(
        self, request: Request, ask: Ask, prompts: Iterable[Prompt], total: int
    ) -> Iterator[Any]:
        asked = [(self.key_of(request, prompt), prompt) for prompt in prompts]
        known = self._known(dict(asked))
        missing = {key: prompt for key, prompt in asked if key not in known}
        fresh = {key: self._stand_in(request, prompt) for key, prompt in missing.items()}
        self.calls += len(missing)
        self.tokens_in += self._tokens_in(missing.values())
        if request == "generate":
            self.tokens_out += sum(len(_PIECE.findall(str(line))) for line in fresh.values())
        elif not self.capabilities.holds_a_model:
            self.tokens_out += len(missing) * (_VOTE if self.capabilities.only_votes else 1)
        self._shipped = {**self._shipped, **fresh}
        return (known.get(key, fresh.get(key)) for key, _ in asked)

    def _stand_in(self, request: Request, prompt: Prompt) -> float | str:
        number = int(prompt_digest(request, prompt)[:4], 16)
        if prompt.task in (Task.SPOT_VAGUENESS, Task.CHECK_FAIRNESS):  # a rule that is glossed
            return self.expected.get(prompt.question, _SURE)
        if prompt.task in (Task.JUDGE, Task.VOTE, Task.CHECK_GLOSS):
            # The first written probe usually divides the glosses.
            return -_SURE if _STRICT in prompt.question else _SURE
        if request == "score":
            return -_SURE  # most pairs are not suspects
        # Real answers differ from their first words on, so they share no prefix when judged.
        words = f"{number} {'word ' * 10}"
        if prompt.task is Task.FIND_OPEN_WORDS:
            return " ".join(prompt.question.split()[1:3])
        if prompt.task is Task.GLOSS:
            return f"Narrowly: {words}{_STRICT} | Widely: {words}| Counts: {words}"
        return f"[user] {words * 2}[assistant] {words}[rival] {words}"

    def _tokens_in(self, prompts: Iterable[Prompt]) -> int:
        """Count a server's prompts whole, and a prefix only once for a model of our own."""
        sequences = []
        for prompt in prompts:
            if self.capabilities.is_tuned and prompt.task.skill == "judging":
                sequences.append(list(map(hash, _PIECE.findall(prompt.question))))
                continue
            turns = (prompt.system, *prompt.turns)
            pieces = (piece for turn in turns for piece in (*_PIECE.findall(turn), *_TURN))
            sequences.append([*map(hash, pieces), *map(hash, _TURN)])
        if not self.capabilities.holds_a_model:
            return sum(map(len, sequences))
        passes = plan_passes(depth_first(enumerate(sequences)), 4096)
        return sum(len(tree_pass.tokens) for tree_pass in passes)
