"""The format of constlint.lock.

Rules are in the order of their file, and nothing records a place or a total. So an edit changes one
entry where it stands, and git merges edits to different rules.
"""

import re
import struct
from pathlib import Path
from typing import Any

from constlint.lock import stored_json
from constlint.lock.sections import SKETCH_TERMS, digest_of
from constlint.lock.stored_json import count, one_of, optional, share, typed
from constlint.lock.stored_measurement import (
    read_evidence,
    read_measurement,
    read_precedents,
    rounded,
    stored_evidence,
    stored_measurement,
)
from constlint.records.finding import Relation
from constlint.records.lock import Choices, Lock, LockEntry, Stamp
from constlint.records.measurement import Calibration, JudgeIdentity, Kind, Procedure
from constlint.records.revision import Change, Revision
from constlint.records.rule import NOWHERE, Definition, Rule, Subject, Wording, one_line

NAME = "constlint.lock"
VERSION = 1
_SKETCH = struct.Struct(f">{SKETCH_TERMS}I")
_POSITIONAL_ID = re.compile(r"rule-\d+b*|(?:.*\.)?\d+")


def read_lock(path: Path) -> Lock | None:
    return stored_json.read(path, VERSION, _lock)


def write_lock(path: Path, lock: Lock) -> None:
    used = lock.calibration
    calibration = {
        "judges": [
            {
                "name": judge.name,
                "revision": judge.revision,
                "weights": judge.weights or None,
                "answers": judge.answers or None,
                "precision": judge.precision,
                "token_limit": judge.token_limit,
            }
            for judge in used.judges
        ],
        "strategies": list(used.strategies),
        "probe_digest": used.probe_digest,
        "threshold": used.threshold,
        "boundary_threshold": used.boundary_threshold,
        "other_thresholds": list(used.other_thresholds) or None,
        "overridden": used.overridden,
        "method": used.method,
        "procedure": None if used.procedure == "glosses" else used.procedure,
    }
    files = {name: list(map(_stored_rule, lock.files[name])) for name in sorted(lock.files)}
    choices = lock.choices and {
        "settings": dict(lock.choices.settings),
        "flags": dict(lock.choices.flags) or None,
        "probe_file": lock.choices.probe_file or None,
    }
    document = {"calibration": calibration, "made_with": choices, "files": files}
    stored_json.write(path, VERSION, document)


def _stored_rule(measured: LockEntry) -> dict[str, Any]:
    rule, subject = measured.rule, measured.locked_subject or measured.subject
    definitions = {each.term: one_line(each.meaning) for each in rule.wording.definitions}
    stamp = measured.stamp and {
        "round": measured.stamp.round,
        "calibration": measured.stamp.calibration,
        "beside": _SKETCH.pack(*measured.stamp.sketch).hex(),
    }
    return {
        "follows_heading": measured.follows_heading or None,
        "id": None if _POSITIONAL_ID.fullmatch(rule.id) else rule.id or None,
        "text": one_line(rule.wording.text),
        "definitions": definitions or None,
        "subject": None if subject == "reply" else subject,
        "strategy": rule.strategy,
        "priority": rule.priority,
        "compared": False if measured.lacks_comparisons else stamp,
        "unanswered": measured.is_missing or None,
        **stored_measurement(
            measured.measurement, measured.precedents, was_ambiguous=measured.was_ambiguous
        ),
        "conflicts": list(map(_stored_relation, measured.conflicts)) or None,
        "covered_by": measured.covered_by and _stored_relation(measured.covered_by),
        "suggestion": next(
            (_stored_revision(own) for own in measured.options if not own.reading), None
        ),
        "options": [_stored_revision(own) for own in measured.options if own.reading] or None,
        "searched_in_vain": measured.searched_in_vain or None,
    }


def _stored_relation(relation: Relation) -> dict[str, Any]:
    return {
        "with": one_line(relation.other.wording.text),
        "probes": relation.probes,
        "evidence": stored_evidence(relation.evidence_between("this", "other")),
    }


def _stored_revision(revision: Revision) -> dict[str, Any]:
    changes = [
        {"before": stored_evidence(each.before), "after": stored_evidence(each.after)}
        for each in revision.changes
    ]
    return {
        "text": revision.text,
        "reading": revision.reading or None,
        "settled": revision.is_settled if revision.reading else None,
        "changed": revision.changed,
        "basis": revision.basis,
        "meaning": rounded(revision.meaning),
        "before": rounded(revision.before),
        "after": rounded(revision.after),
        "changes": changes or None,
        **stored_measurement(revision.measurement, revision.precedents),
    }


