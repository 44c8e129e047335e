"""Anthropic's messages API. It has no log-probabilities, temperature or seed."""

from typing import Any

import anthropic

from constlint.backends.backend import Setup
from constlint.backends.remote.client import Client, Completion, Request

_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_WHOLE = ("end_turn", "stop_sequence")


class _ClientWithoutAccount(anthropic.Anthropic):
    """The official client, with none of the headers that it would take from the environment."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._custom_headers = {}


class AnthropicClient(Client):
    provider = "anthropic"
    header_variables = ("ANTHROPIC_CUSTOM_HEADERS",)
    path_ending = "/v1(?:/messages)?"

    def __init__(self, model: str, setup: Setup) -> None:
        super().__init__(model, setup, anthropic)

    def _open(self, **options: Any) -> Any:
        kind = anthropic.Anthropic if self.server.has_account else _ClientWithoutAccount
        return kind(**options)

    def _body(self, request: Request) -> dict[str, Any]:
        system, *earlier, last = request.chat
        content: Any = last["content"]
        if request.shared:
            content = [
                {"text": content[: request.shared], "cache_control": {"type": "ephemeral"}},
                {"text": content[request.shared :]},
            ]
            content = [{"type": "text", **block} for block in content]
        messages = [*earlier, {"role": "user", "content": content}]
        body = {"model": self._model, "system": system["content"], "messages": messages}
        limit = max(request.limit, self._chosen.get("max_tokens") or 0)
        return body | self._chosen | {"max_tokens": limit}

    def _send(self, body: dict[str, Any]) -> bytes:
        create = self._client.messages.with_raw_response.create
        sent = create(model=self._model, max_tokens=1, messages=[], extra_body=body)
        return bytes(sent.http_response.content)

    def _parsed(self, answer: Any) -> Completion:
        usage, reason = answer.get("usage") or {}, answer.get("stop_reason")
        read, written = sum(usage.get(name) or 0 for name in _INPUTS), usage.get("output_tokens")
        text = "".join(block["text"] for block in answer["content"] if block["type"] == "text")
        if reason == "refusal":
            return Completion(read=read, written=written or 0)
        return Completion(text, reason in _WHOLE, None, read, written or 0)
