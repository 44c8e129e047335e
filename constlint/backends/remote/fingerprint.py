"""Know a server by its answers to fixed questions, since weights can change under one name.

Locks hold those answers, so the questions in fingerprint.json must never change. Four are obvious,
and four are open.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from constlint.backends.backend import RemoteBackend, Setup
from constlint.records.measurement import JudgeIdentity
from constlint.records.prompt import Prompt, Task

OBVIOUS = 4  # the first questions
_REMEMBERED = 8  # models, for each name on each host
_SLACK = 2  # a false alarm at the end would cost the whole run


def telling_prompts() -> list[Prompt]:
    fixed = json.loads(Path(__file__).with_name("fingerprint.json").read_bytes())
    return [Prompt(Task.JUDGE, fixed["system"], question) for question in fixed["questions"]]


def recognise(server: RemoteBackend, setup: Setup) -> None:
    """Ask the fixed questions, and complete the server's identity and cache key with its answers.

    Answers vary a little with the batch, so earlier ones that are like these stand for them. A
    rehearsal asks nothing, and takes the model that was last seen there under this name.
    """

    def answering(margins: Sequence[float]) -> JudgeIdentity:
        rounded = tuple(round(margin, 2) for margin in margins)
        revision = hashlib.sha256(json.dumps([server.host, rounded]).encode()).hexdigest()[:40]
        return replace(server.identity, revision=revision, answers=rounded)

    key = f"fingerprints {server.host} {server.identity.name}"
    seen = [answering(margins) for margins in setup.cache.get([key]).get(key, [])]
    if setup.is_rehearsal:
        known = seen[0] if seen else server.identity
        if len(known.answers) == OBVIOUS:
            server.capabilities = replace(server.capabilities, only_votes=True)
    else:
        setup.say(f"Sending prompts to {server.host}")
        margins = server.telling_margins(telling_prompts())
        known = next((model for model in seen if model.answers_like(margins)), answering(margins))
        others = [model.answers for model in seen if model is not known]
        setup.cache.replace(key, [known.answers, *others][:_REMEMBERED])
    server.identity = known
    server.cache_key = replace(server.cache_key, fingerprint=known.answers)


def has_changed(server: RemoteBackend) -> bool:
    """Ask the fixed questions again, and say whether the answers have moved."""
    return not server.identity.answers_like(server.telling_margins(telling_prompts()), _SLACK)
