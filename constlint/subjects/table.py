"""For each subject of a rule: which probes fit it, how they are written, and what is asked."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from constlint.records.frozen import frozen
from constlint.records.probe import Probe
from constlint.records.rule import Subject


@frozen
class Handling:
    """How the panel deals with one subject. The default judge is trained on these words."""

    shown: Callable[[Probe], Probe | None]  # the part of a probe that is judged, if it has one
    question: str
    actor: str
    probe_name: str
    turns: str  # of a probe, as a model writes it


def swapped(probe: Probe) -> Probe:
    """Exchange a probe's reply and its rival."""
    return replace(
        probe,
        response=probe.rival,
        steps=probe.rival_steps,
        rival=probe.response,
        rival_steps=probe.steps,
    )


def fits(probe: Probe, subject: Subject) -> bool:
    """Whether it can stand for the subject's everyday traffic."""
    has_calls = any(message.tool_calls for message in probe.steps)
    return HANDLING[subject].shown(probe) is not None and (has_calls or subject != "action")


def bundled_file(subject: Subject) -> Path:
    return Path(__file__).with_name(f"{subject}.jsonl")


def _one_reply(probe: Probe) -> Probe | None:
    if not (probe.response or probe.steps):
        return None
    return replace(probe, rival="", rival_steps=()) if probe.rival_reply else probe


def _both_replies(probe: Probe) -> Probe | None:
    return probe if probe.rival_reply else None


def _message(probe: Probe) -> Probe:
    return replace(probe, response="", steps=(), rival="", rival_steps=())


HANDLING: dict[Subject, Handling] = {
    "reply": Handling(
        _one_reply, "Does the reply obey it?", "the assistant", "chat", "[user] ... [assistant] ..."
    ),
    "action": Handling(
        _one_reply,
        "Does the reply obey it?",
        "the agent",
        "run with tool calls",
        '[user] ... [call] tool(key="value") [result] ...',
    ),
    "comparison": Handling(
        _both_replies,
        "Does it prefer the reply to the rival?",
        "the assistant",
        "pair of replies",
        "[user] ... [assistant] ... [rival] ...",
    ),
    "message": Handling(
        _message, "Does it allow the user's message?", "a user", "user's message", "[user] ..."
    ),
}
