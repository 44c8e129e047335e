"""A backend behind its cache: each distinct prompt is asked once, and saved when it is answered."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import islice
from time import monotonic
from typing import Any, Protocol

from constlint.backends.backend import Backend
from constlint.backends.cache import AnswerCache
from constlint.backends.meter import Meter
from constlint.records.prompt import Prompt

_BATCH = 4096  # prompts in memory at once
_TOKENS_TO_TIME = 3000  # fewer would mostly time the loading
_UNITS = {"score": "verdicts", "generate": "readings"}

Ask = Callable[[Sequence[Prompt]], Iterator[Mapping[int, Any]]]


class Progress(Protocol):
    def count(self, what: str, done: int, total: int) -> None:
        """Of the answers that the backend must give for one request."""


class Judge:
    def __init__(
        self,
        backend: Backend,
        cache: AnswerCache,
        progress: Progress,
        shipped: Mapping[str, Any] | None = None,
        meter: Meter | None = None,
    ) -> None:
        """`shipped` holds answers that come with the package, by their prompt's digest."""
        self.identity = backend.identity
        self._backend = backend
        self._cache = cache
        self._progress = progress
        self._shipped = shipped or {}
        self._meter = meter or Meter()
        # A server's answers are in its revision already.
        self._namespace = _digest(astuple(self.identity)[:-1])
        self._seconds = 0.0
        self.saved: list[str] = []  # the keys of this run's answers

    def timed_rate(self) -> float | None:
        """Tokens a second, in this judge's last run."""
        key = f"{self._namespace} rate"
        return self._cache.get([key]).get(key)

    def score(self, prompts: Iterable[Prompt], total: int) -> Iterator[float | None]:
        return self._answers("score", self._backend.score, prompts, total)

    def generate(self, prompts: Iterable[Prompt], total: int) -> Iterator[str | None]:
        return self._answers("generate", self._backend.generate, prompts, total)

    def generate_censored(
        self, prompts: Sequence[Prompt], censor: Callable[[str | None], str | None]
    ) -> Iterator[str | None]:
        """Only what `censor` makes of an answer is cached."""

        def ask(missing: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
            batches = self._backend.generate(missing)
            return ({index: censor(each) for index, each in batch.items()} for batch in batches)

        return self._answers("generate", ask, prompts, len(prompts))

    def _answers(self, kind: str, ask: Ask, prompts: Iterable[Prompt], total: int) -> Iterator[Any]:
        remaining = iter(prompts)
        done = 0
        while batch := list(islice(remaining, _BATCH)):
            digests = [prompt_digest(kind, prompt) for prompt in batch]
            known = self._known(digests)
            missing = {
                d: prompt for d, prompt in zip(digests, batch, strict=True) if d not in known
            }
            total -= len(batch) - len(missing)
            if missing:
                asked, distinct = list(missing), len(known) + len(missing)
                self._meter.admit(self._backend)
                started = monotonic()
                stream = ask(list(missing.values()))
                self._progress.count(_UNITS[kind], done, total)
                for answers in filter(None, stream):
                    fresh = {asked[index]: answer for index, answer in answers.items()}
                    self._save(fresh)
                    known |= fresh
                    skipped = list(fresh.values()).count(None)
                    done, total = done + len(fresh) - skipped, total - skipped
                    self._progress.count(_UNITS[kind], done, total)
                    if len(known) < distinct:
                        self._meter.admit(self._backend)
                self._record_time(monotonic() - started)
            yield from (known[digest] for digest in digests)

    def _save(self, answers: Mapping[str, Any]) -> None:
        # What a server could not answer today it may tomorrow, with a longer context.
        kept = {
            self._namespace + digest: answer
            for digest, answer in answers.items()
            if answer is not None or self._backend.holds_a_model
        }
        self._cache.put(kept)
        self.saved += kept

    def _record_time(self, seconds: float) -> None:
        self._seconds += seconds
        if self._backend.tokens_used > _TOKENS_TO_TIME:
            self._cache.replace(
                f"{self._namespace} rate", self._backend.tokens_used / self._seconds
            )

    def _known(self, digests: list[str]) -> dict[str, Any]:
        cached = self._cache.get(self._namespace + digest for digest in digests)
        known = {key.removeprefix(self._namespace): answer for key, answer in cached.items()}
        return known | {digest: self._shipped[digest] for digest in self._shipped.keys() & digests}


def prompt_digest(kind: str, prompt: Prompt) -> str:
    limit = [prompt.answer_limit] if kind == "generate" else []
    chance = [prompt.temperature, prompt.seed] if prompt.temperature else []
    return _digest([kind, prompt.system, prompt.worked_examples, prompt.question, *limit, *chance])


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]
