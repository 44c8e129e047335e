"""The `openai:` and `anthropic:` backends. Where a server has no log-probabilities, it votes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from threading import Lock

from constlint.backends.backend import ONE_VOTE, Capabilities, Margin, Setup, require_extra
from constlint.backends.cache_key import CacheKey
from constlint.backends.chat import SYSTEM_OVERRIDE, TEMPLATE_DATE, first_line, messages
from constlint.backends.judge import SERVER_TRIES
from constlint.backends.remote.client import Client, Completion, Request, TooLongError
from constlint.backends.remote.cutting import CutDetector
from constlint.backends.remote.fingerprint import OBVIOUS
from constlint.backends.remote.parallel import WORTH_CACHING, in_parallel
from constlint.backends.remote.verdicts import as_a_vote, margin_in, vote_in, without_thought
from constlint.backends.votes import agreed_margins
from constlint.records.errors import ConstlintError, UnansweredError
from constlint.records.measurement import JudgeIdentity
from constlint.records.prompt import NoAnswer, Prompt

# The server's tokenizer is out of sight, so these are the control tokens of the usual ones.
_MARKERS = re.compile(
    r"<[|\uff5c]|</?(?:s|think|bos|eos|\w+_of_turn)>|\[/?(?:INST|SYSTEM_PROMPT)\]"
)
# A conversation with a line for each turn would otherwise end at the user's.
_BREAK_BEFORE_A_TURN = re.compile(r"(?i)\n+(?=\[(?:user|assistant|call|result|rival)\])")
_VOTE_LIMIT, _ROOM_TO_THINK = 512, 3584  # tokens
_ROUTES = 4  # tries, at a gateway whose providers do not all give log-probabilities


class _NoLogprobsError(ConstlintError):
    """A server gave a verdict in words alone."""


class ServerBackend:
    """Asks a server, several prompts at a time."""

    def __init__(self, client: Client, model: str, setup: Setup) -> None:
        self.host = client.host
        self.identity = JudgeIdentity(client.name, "", client.variant, token_limit=0)
        self.cache_key = CacheKey(
            backend=client.provider,
            template_date=TEMPLATE_DATE.isoformat(),
            address=client.address,
            served_model=model,
            extra_body=setup.access.extra_body,
        )
        self.capabilities = Capabilities(
            holds_a_model=False, only_votes=not client.takes_logprobs, is_greedy=client.is_greedy
        )
        self.tokens_used = 0
        self._client, self._at_once = client, setup.access.concurrency
        self._suffix = SYSTEM_OVERRIDE if "smollm3" in model.lower() else ""
        self._cuts = CutDetector(lambda chat: self._counted(Request(chat, 1 + self._room)).read)
        self._counting = Lock()
        self._room = 0  # until the model is seen to think

    def telling_margins(self, prompts: Sequence[Prompt]) -> list[float]:
        """Score short, easy prompts. If one gets no answer, the server is unfit to judge."""
        with self._client.asking_in_public():
            if not self.capabilities.only_votes and (margins := self._logprobs_of(prompts)):
                return margins
            self._client.takes_logprobs = False
            # On an open question, a vote says nothing of who cast it.
            votes = agreed_margins(prompts[:OBVIOUS], lambda own, _: self._all(own, self._vote))
        is_greedy = self._client.is_greedy
        self.capabilities = replace(self.capabilities, only_votes=True, is_greedy=is_greedy)
        if not all(isinstance(vote, float) for vote in votes):
            raise self._unfit()
        self._client.tell_once("gives no log-probabilities of yes or no, so each verdict is a vote")
        return [ONE_VOTE if isinstance(vote, float) and vote > 0 else -ONE_VOTE for vote in votes]

    def score(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, Margin]]:
        answer = self._vote if self.capabilities.only_votes else self._routed_margin
        for answers in in_parallel(prompts, answer, self._at_once):
            if None in answers.values():
                self._client.tell_once("cannot read some prompts whole, so they are left out")
            yield answers

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        return in_parallel(prompts, self._line, self._at_once)

    def close(self) -> None:
        self._client.close()

    def _all(self, prompts: Sequence[Prompt], answer: Callable[[Prompt], Margin]) -> list[Margin]:
        batches = in_parallel(prompts, answer, self._at_once)
        answers = {index: margin for batch in batches for index, margin in batch.items()}
        return [answers[index] for index in range(len(prompts))]

    def _logprobs_of(self, prompts: Sequence[Prompt]) -> list[float] | None:
        """None unless each prompt gets a margin. A model that thinks first gives none."""

        def margin(prompt: Prompt) -> Margin:
            answers = (self._routed_margin(prompt) for _ in range(SERVER_TRIES))
            return next((answer for answer in answers if isinstance(answer, float)), None)

        try:
            # One goes alone, so that the fields which the server rejects are dropped once.
            margins = [margin(prompts[0])]
            margins += self._all(prompts[1:], margin) if isinstance(margins[0], float) else []
        except _NoLogprobsError:
            if self.identity.answers:  # it gave them when this run began
                raise
            return None
        numbers = [margin for margin in margins if isinstance(margin, float)]
        if len(numbers) < len(prompts) and self.identity.answers:
            raise self._unfit()
        return numbers if len(numbers) == len(prompts) else None

    def _unfit(self) -> UnansweredError:
        return UnansweredError(
            f"judge {self.identity.name} answers neither yes nor no, or cuts even short prompts"
        )

    def _routed_margin(self, prompt: Prompt) -> Margin:
        for _ in range(_ROUTES - 1):
            try:
                return self._margin(prompt)
            except _NoLogprobsError:
                continue
        return self._margin(prompt)

    def _margin(self, prompt: Prompt) -> Margin:
        if not (completion := self._complete(prompt, 1, wants_logprobs=True)):
            return None
        if (margin := margin_in(completion.logprobs)) is not None:
            return margin
        # Only a verdict without them shows that the server has none to give.
        if vote_in(completion.text) is NoAnswer.BLANK and self._client.takes_logprobs:
            return NoAnswer.BLANK
        raise _NoLogprobsError(
            f"judge {self.identity.name}: {self.host} gave no log-probabilities, as it did at "
            """first; to take votes instead, add --extra-body '{"logprobs": null}'"""
        )

    def _vote(self, prompt: Prompt) -> Margin:
        if not (completion := self._thought_out(as_a_vote(prompt), _VOTE_LIMIT, must_end=True)):
            return None
        return vote_in(completion.text) if completion.has_ended else NoAnswer.BLANK

    def _line(self, prompt: Prompt) -> str | None:
        if not (completion := self._thought_out(prompt, prompt.answer_limit, must_end=False)):
            return None
        text = _BREAK_BEFORE_A_TURN.sub(" ", completion.text)
        return text and first_line(text, has_ended=completion.has_ended)

    def _thought_out(self, prompt: Prompt, limit: int, *, must_end: bool) -> Completion | None:
        """If thinking used up the limit, this and every later prompt gets room for it."""
        room = self._room
        completion = self._complete(prompt, limit + room)
        if room and not completion:  # which may be all that a small context could not hold
            completion = self._complete(prompt, limit)
        if not completion:
            return None
        text = without_thought(completion.text)
        has_thought = len(text.split()) < limit // 3 and (must_end or "\n" not in text)
        # Running on at the first, easy questions is thinking aloud. Later it is mostly a loop.
        thinks_aloud = must_end and not self.identity.answers
        if not (room or completion.has_ended) and (has_thought or thinks_aloud):
            self._room = _ROOM_TO_THINK
            return self._thought_out(prompt, limit, must_end=must_end)
        return replace(completion, text=text)

    def _complete(
        self, prompt: Prompt, limit: int, *, wants_logprobs: bool = False
    ) -> Completion | None:
        """None if the server did not read the whole prompt."""
        chat = messages(prompt, _MARKERS, self._suffix)
        # Breaking up a marker lengthens the text, so the shared part is found from the end.
        shared = len(chat[-1]["content"]) - (len(prompt.question) - prompt.shared)
        shared *= prompt.shared >= WORTH_CACHING
        request = Request(chat, limit, prompt.temperature, prompt.seed, wants_logprobs, shared)
        try:
            completion = self._counted(request)
        except TooLongError:
            return None
        # An empty answer may count few tokens too, and must not be excused as too long.
        can_tell = completion.read and (completion.text or completion.logprobs)
        if self._client.may_cut and can_tell and self._cuts.was_cut(chat, completion.read):
            return None
        return completion

    def _counted(self, request: Request) -> Completion:
        completion = self._client.complete(request)
        # A server that counts nothing must still meet the cap.
        read = completion.read or sum(len(turn["content"]) for turn in request.chat) // 4
        with self._counting:
            self.tokens_used += read + completion.written
        return completion


def open_openai(model: str, setup: Setup) -> ServerBackend:
    from constlint.backends.remote.openai_client import OpenAIClient

    return ServerBackend(OpenAIClient(model, setup), model, setup)


def open_anthropic(model: str, setup: Setup) -> ServerBackend:
    require_extra(f"judge anthropic:{model}", "anthropic", "anthropic")
    from constlint.backends.remote.anthropic_client import AnthropicClient

    return ServerBackend(AnthropicClient(model, setup), model, setup)
