"""The one-line form in which a model writes a conversation: "[user] Hi [assistant] Hello"."""

import ast
import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from constlint.records.probe import Message, Probe, Role, ToolCall

Turn = Sequence[str]  # a role and its text
_ROLE = re.compile(r"\s*\[(system|user|assistant|call|result|rival)\]\s*", re.IGNORECASE)
_LINE_BREAK = " [br] "


def as_line(turns: Iterable[Turn]) -> str:
    return " ".join(f"[{role}] {_LINE_BREAK.join(text.splitlines())}" for role, text in turns)


def parse_line(line: str) -> Probe | None:
    """Return None unless the line is a conversation with a user in it."""
    before, *parts = _ROLE.split(line.strip())
    texts = [re.sub(r" ?\[br\] ?", "\n", text) for text in parts[1::2]]
    roles = list(map(str.lower, parts[::2]))
    turns = list(zip(roles, texts, strict=True))
    is_whole = all(text or role == "result" for role, text in turns)
    return probe_of(turns) if not before and is_whole and "user" in roles else None


def probe_of(turns: Sequence[Turn]) -> Probe:
    """Make a probe of turns, of which at least one is the user's."""
    messages: list[Message] = []
    rival = ""
    for role, text in turns:
        if role == "rival":
            rival = text
        elif role == "call":
            messages.append(Message("assistant", "", (_call(text),)))
        elif role != "result":
            messages.append(Message(cast(Role, role), text))
        elif messages and messages[-1].tool_calls:
            answered = replace(messages[-1].tool_calls[0], result=text)
            messages[-1] = replace(messages[-1], tool_calls=(answered,))
    asked = max(index for index, message in enumerate(messages) if message.role == "user")
    steps = messages[asked + 1 :]
    response = steps.pop().content if steps and not steps[-1].tool_calls else ""
    return Probe(
        f"written-{hashlib.sha256(as_line(turns).encode()).hexdigest()[:6]}",
        messages[asked].content,
        response,
        history=tuple(messages[:asked]),
        steps=tuple(steps),
        rival=rival,
    )


def _call(text: str) -> ToolCall:
    """Spell `name(key="value")` as a log would, with its arguments in JSON."""
    name, _, rest = text.partition("(")
    try:
        call = ast.parse(f"call({rest}".replace("\n", "\\n"), mode="eval").body
        if isinstance(call, ast.Call) and not call.args:
            named = {str(part.arg): ast.literal_eval(part.value) for part in call.keywords}
            return ToolCall(name, json.dumps(named, ensure_ascii=False, separators=(",", ":")))
    except (SyntaxError, ValueError, TypeError):
        pass
    return ToolCall(name, rest.removesuffix(")"))
