"""Which rules are about the same things, by the meanings of their words."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from constlint.probes.retrieval import rarity

WORD_VECTORS = Path(__file__).with_name("word_vectors.npz")
LENGTH = 256  # of the average vector
_WORD = re.compile(r"[^\W_]{3,}")
_LONGEST_ENDING, _SHORTEST_STEM = 4, 4  # letters
_TIE_BREAK = 1e-9  # for each place between two rules in the file


def neighbours(texts: Sequence[str], most: int) -> Iterator[list[int]]:
    """For each text, the indices of the nearest others, nearest first."""
    if not texts:
        return
    vectors, places = _unit_vectors(texts), np.arange(len(texts))
    count = min(most, len(texts) - 1)
    for index, vector in enumerate(vectors):
        distances = _TIE_BREAK * abs(places - index) - vectors @ vector
        distances[index] = np.inf
        nearest = np.sort(np.argpartition(distances, count)[:count])
        yield nearest[distances[nearest].argsort(kind="stable")].tolist()


def _unit_vectors(texts: Sequence[str]) -> NDArray[np.float64]:
    """What the whole file is about says nothing of any pair, so the mean is taken away."""
    each = [sorted(set(_WORD.findall(text.casefold()))) for text in texts]
    holders = Counter(word for words in each for word in words)
    weighed = {word: _vector(word) * rarity(count, len(texts)) for word, count in holders.items()}
    vectors = np.zeros((len(texts), _table()[1].shape[1]))
    for vector, words in zip(vectors, each, strict=True):
        vector += sum(weighed[word] for word in words)
    vectors -= vectors.mean(0)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-3))


def _vector(word: str) -> NDArray[np.float64]:
    """A word that the table lacks, such as a tool's name, is near to itself alone."""
    rows, table = _table()
    shortest = max(min(len(word), _SHORTEST_STEM), len(word) - _LONGEST_ENDING)
    for length in range(len(word), shortest - 1, -1):
        if (row := rows.get(word[:length])) is not None:
            return np.asarray(table[row] / LENGTH)
    size = table.shape[1]
    chance = np.random.RandomState(zlib.crc32(word.encode()))
    return np.asarray(chance.normal(0, size**-0.5, size))


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8]]:
    with np.load(WORD_VECTORS) as stored:
        words = stored["words"].tobytes().decode().split()
        return {word: row for row, word in enumerate(words)}, stored["vectors"]