def _lock(document: Any) -> Lock:
    stored = typed(document["calibration"], dict)
    boundary = stored.get("boundary_threshold")
    calibration = Calibration(
        judges=(_judge(stored["judges"][0]), *map(_judge, stored["judges"][1:])),
        strategies=tuple(typed(each, str) for each in stored["strategies"]),
        probe_digest=typed(stored["probe_digest"], str),
        threshold=share(stored["threshold"]),
        boundary_threshold=None if boundary is None else share(boundary),
        overridden=typed(stored["overridden"], bool),
        method=typed(stored["method"], int),
        procedure=one_of(stored.get("procedure", "glosses"), Procedure),
        other_thresholds=tuple(
            (one_of(subject, Subject), one_of(kind, Kind), share(threshold))
            for subject, kind, threshold in stored.get("other_thresholds", ())
        ),
    )
    sections = {
        path: [(typed(entry, dict), _stamp(entry)) for entry in entries]
        for path, entries in typed(document["files"], dict).items()
    }
    # A merge can bring in entries from before the lock was measured afresh. They do not compare.
    digests = {stamp.calibration for section in sections.values() for _, stamp in section if stamp}
    foreign = digests - {digest_of(calibration)} if len(digests) > 1 else set()
    files = {
        path: tuple(
            _entry(entry, stamp, path, calibration)
            for entry, stamp in section
            if not (stamp and stamp.calibration in foreign)
        )
        for path, section in sections.items()
    }
    choices = optional(document.get("made_with"), dict)
    return Lock(calibration, files, None if choices is None else _choices(choices))


def _choices(stored: dict[str, Any]) -> Choices:
    settings, flags = typed(stored["settings"], dict), typed(stored.get("flags", {}), dict)
    for name, value in (*settings.items(), *flags.items()):
        typed(value, str)
        if name in ("seed", "min-probes", "max-probes"):
            int(value)
    return Choices(settings, flags, typed(stored.get("probe_file", ""), str))


def _stamp(entry: dict[str, Any]) -> Stamp | None:
    stored = entry.get("compared", False)
    if stored is False:
        return None
    sketch = bytes.fromhex(typed(stored, dict)["beside"])
    if len(sketch) != _SKETCH.size or count(stored["round"]) == 0:
        raise ValueError("an entry's record of its comparisons is malformed")
    return Stamp(stored["round"], typed(stored["calibration"], str), _SKETCH.unpack(sketch))


def _judge(stored: Any) -> JudgeIdentity:
    return JudgeIdentity(
        typed(stored["name"], str),
        typed(stored["revision"], str),
        typed(stored["precision"], str),
        typed(stored["token_limit"], int),
        typed(stored.get("weights", ""), str),
        tuple(map(float, stored.get("answers", ()))),
    )


def _entry(
    stored: dict[str, Any], stamp: Stamp | None, path: str, calibration: Calibration
) -> LockEntry:
    meanings = typed(stored.get("definitions", {}), dict)
    definitions = tuple(Definition(term, typed(each, str)) for term, each in meanings.items())
    precedents = read_precedents(stored)
    rule = Rule(
        path=path,
        id=typed(stored.get("id", ""), str),
        wording=Wording(typed(stored["text"], str), definitions),
        span=NOWHERE,
        subject=one_of(stored.get("subject", "reply"), Subject),
        strategy=optional(stored.get("strategy"), str),
        priority=optional(stored.get("priority"), int),
        examples=tuple(example for example, _ in precedents),
    )
    # A released lock has one suggestion, which is of no one reading and needs no choosing.
    options = [stored["suggestion"]] if "suggestion" in stored else stored.get("options", [])
    return LockEntry(
        rule,
        read_measurement(stored, calibration, rule.subject),
        calibration,
        precedents,
        conflicts=tuple(_relation(each, path) for each in stored.get("conflicts", ())),
        covered_by=_relation(stored["covered_by"], path) if "covered_by" in stored else None,
        is_compared=stored.get("compared") is not False,
        is_missing=typed(stored.get("unanswered", False), bool),
        stamp=stamp,
        follows_heading=typed(stored.get("follows_heading", False), bool),
        was_ambiguous=typed(stored.get("was_ambiguous", False), bool),
        options=tuple(
            _revision(typed(own, dict), calibration, rule.subject) for own in typed(options, list)
        ),
        searched_in_vain=typed(stored.get("searched_in_vain", ""), str),
    )


def _relation(stored: Any, path: str) -> Relation:
    evidence = read_evidence(stored["evidence"])
    if len(evidence.verdicts) != 2:
        raise ValueError("a pair of rules needs two verdicts")
    other = Rule(path, "", Wording(typed(stored["with"], str)), NOWHERE)
    return Relation(other, evidence, count(stored["probes"]))


def _revision(stored: dict[str, Any], calibration: Calibration, subject: Subject) -> Revision:
    if not typed(stored["text"], str).strip():
        raise ValueError("a suggestion has no text")
    return Revision(
        text=stored["text"],
        meaning=share(stored["meaning"]),
        before=share(stored["before"]),
        after=share(stored["after"]),
        changes=tuple(
            Change(read_evidence(each["before"]), read_evidence(each["after"]))
            for each in stored.get("changes", ())
        ),
        measurement=read_measurement(stored, calibration, subject),
        precedents=read_precedents(stored),
        basis=typed(stored["basis"], str),
        changed=count(stored["changed"]),
        reading=typed(stored.get("reading", ""), str),
        is_settled=typed(stored.get("settled", True), bool),
    )
