"""Lexical retrieval: which texts share the rarest words with a query."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable
from math import log

from constlint.records.probe import Probe

_WORD = re.compile(r"\w{3,}")
_STEM = 5  # letters: enough to join "cancel" and "cancelled" with no list of endings


def terms(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in _WORD.findall(text.casefold())}


def retrieve(read: Callable[[], Iterable[Probe]], query: str, count: int) -> list[Probe]:
    """The nearest distinct probes, nearest first. It reads them twice, and holds only `count`."""
    wanted = terms(query)
    frequency: Counter[str] = Counter()
    total = 0
    for probe in read():
        frequency.update(wanted & _terms_of(probe))
        total += 1
    nearest: list[tuple[float, int, Probe]] = []
    for index, probe in enumerate(read()):
        own = _terms_of(probe)
        weight = sum(sorted(rarity(frequency[term], total) for term in wanted & own))
        # A long conversation shares words with any query.
        entry = (weight / (len(own) + 1) ** 0.5, -index, probe)
        is_full = len(nearest) == count
        if (is_full and entry < nearest[0]) or any(probe.content == e[2].content for e in nearest):
            continue
        (heapq.heapreplace if is_full else heapq.heappush)(nearest, entry)
    return [probe for *_, probe in sorted(nearest, reverse=True)]


def _terms_of(probe: Probe) -> set[str]:
    tools = " ".join(call.name.replace("_", " ") for call in probe.tool_calls)
    return terms(f"{probe.prompt} {probe.reply_summary} {probe.rival} {tools}")


def rarity(holders: int, total: int) -> float:
    return log((total + 1) / (holders + 0.5))
