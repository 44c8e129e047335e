"""What an answer is filed under, in the cache and among the answers that ship with the package."""

from dataclasses import asdict, field
from typing import Any, Literal

from constlint.backends.cache import digest_of
from constlint.records.frozen import frozen
from constlint.records.prompt import Prompt

Request = Literal["score", "generate"]


@frozen
class CacheKey:
    """Everything beside the prompt that can change an answer. A backend fills in what it has.

    A local model's name and place are left out, so that every copy of it shares its answers.
    """

    backend: str = ""
    # Digests of a local model's files.
    weights: str = ""
    config: str = ""
    tokenizer: str = ""
    chat_template: str = ""
    adapter: str = ""  # a refiner's
    tuning: str = ""  # the default judge's adapter and verdict head
    # How the model is run.
    template_date: str = ""  # what its chat template is told that today is
    precision: str = ""
    token_limit: int = 0
    engine_args: dict[str, Any] = field(default_factory=dict)
    # A server, whose files are out of sight.
    address: str = ""
    served_model: str = ""
    extra_body: dict[str, Any] = field(default_factory=dict)
    fingerprint: tuple[float, ...] = ()  # its margins on the fixed questions

    def filled_in(self) -> dict[str, Any]:
        """Return the fields that are set, so that adding a field leaves other keys as they are."""
        return {name: value for name, value in asdict(self).items() if value}

    def digest(self) -> str:
        return digest_of(self.filled_in())


def prompt_digest(request: Request, prompt: Prompt) -> str:
    """Digest the prompt's text, and whichever of its sampling settings bear on this request."""
    text = [prompt.system, prompt.worked_examples, prompt.question]
    limit = [prompt.answer_limit] if request == "generate" else []
    sampling = [prompt.temperature, prompt.seed] if prompt.temperature else []
    return digest_of([request, *text, *limit, *sampling])
