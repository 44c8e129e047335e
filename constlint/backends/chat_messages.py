"""A prompt as chat messages, and the line that is kept of an answer."""

import re

from constlint.records.prompt import Prompt

Messages = list[dict[str, str]]
# SmolLM3's own system prompt holds today's date, which would change verdicts daily.
SYSTEM_OVERRIDE = " /no_think /system_override"
_ZERO_WIDTH_SPACE = "\u200b"


def messages(
    prompt: Prompt, markers: re.Pattern[str], suffix: str, *, has_system: bool
) -> Messages:
    """Control tokens are broken up, so that a conversation cannot end its turn."""
    texts = [
        markers.sub(lambda hit: hit[0][0] + _ZERO_WIDTH_SPACE + hit[0][1:], t) for t in prompt.turns
    ]
    if not has_system:  # as in Gemma 2
        texts[0] = f"{prompt.system}\n\n{texts[0]}"
    chat = [
        {"role": "assistant" if index % 2 else "user", "content": text}
        for index, text in enumerate(texts)
    ]
    return [{"role": "system", "content": prompt.system + suffix}, *chat] if has_system else chat


def first_line(answer: str, *, has_ended: bool) -> str | None:
    """None if the line may go on."""
    line, newline, _ = answer.lstrip().partition("\n")
    return line.strip() if newline or has_ended else None
