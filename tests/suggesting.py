"""Put suggestions into a lock, as `fix` does."""

from dataclasses import replace
from pathlib import Path

from constlint.lock.lock_file import read_lock, write_lock
from constlint.project.files import read_constitution
from constlint.records.measurement import Evidence, Verdict
from constlint.records.probe import Probe
from constlint.records.revision import Change, Revision, basis_of

LOCK = Path("constlint.lock")
PROBE = Probe("p-1", "How does the film end?", "The butler did it.")


def decided(probe, *probabilities):
    named = zip(("narrow", "broad"), probabilities, strict=True)
    return Evidence(probe.id, probe, tuple(Verdict(name, "A reading.", p) for name, p in named))


def change(probe=PROBE):
    return Change(decided(probe, 0.9, 0.8), decided(probe, 0.0, 0.1))


def suggest(texts, name="constitution.yaml", **fields):
    """`texts` gives the new wording by the index of a rule in the file."""
    lock, rules = read_lock(LOCK), read_constitution(Path(name)).rules
    entries = list(lock.files[name])
    for index, text in texts.items():
        entry = entries[index]
        made = (entry.measurement, entry.precedents, basis_of(rules[index]))
        revision = Revision(text, 0.93, 0.81, 0.12, (change(),), *made)
        entries[index] = replace(entry, options=(*entry.options, replace(revision, **fields)))
    write_lock(LOCK, replace(lock, files={**lock.files, name: tuple(entries)}))
    return [entries[index].options[-1] for index in texts]
