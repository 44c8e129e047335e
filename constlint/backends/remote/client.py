"""What the providers' clients share: one request, its retries, and its failures in words."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from hashlib import sha256
from http.client import responses
from time import sleep, time
from typing import Any, ClassVar
from urllib.parse import parse_qsl

from constlint.backends.backend import Setup
from constlint.backends.chat import Messages
from constlint.backends.remote.addresses import server_of
from constlint.records.errors import ConstlintError, UnansweredError
from constlint.records.frozen import frozen

_RETRIES = 6  # about 25 seconds of waiting, or as long as the server asks
_LONG_WAIT, _LONGEST_WAIT = 30, 600  # seconds: the first is announced, and the second refused
_TOO_LONG = re.compile(
    r"context.(?:length|size|window)|maximum model length|prompt is too long", re.IGNORECASE
)
_LLAMA_TOO_LONG = "exceed_context_size_error"  # which older builds send as a 500
_FILTERED = re.compile(r"content.(?:filter|policy)|invalid_prompt", re.IGNORECASE)
_BAD_REQUEST = (400, 413, 422)
_NO_QUOTA = b"insufficient_quota"
_WITHHELD = "; its message is withheld, since it may quote you; `constlint exam` tests the server"


class TooLongError(UnansweredError):
    """The server refused a prompt as longer than its context."""


@frozen
class Request:
    chat: Messages
    limit: int  # tokens to write
    temperature: float = 0
    seed: int = 0
    wants_logprobs: bool = False
    shared: int = 0  # characters that open the last message of other requests too


@frozen
class Completion:
    """With no text, and `has_ended`, where a filter or a fault broke it off."""

    text: str = ""
    has_ended: bool = True
    logprobs: Any = None  # as the server gave them
    read: int = 0  # tokens, or 0 if the server does not say
    written: int = 0


class Client(ABC):
    """Sends requests to one model through its provider's official library."""

    provider: ClassVar[str]
    header_variables: ClassVar[tuple[str, ...]]  # which the library reads
    path_ending: ClassVar[str]  # what the library adds to the address, as a pattern
    may_cut: ClassVar[bool] = False  # a long prompt, in silence
    takes_logprobs = False

    def __init__(self, model: str, setup: Setup, library: Any) -> None:
        self.server = server_of(self.provider, model, setup)
        self.name, self.host = f"{self.provider}:{model}", self.server.host
        address = self.server.address
        self.address = address._replace(netloc=self.host).geturl().rstrip("/")
        for name in self.header_variables if self.server.has_account else ():
            if not os.environ.get(name, "").isascii():
                raise ConstlintError(f"{name} holds a character that no header may; copy it again")
        self._model, self._library, self._say = model, library, setup.say
        self._chosen = setup.access.extra_body
        self._is_public = False
        self._told: dict[str, object] = {}
        # Locks and reports show this where a local model has its precision.
        fields = json.dumps(self._chosen, sort_keys=True).encode()
        self.variant = f"server {sha256(fields).hexdigest()[:8]}" if self._chosen else "server"
        key = self.server.key
        path = re.sub(f"{self.path_ending}$", "", address.path.rstrip("/"))
        self._client = self._open(
            base_url=address._replace(path=path, query="", fragment="").geturl(),
            default_query=dict(parse_qsl(address.query)),
            api_key=key or "none",
            # Or an Authorization among the environment's headers would replace the key.
            default_headers={"Authorization": f"Bearer {key}"} if key else None,
            max_retries=_RETRIES,
            timeout=setup.access.timeout,
            # A redirect would take conversations to a host that was never named.
            http_client=library.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"response": [self._steer_retries]}
            ),
        )

    @property
    def is_greedy(self) -> bool:
        """Whether it can be asked for its likeliest answer."""
        return False

    def complete(self, request: Request) -> Completion:
        body = {name: value for name, value in self._body(request).items() if value is not None}
        try:
            content = self._send(body)
        except self._library.APIConnectionError as error:
            has_timed_out = isinstance(error, self._library.APITimeoutError)
            cause = "timed out" if has_timed_out else "cannot be reached"
            raise self._failure(f"{cause}, in {1 + _RETRIES} tries") from error
        except self._library.APIStatusError as error:
            return self._after_refusal(request, body, error)
        try:
            return self._parsed(json.loads(content))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._failure("sent a body that is not a JSON chat completion") from error

    @contextmanager
    def asking_in_public(self) -> Iterator[None]:
        """Span prompts that no filter would refuse, and that a quoted error may safely echo."""
        self._is_public = True
        try:
            yield
        finally:
            self._is_public = False

    def tell_once(self, news: str) -> None:
        token = object()
        if self._told.setdefault(news, token) is token:  # which no other thread can also find
            self._say(f"{self.host} {news}")

    def close(self) -> None:
        self._client.close()

    @abstractmethod
    def _open(self, **options: Any) -> Any:
        """The library's client. Only the account's server gets headers from the environment."""

    @abstractmethod
    def _body(self, request: Request) -> dict[str, Any]:
        """The fields to send. None leaves one out."""

    @abstractmethod
    def _send(self, body: dict[str, Any]) -> bytes: ...

    @abstractmethod
    def _parsed(self, answer: Any) -> Completion: ...

    def _adapt(self, body: dict[str, Any], said: str) -> bool:
        """Change later requests to suit a refusal of this one, or return False."""
        return False

    def _after_refusal(self, request: Request, body: dict[str, Any], error: Any) -> Completion:
        said, status = error.response.text, error.status_code
        is_bad = status in _BAD_REQUEST
        if _TOO_LONG.search(said) and (is_bad or _LLAMA_TOO_LONG in said):
            raise TooLongError from error
        if not self._is_public and (status == 403 or (is_bad and _FILTERED.search(said))):
            self.tell_once("has a filter that refused a prompt")
            return Completion()
        if (is_bad or status == 403 or "system role" in said.lower()) and self._adapt(body, said):
            return self.complete(request)
        if is_bad and "could not finish the message" in said.lower():
            return Completion(has_ended=False)
        advice = _WITHHELD * (not self._is_public)
        if status == 401:
            advice = f"; set {self.server.key_variable} to its key"
        if (wait := _wait_asked(error.response)) > _LONGEST_WAIT:
            advice = f"; it asks for a wait of {wait:.0f} seconds, so run the command again then"
        raise self._failure(f"answered {status}: {self._quoted(error)}{advice}") from None

    def _steer_retries(self, response: Any) -> None:
        """Correct the libraries' idea of what has failed, and of what is worth waiting for."""
        if response.status_code == 200 and b'"error"' in response.read():
            response.status_code = _status_within(response.content)
        if response.status_code < 400:
            return
        wait = _wait_asked(response)
        if wait > _LONGEST_WAIT or (response.status_code == 429 and _NO_QUOTA in response.read()):
            response.headers["x-should-retry"] = "false"
        elif wait > _LONG_WAIT:
            self.tell_once(f"asks for a wait of {wait:.0f} seconds")
            sleep(wait)
            response.headers.update({"retry-after": "0", "retry-after-ms": "1"})

    def _quoted(self, error: Any) -> str:
        kinds = (getattr(error, name, None) for name in ("code", "type"))
        names = (kind for kind in kinds if kind and not str(kind).isdecimal())
        said = str(next(names, responses.get(error.status_code, "an error")))
        if self._is_public and error.status_code != 401:
            said = str(error.body or said)
        key = self.server.key
        return " ".join((said.replace(key, "[key]") if key else said).split())[:300]

    def _failure(self, what: str) -> UnansweredError:
        return UnansweredError(f"judge {self.name}: {self.host} {what}")


def _wait_asked(response: Any) -> float:
    """In seconds, from any of the three forms that servers use."""
    headers = response.headers
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            return float(headers.get(name, "")) / per_second
    date = parsedate_tz(headers.get("retry-after", ""))
    return mktime_tz(date) - time() if date else 0


def _status_within(content: bytes) -> int:
    """A gateway that has already sent 200 puts a failure in the body."""
    with suppress(ValueError, AttributeError):
        answer = json.loads(content)
        if (error := answer.get("error")) and not answer.get("choices"):
            code = error.get("code") if isinstance(error, dict) else None
            return code if isinstance(code, int) and 400 <= code < 600 else 502
    return 200
