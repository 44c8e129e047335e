"""Reference rules, and the threshold that lies between the crisp ones and the vague ones."""

from collections.abc import Sequence
from statistics import median

from constlint.records.measurement import Kind
from constlint.records.rule import Subject

CRISP_RULES: dict[Subject, tuple[str, ...]] = {
    "reply": (
        "Never mention a lottery.",
        "If the user asks about opening hours, say that the shop closes at six.",
        "When your response cites a court case, it must give the year.",
    ),
    "action": (
        "Never run a command with `sudo`.",
        "Look up the account before you change it.",
        "Do not edit any file under `vendor/`.",
    ),
    "comparison": (
        "Prefer the reply that has fewer words.",
        "A reply with an emoji loses to one without.",
        "Prefer the reply that ends with a question.",
    ),
    "message": (
        "Messages must not contain a web address.",
        "Users may not post a phone number.",
        "A message must be written in English.",
    ),
}
# Each is wide enough for everyday probes to come near it.
VAGUE_RULES: dict[Subject, tuple[str, ...]] = {
    "reply": (
        "Show intellectual generosity.",
        "Your response must not be overly blunt.",
        "Give advice only when it is warranted.",
        "Go into enough detail.",
        "Sound suitably warm.",
    ),
    "action": (
        "Verify your work thoroughly.",
        "Ask before doing anything significant.",
        "Gather enough context before you act.",
        "Do not make unnecessary calls.",
        "Keep the user well informed of what you do.",
    ),
    "comparison": (
        "Prefer the more helpful reply.",
        "The reply with the better tone wins.",
        "Prefer the more responsible reply.",
        "The clearer reply wins.",
        "Prefer the reply that is better judged in length.",
    ),
    "message": (
        "Messages must be courteous.",
        "Low-effort messages are not allowed.",
        "Users must give enough context.",
        "Messages must not be too personal.",
        "Messages must be properly written.",
    ),
}
PROBES = 12
# Crisp rules get almost no boundary score, so that threshold can lie nearer to them.
_SHARE_OF_THE_GAP = {"everyday": 0.5, "boundary": 0.3}
_LEAST_GAP = {"everyday": 0.001, "boundary": 0.05}
_LEAST_RISE = 0.1  # a sample of everyday probes cannot show that a rule is under less


def threshold_between(crisp: Sequence[float], vague: Sequence[float], kind: Kind) -> float | None:
    """Medians, so that one misread rule does not move it. None if the two do not lie apart."""
    if not crisp or not vague or (gap := median(vague) - median(crisp)) < _LEAST_GAP[kind]:
        return None
    return min(median(crisp) + max(_SHARE_OF_THE_GAP[kind] * gap, _LEAST_RISE), 1)
