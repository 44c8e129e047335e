"""Run the encoder in onnxruntime. The shipped graph takes the hub's weights as its inputs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load_file

from constlint.encoder.files import WEIGHTS
from constlint.encoder.tokens import Offsets, Splitter, batches

_BATCH = 16
_LEAST_CHANCE = 0.02  # of a word's being open, for it to be kept
# The chance that a text is vague, and the start, end and chance of each word that may be open.
Raw = tuple[float, list[tuple[int, int, float]]]


class Network:
    def __init__(self, graph: Path, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        stored = load_file(folder / WEIGHTS)
        self._weights = {slot.name: stored[slot.name] for slot in self._session.get_inputs()[1:]}
        self._splitter = Splitter(folder)

    def read(self, texts: Sequence[tuple[str, Sequence[Offsets]]]) -> list[Raw]:
        """A text of several windows is as vague as its vaguest."""
        found: list[Raw] = [(-1.0, [])] * len(texts)
        for batch in batches(self._splitter.windows(texts), _BATCH):
            ids = np.array([window.ids for window in batch], dtype=np.int64)
            of_rules, of_tokens = self._session.run(None, {"ids": ids, **self._weights})
            for window, chance, row in zip(batch, of_rules.tolist(), of_tokens, strict=True):
                words: dict[Offsets, float] = {}
                for word, own in zip(window.offsets[1:-1], row[1:-1].tolist(), strict=True):
                    words[word] = max(words.get(word, 0), round(own, 3))
                kept = [(*word, own) for word, own in words.items() if own >= _LEAST_CHANCE]
                number = window.text_number
                found[number] = max(found[number], (round(chance, 4), kept))
        return found
