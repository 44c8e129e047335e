"""The chat completions API, of which each server allows a different part."""

import re
from typing import Any

import openai

from constlint.backends.backend import Setup
from constlint.backends.chat import TEMPLATE_DATE, without_system
from constlint.backends.remote.client import Client, Completion, Request

_OPTIONAL = ("chat_template_kwargs", "reasoning_effort", "temperature", "seed")
_TEMPLATE = {"enable_thinking": False, "date_string": f"{TEMPLATE_DATE:%d %b %Y}"}
_LIMITS = ("max_tokens", "max_completion_tokens")
_ABOUT_THE_LIMIT = re.compile(r"max_\w*tokens|could not finish", re.IGNORECASE)
_TOP, _TOP_WHEN_CAPPED = 20, 5
_LEAST_LIMIT = 16  # that any server is known to demand


class _ClientWithoutAccount(openai.OpenAI):
    """The official client, with none of the headers that it would take from the environment."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        json_type = "application/json"
        return {
            "Accept": json_type,
            "Content-Type": json_type,
            "User-Agent": self.user_agent,
            "Authorization": f"Bearer {self.api_key}",
        }


class OpenAIClient(Client):
    """Does without each field that the server rejects by name."""

    provider = "openai"
    header_variables = ("OPENAI_CUSTOM_HEADERS", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    path_ending = "/chat/completions"
    may_cut = True

    def __init__(self, model: str, setup: Setup) -> None:
        super().__init__(model, setup, openai)
        self.takes_logprobs = bool(self._chosen.get("logprobs", True))
        self._rejected: set[str] = set()
        self._has_system, self._top, self._least = True, _TOP, 1
        self._limit_field = _LIMITS[bool(self._chosen.get(_LIMITS[1]))]

    @property
    def is_greedy(self) -> bool:
        return "temperature" not in self._rejected and self._chosen.get("temperature", 0) == 0

    def _open(self, **options: Any) -> Any:
        kind = openai.OpenAI if self.server.has_account else _ClientWithoutAccount
        return kind(**options)

    def _body(self, request: Request) -> dict[str, Any]:
        ours = {
            "temperature": request.temperature,
            "seed": request.seed if request.temperature else None,
            "reasoning_effort": "none",
            "chat_template_kwargs": _TEMPLATE,
        }
        body = ours | dict.fromkeys(self._rejected.copy()) | self._chosen
        # The user's own limit and log-probabilities are for verdicts, and must not cut a text.
        own = [limit for name in _LIMITS if isinstance(limit := body.pop(name, None), int)]
        if own or self._limit_field not in self._chosen:
            body[self._limit_field] = max(request.limit, self._least, *own)
        if request.wants_logprobs and self.takes_logprobs:
            body = {"logprobs": True, "top_logprobs": self._top} | body
        else:
            body |= {"logprobs": None, "top_logprobs": None}
        chat = request.chat if self._has_system else without_system(request.chat)
        return {"model": self._model, "messages": chat} | body

    def _send(self, body: dict[str, Any]) -> bytes:
        # Azure's addresses with a version take a key under this name alone.
        is_azure = "api-version=" in self.server.address.query
        headers = {"api-key": self._client.api_key} if is_azure else None
        create = self._client.chat.completions.with_raw_response.create
        sent = create(model=self._model, messages=[], extra_body=body, extra_headers=headers)
        return bytes(sent.content)

    def _adapt(self, body: dict[str, Any], said: str) -> bool:
        ours = body.keys() - self._chosen.keys()
        if "max_tokens" in body and "max_completion_tokens" in said:
            self._limit_field = "max_completion_tokens"
        elif rejected := [name for name in _OPTIONAL if name in ours and name in said]:
            self._rejected.add(rejected[0])
            self.tell_once(f"does not take {rejected[0]}; going on without it")
        elif "system role" in said.lower() and body["messages"][0]["role"] == "system":
            self._has_system = False
            self.tell_once("takes no system role; going on without it")
        elif "top_logprobs" in said and "top_logprobs" in ours and body["top_logprobs"] == _TOP:
            self._top = _TOP_WHEN_CAPPED
            self.tell_once(f"does not give {_TOP} log-probabilities; asking for {self._top}")
        elif "logprob" in said.lower() and "logprobs" in body and self._is_public:
            self.takes_logprobs = False
        elif _ABOUT_THE_LIMIT.search(said) and max(body.get(n, 0) for n in _LIMITS) < _LEAST_LIMIT:
            self._least = _LEAST_LIMIT
        else:
            return False
        return True

    def _parsed(self, answer: Any) -> Completion:
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        read, written = (int(usage.get(f"{k}_tokens") or 0) for k in ("prompt", "completion"))
        message, reason = choice.get("message") or {}, choice.get("finish_reason")
        if reason in ("error", "content_filter") or choice.get("error") or message.get("refusal"):
            return Completion(read=read, written=written)
        text = str(message.get("content") or "")
        return Completion(text, reason != "length", choice.get("logprobs"), read, written)
