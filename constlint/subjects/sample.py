"""The everyday probes of each subject, in the seeded order in which every rule meets them."""

import hashlib
import json
from bisect import insort
from collections.abc import Iterable, Iterator, Mapping, Sequence

from constlint.probes.jsonl import read_probes
from constlint.records.measurement import FEWEST_EVERYDAY_PROBES
from constlint.records.probe import Probe
from constlint.records.rule import SUBJECTS, Subject
from constlint.records.settings import Settings
from constlint.subjects.table import HANDLING, bundled_file, fits, swapped

Sample = Mapping[Subject, Sequence[Probe]]
_SPARES = 10  # drawn for each probe needed, to replace those that are skipped
_LEAST_NEEDED = 24


class _Draw:
    """Keeps the distinct probes that have the lowest seeded hashes.

    So a larger sample extends a smaller one, the order of a file does not matter, and adding
    probes to it leaves most cached verdicts in use.
    """

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._ranks: list[bytes] = []
        self._drawn: dict[bytes, Probe] = {}

    def offer(self, probe: Probe) -> None:
        # Which of two replies comes first is no part of what a comparison is.
        ways = (probe, swapped(probe)) if probe.rival_reply else (probe,)
        rank = min(
            hashlib.sha256(json.dumps([self._seed, *way.content]).encode()).digest() for way in ways
        )
        if rank not in self._drawn:
            insort(self._ranks, rank)
            self._drawn[rank] = probe
            if len(self._ranks) > self._size:
                del self._drawn[self._ranks.pop()]

    def probes(self) -> list[Probe]:
        return [self._drawn[rank] for rank in self._ranks]


def bundled_probes(subject: Subject = "reply") -> Iterator[Probe]:
    return read_probes(bundled_file(subject), private=False)


def probe_pool(settings: Settings, subject: Subject = "reply") -> Iterator[Probe]:
    return read_probes(settings.probes) if settings.probes else bundled_probes(subject)


def draw(probes: Iterable[Probe], size: int, seed: int) -> list[Probe]:
    """Return up to `size` of the probes, in their seeded order."""
    drawn = _Draw(size, seed)
    for probe in probes:
        drawn.offer(probe)
    return drawn.probes()


def draw_sample(settings: Settings) -> Sample:
    """Draw from the user's probes for each subject that they fit, and else from the bundled."""
    size = _SPARES * max(settings.max_probes, _LEAST_NEEDED)
    draws = {subject: _Draw(size, settings.seed) for subject in SUBJECTS}
    for probe in read_probes(settings.probes) if settings.probes else ():
        for subject, drawn in draws.items():
            if fits(probe, subject) and (shown := HANDLING[subject].shown(probe)):
                drawn.offer(shown)
    own = {subject: drawn.probes() for subject, drawn in draws.items()}
    # A few stray calls in a chat log are no sample of an agent's runs.
    enough = max(min(FEWEST_EVERYDAY_PROBES, len(own["reply"])), 1)
    return {
        subject: probes
        if len(probes) >= (1 if subject == "message" else enough)
        else draw(bundled_probes(subject), size, settings.seed)
        for subject, probes in own.items()
    }


def probe_digest(sample: Sample) -> str:
    content = json.dumps([[probe.content for probe in probes] for probes in sample.values()])
    return hashlib.sha256(content.encode()).hexdigest()[:16]
