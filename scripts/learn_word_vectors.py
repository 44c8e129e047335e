"""Remake the word vectors by which rules are paired.

Each is the encoder's embedding of one word of its vocabulary, cut down to the main directions.
"""

import re

import numpy as np
import torch
import transformers

from constlint.encoder.files import NAME
from constlint.measure.nearness import LENGTH, WORD_VECTORS

DIRECTIONS = 128


@torch.no_grad()
def main() -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    model = transformers.AutoModel.from_pretrained(NAME)
    words = sorted(word for word in tokenizer.vocab if re.fullmatch("[a-z]{3,}", word))
    batches = tokenizer(words, return_tensors="pt").input_ids.split(512)
    vectors = torch.cat([model(batch).last_hidden_state.mean(1) for batch in batches]).numpy()
    vectors -= vectors.mean(0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -DIRECTIONS:]
    vectors *= LENGTH / np.linalg.norm(vectors, axis=1).mean()
    np.savez_compressed(
        WORD_VECTORS,
        words=np.frombuffer(" ".join(words).encode(), np.uint8),
        vectors=vectors.round().clip(-127, 127).astype(np.int8),
    )


if __name__ == "__main__":
    main()
