"""Estimate which rules are vague. Answers are cached by text, so a known rule loads no model."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from constlint.backends.cache import AnswerCache, cache_folder, digest_of
from constlint.records.estimate import Estimate, Masked
from constlint.records.settings import Access

if TYPE_CHECKING:
    from constlint.encoder.network import Network

GRAPH = Path(__file__).with_name("vague.onnx")
_SAVED_AT_ONCE = 1000


class Encoder:
    """Keeps the model loaded from one call to the next."""

    def __init__(self, access: Access, say: Callable[[str], None]) -> None:
        self._given, self._say = access.encoder, say
        self._cache = AnswerCache(cache_folder(access.cache_dir), say)
        self._record = json.loads(GRAPH.with_suffix(".json").read_bytes())
        self._network: Network | None = None

    def estimate(self, texts: Sequence[Masked], *, download: bool) -> Mapping[Masked, Estimate]:
        keys = {text: digest_of([self._record["digest"], text]) for text in texts}
        known = self._cache.get(keys.values())
        missing = [text for text, key in keys.items() if key not in known]
        for start in range(0, len(missing), _SAVED_AT_ONCE):
            part = missing[start : start + _SAVED_AT_ONCE]
            answers = self._loaded(download=download).read(part)
            fresh = dict(zip(map(keys.__getitem__, part), answers, strict=True))
            self._cache.put(fresh)
            known |= fresh
        threshold = self._record["threshold"]
        return {
            text: Estimate(known[key][0], threshold, tuple(map(tuple, known[key][1])))
            for text, key in keys.items()
        }

    def _loaded(self, *, download: bool) -> "Network":
        if self._network is None:
            from constlint.encoder.files import find_encoder

            folder = find_encoder(self._given, self._cache, self._say, download=download)
            from constlint.encoder.network import Network

            self._network = Network(GRAPH, folder)
        return self._network
