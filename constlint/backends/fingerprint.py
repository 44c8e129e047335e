"""Know a server by its answers, since weights can change under one name."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from constlint.backends.cache import AnswerCache
from constlint.records.measurement import JudgeIdentity

_REMEMBERED = 8


def recognise(
    served: JudgeIdentity, host: str, margins: Sequence[float] | None, cache: AnswerCache
) -> JudgeIdentity:
    """Answers vary a little with the batch, so earlier ones that are like these stand for them.

    With no margins, it is the model that was last seen there under this name.
    """

    def answering(answers: Sequence[float]) -> JudgeIdentity:
        rounded = tuple(round(each, 2) for each in answers)
        revision = hashlib.sha256(json.dumps([host, rounded]).encode()).hexdigest()[:40]
        return replace(served, revision=revision, answers=rounded)

    key = f"fingerprints {host} {served.name}"
    seen = list(map(answering, cache.get([key]).get(key, [])))
    if not margins:
        return seen[0] if seen else served
    known = next((each for each in seen if each.answers_like(margins)), answering(margins))
    others = [each.answers for each in seen if each is not known]
    cache.replace(key, [known.answers, *others][:_REMEMBERED])
    return known
