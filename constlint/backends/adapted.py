"""A refiner's adapter on the model that a judge holds, so that the two share its memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from constlint.backends.backend import AdaptableBackend, Margin
from constlint.backends.embedded.adapter import Adapter
from constlint.records.prompt import Prompt


class AdaptedBackend:
    """Writes with the adapter. All else is its host's."""

    def __init__(self, host: AdaptableBackend, adapter: Adapter) -> None:
        self.identity, self.capabilities = host.identity, host.capabilities
        self.cache_key = replace(host.cache_key, adapter=f"{adapter.digest} times {adapter.scale}")
        self._host, self._adapter = host, adapter

    @property
    def tokens_used(self) -> int:
        return self._host.tokens_used

    def close(self) -> None:
        self._host.close()

    def score(self, prompts: Sequence[Prompt]) -> Iterator[Mapping[int, Margin]]:
        return self._host.score(prompts)

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        return self._host.generate_with(self._adapter, prompts)
