"""Know a server by its answers, since weights can change under one name."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from constlint.backends.cache import AnswerCache
from constlint.records.measurement import JudgeIdentity

_SURE = 10  # beyond this margin, rounding and the top-20 cut move a figure too much
_REMEMBERED = 8


def recognise(
    served: JudgeIdentity, margins: Sequence[float] | None, cache: AnswerCache
) -> JudgeIdentity:
    """Answers vary a little with the batch, so the nearest earlier ones stand for these.

    With no margins, it is the model that was last seen under this name.
    """
    key = f"fingerprints {served.name}"
    seen = [
        replace(
            served,
            revision=hashlib.sha256(json.dumps(each).encode()).hexdigest()[:40],
            answers=tuple(each),
        )
        for each in [*cache.get([key]).get(key, []), *([_clipped(margins)] if margins else [])]
    ]
    if not margins:
        return seen[0] if seen else served
    known = next(each for each in seen if each.answers_like(seen[-1]))
    others = [each.answers for each in seen[:-1] if each is not known]
    cache.replace(key, [known.answers, *others][:_REMEMBERED])
    return known


def _clipped(margins: Sequence[float]) -> list[float]:
    return [round(max(-_SURE, min(margin, _SURE)), 2) for margin in margins]
