"""A conversation as the text that a judge reads.

Judges are trained and answers are cached on this text, so a change to it changes measurements.
"""

import html
import re
from collections.abc import Iterator, Sequence

from constlint.records.probe import Message, Probe

# Every tag begins with one of these words, so escaping them keeps text from forging any tag.
_TAG_OPENING = re.compile(r"<(?=/?(?:system|user|assistant|reply)\b)", re.IGNORECASE)


def transcript(probe: Probe) -> str:
    """Tag each message with its speaker. The reply holds all that followed the prompt."""
    lines = []
    for message in (*probe.history, Message("user", probe.prompt)):
        lines += [f"<{message.role}>", _body([message]), f"</{message.role}>"]
    for tag, reply in (("reply", probe.reply), ("reply-rival", probe.rival_reply)):
        if any(message.content or message.tool_calls for message in reply):
            # A model cannot count words, so it is told.
            words = sum(len(message.content.split()) for message in reply)
            lines += [f'<{tag} words="{words}">', _body(reply), f"</{tag}>"]
    return "\n".join(lines)


def _body(messages: Sequence[Message]) -> str:
    return "\n".join(line for message in messages for line in _lines(message))


def _lines(message: Message) -> Iterator[str]:
    """Calls that were made at once come together, and then their results in the same order."""
    if message.content:
        yield _escaped(message.content)
    for call in message.tool_calls:
        tool = html.escape(" ".join(call.name.split()))
        yield f'<assistant-call tool="{tool}">{_escaped(call.arguments)}</assistant-call>'
    if any(call.result is not None for call in message.tool_calls):
        for call in message.tool_calls:
            if call.result is None:
                yield "<system-result/>"
            else:
                yield f"<system-result>{_escaped(call.result)}</system-result>"


def _escaped(text: str) -> str:
    return _TAG_OPENING.sub("&lt;", text)
