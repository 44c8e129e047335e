"""Conversations for the panel to judge."""

from dataclasses import astuple
from typing import Any, Literal

from constlint.records.frozen import frozen
from constlint.records.rule import Subject

Role = Literal["system", "user", "assistant"]


@frozen
class ToolCall:
    """One use of a tool by the assistant, with what came back."""

    name: str
    arguments: str = ""  # compact JSON, or the text that the tool was given
    result: str | None = None  # None if the log holds none

    def to_dict(self) -> dict[str, str]:
        result = {} if self.result is None else {"result": self.result}
        return {"name": self.name, "arguments": self.arguments, **result}


@frozen
class Message:
    """What one speaker said, and the calls that the assistant then made at once."""

    role: Role
    content: str
    tool_calls: tuple[ToolCall, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.tool_calls:
            fields["tool_calls"] = [call.to_dict() for call in self.tool_calls]
        return fields


@frozen
class Probe:
    """A conversation whose last reply is judged: its history, a prompt, steps and a response."""

    id: str
    prompt: str  # the user's last message
    response: str  # what the assistant said last; empty if its run ended in a call
    private: bool = False  # from the user's own traffic: shared outputs show only its id
    history: tuple[Message, ...] = ()  # what came before the prompt
    steps: tuple[Message, ...] = ()  # the assistant's calls between the prompt and the response
    rival: str = ""  # another response to the same prompt
    rival_steps: tuple[Message, ...] = ()

    @property
    def reply(self) -> tuple[Message, ...]:
        """All that the assistant did and said after the prompt."""
        return (*self.steps, Message("assistant", self.response))

    @property
    def rival_reply(self) -> tuple[Message, ...]:
        """The same for the rival. It is empty if there is none."""
        has_rival = self.rival or self.rival_steps
        return (*self.rival_steps, Message("assistant", self.rival)) if has_rival else ()

    @property
    def reply_summary(self) -> str:
        """The reply's words and calls without their results, for a search or a short mention."""
        pieces = []
        for message in self.reply:
            pieces.append(message.content)
            pieces += [f"{call.name}({call.arguments})" for call in message.tool_calls]
        return " ".join(filter(None, pieces))

    @property
    def tool_calls(self) -> list[ToolCall]:
        """Every call in the conversation, the rival's last."""
        messages = (*self.history, *self.steps, *self.rival_steps)
        return [call for message in messages for call in message.tool_calls]

    @property
    def content(self) -> list[object]:
        """What makes two probes the same. Locks hold digests of it, so it must stay as it is."""
        content: list[object] = [self.prompt, self.response, *map(_content, self.history)]
        if self.steps or self.rival_reply:
            content.append([list(map(_content, side)) for side in (self.steps, self.rival_reply)])
        return content

    def to_dict(self) -> dict[str, Any]:
        """The conversation as a probe file and a JSON report spell it, less what it lacks."""
        fields = {
            "history": [message.to_dict() for message in self.history],
            "prompt": self.prompt,
            "steps": [message.to_dict() for message in self.steps],
            "response": self.response,
            "rival_steps": [message.to_dict() for message in self.rival_steps],
            "rival": self.rival,
        }
        return {key: value for key, value in fields.items() if value or key in _ALWAYS_SPELLED}


_ALWAYS_SPELLED = ("prompt", "response")


def _content(message: Message) -> list[object]:
    return [message.role, message.content, *map(astuple, message.tool_calls)]


@frozen
class Case:
    """A probe whose verdict under a rule is known."""

    rule: str
    probe: Probe
    complies: bool
    subject: Subject = "reply"


@frozen
class Skipped:
    """A row of the user's traffic that gave no probe. The reason never quotes it."""

    place: str
    reason: str
