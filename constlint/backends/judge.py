"""A backend behind its cache: each distinct prompt is asked once, and saved when it is answered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from time import monotonic
from typing import Any

from constlint.backends.backend import Backend, Margin
from constlint.backends.cache import AnswerCache
from constlint.backends.cache_key import Request, prompt_digest
from constlint.backends.shipped import shipped_answers
from constlint.backends.votes import agreed_margins
from constlint.records.errors import ConstlintError
from constlint.records.progress import LINE, Tracker
from constlint.records.prompt import NoAnswer, Prompt

_BATCH = 4096  # prompts in memory at once
_TOKENS_TO_TIME = 3000  # fewer would mostly time the loading
SERVER_TRIES = 2  # for a prompt that gets no answer; a model of our own would only repeat itself
_WORTH = {"score": 1, "generate": LINE}

Line = str | NoAnswer | None
Ask = Callable[[Sequence[Prompt]], Iterator[Mapping[int, Any]]]


class Meter:
    """What the judges of one run share: the machine's memory, and a cap on tokens."""

    def __init__(self, cap: int | None = None) -> None:
        self._cap = cap
        self._used: list[Backend] = []
        self.loaded: Backend | None = None

    def admit(self, backend: Backend) -> None:
        """Let a backend work, unless the cap is reached. Only one holds a model at a time."""
        spent = sum(used.tokens_used for used in self._used)
        if self._cap is not None and spent >= self._cap:
            raise ConstlintError(
                f"stopped at {spent:,} tokens by --max-tokens; answers so far are saved, "
                "and the same command goes on from them"
            )
        if backend not in self._used:
            self._used.append(backend)
        if backend.capabilities.holds_a_model and backend is not self.loaded:
            self.unload()
            self.loaded = backend

    def unload(self) -> None:
        if self.loaded:
            self.loaded.close()
        self.loaded = None


class Judge:
    """Answers prompts from the shipped answers, or else the cache, or else its backend.

    An answer is None if the prompt is too long, and a NoAnswer if the backend gave none.
    """

    def __init__(
        self,
        backend: Backend,
        cache: AnswerCache,
        progress: Tracker,
        meter: Meter | None = None,
        host: Backend | None = None,
    ) -> None:
        """`host` holds the model, if `backend` only borrows it."""
        self.backend, self._host = backend, host or backend
        self.identity = backend.identity
        self.capabilities = backend.capabilities
        self.saved: list[str] = []  # the keys of this run's answers
        self.drew_a_blank = False
        self._cache = cache
        self.progress = progress
        self._meter = meter or Meter()
        self._shipped = shipped_answers()
        self._prefix = backend.cache_key.digest()
        self._rate_key = f"{self._prefix} rate"
        self._seconds = 0.0

    def score(self, prompts: Iterable[Prompt], total: int) -> Iterator[Margin]:
        """Yield each prompt's margin, in order. `total` is the work ahead, for the bar."""
        return self._answers("score", self.backend.score, prompts, total)

    def score_surely(self, prompts: Sequence[Prompt]) -> list[Margin]:
        """As `score`, but a judge that only votes is asked until chance cannot explain it."""
        if self.capabilities.only_votes:
            return agreed_margins(prompts, self.score)
        return list(self.score(prompts, len(prompts)))

    def generate(self, prompts: Iterable[Prompt], total: int) -> Iterator[Line]:
        """Yield the first line of each prompt's answer, in order."""
        if not self.capabilities.is_tuned:
            prompts = map(Prompt.primed, prompts)
        return self._answers("generate", self.backend.generate, prompts, total)

    @property
    def is_loaded(self) -> bool:
        return self._meter.loaded is self.backend

    def timed_rate(self) -> float | None:
        """Return the tokens a second of this judge's last run, if one was timed."""
        return self._cache.get([self._rate_key]).get(self._rate_key)

    def key_of(self, request: Request, prompt: Prompt) -> str:
        """Return what the answer is filed under: the cache key's digest, then the prompt's."""
        return self._prefix + prompt_digest(request, prompt)

    def _answers(
        self, request: Request, ask: Ask, prompts: Iterable[Prompt], total: int
    ) -> Iterator[Any]:
        remaining = iter(prompts)
        worth = _WORTH[request]
        while batch := list(islice(remaining, _BATCH)):
            keys = [self.key_of(request, prompt) for prompt in batch]
            by_key = dict(zip(keys, batch, strict=True))
            known = self._known(by_key)
            missing = {key: prompt for key, prompt in by_key.items() if key not in known}
            total -= len(batch) - len(missing)
            self.progress.count(0, total * worth, (len(batch) - len(missing)) * worth)
            if missing:
                self._meter.admit(self._host)
                started = monotonic()
                stream = self._ask_until_answered(ask, missing)
                for fresh in stream:
                    self._save(fresh)
                    known |= fresh
                    total -= len(fresh)
                    self.progress.count(len(fresh) * worth, total * worth)
                    if len(known) < len(by_key):
                        self._meter.admit(self._host)
                self._record_time(monotonic() - started)
            yield from (known[key] for key in keys)

    def _ask_until_answered(
        self, ask: Ask, prompts: Mapping[str, Prompt]
    ) -> Iterator[dict[str, Any]]:
        """Yield each prompt's answer once, by its key. Only a last try yields a NoAnswer."""
        waiting = list(prompts)
        for tries_left in reversed(range(1 if self.capabilities.holds_a_model else SERVER_TRIES)):
            asked, waiting = waiting, []
            for answers in filter(None, ask([prompts[key] for key in asked])):
                final = {}
                for index, given in answers.items():
                    answer = self._vetted(prompts[asked[index]], given)
                    if tries_left and isinstance(answer, NoAnswer):
                        waiting.append(asked[index])
                    else:
                        final[asked[index]] = answer
                yield final
            if not waiting:
                return

    def _vetted(self, prompt: Prompt, answer: Any) -> Any:
        """Replace a text that is no answer. A model of our own means what it garbles."""
        if not isinstance(answer, str):
            return answer
        if not answer.strip():
            return NoAnswer.BLANK
        is_meant = self.capabilities.holds_a_model or prompt.parse(answer)
        return answer if is_meant else NoAnswer.GARBLED

    def _is_lasting(self, answer: object) -> bool:
        if answer is None:  # what is too long for a server today may fit tomorrow
            return self.capabilities.holds_a_model
        return not isinstance(answer, NoAnswer)

    def _save(self, answers: Mapping[str, Any]) -> None:
        lasting = {key: answer for key, answer in answers.items() if self._is_lasting(answer)}
        self._cache.put(lasting)
        self.saved += lasting
        self.drew_a_blank |= NoAnswer.BLANK in answers.values()

    def _record_time(self, seconds: float) -> None:
        self._seconds += seconds
        if self._host is self.backend and self.backend.tokens_used > _TOKENS_TO_TIME:
            self._cache.replace(self._rate_key, self.backend.tokens_used / self._seconds)

    def _known(self, prompts: Mapping[str, Prompt]) -> dict[str, Any]:
        """Return the answers that need no asking, by their key."""
        known, unsound = {}, []
        for key, answer in self._cache.get(prompts).items():
            if self._is_lasting(self._vetted(prompts[key], answer)):
                known[key] = answer
            else:
                unsound.append(key)
        if unsound:  # another release accepted them, and they would keep a real answer out
            self._cache.drop(unsound)
        return known | {key: self._shipped[key] for key in self._shipped.keys() & prompts}
