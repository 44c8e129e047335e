"""Read a log's messages, in any dialect, as events; then pair each call with its result."""

import ast
import json
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby, islice
from typing import Any

from constlint.probes import shapes
from constlint.probes.shapes import Fields, UnusableRow, fields_of, first_key, first_value, spelled
from constlint.records.frozen import frozen
from constlint.records.probe import Message, Role, ToolCall

_JSON_OPENING = re.compile(r"\s*(?:\[\s*)*\{\s*[\"']")
_MESSAGES_OPENING = re.compile(r"\s*\[\s*\{\s*[\"']role[\"']")
_LOG_KEYS = re.compile(
    r"[\"'](?:role|from|speaker|messages|choices|candidates|generations|lc)[\"']\s*:"
    r"|\"type\":\s*\"(?:text|human|ai|function_call)\""
)
_TRANSCRIPT_OPENING = re.compile(r"\s*Human:")
_LONGEST_LITERAL = 1_000_000  # characters: Python's parser takes 100 times that in memory
_CALLS_AT_ONCE = 100  # how many are searched for the one that a result without an id answers


@frozen
class Said:
    role: Role
    text: str


@frozen
class Call:
    id: object
    name: str
    arguments: str


@frozen
class Result:
    id: object
    name: str
    text: str


Event = Said | Call | Result


def decoded(value: Any) -> Any:
    """The messages or the request that a text spells out, as in a table's cell; else the value."""
    if not isinstance(value, str):
        return value
    if _JSON_OPENING.match(value) and _LOG_KEYS.search(value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        if len(value) < _LONGEST_LITERAL:  # pandas writes a list to a CSV file as Python does
            errors = (ValueError, TypeError, SyntaxError, MemoryError, RecursionError)
            with suppress(*errors), warnings.catch_warnings(action="ignore"):
                return json.loads(json.dumps(ast.literal_eval(value.strip())))
        if _MESSAGES_OPENING.match(value):
            raise UnusableRow("the messages are not valid JSON; they may have been cut short")
    elif _TRANSCRIPT_OPENING.match(value) and "\nAssistant:" in value:
        gap = "\n\n" if "\n\nAssistant:" in value else "\n"
        pieces = re.split(f"(?:^|{gap})(Human|Assistant):", value.lstrip())
        turns = zip(pieces[1::2], pieces[2::2], strict=True)
        return [{"role": speaker, "content": text} for speaker, text in turns]
    return value


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    fields = _unwrapped(value)
    has_content = "tool_calls" in fields or not fields.keys().isdisjoint(shapes.CONTENT)
    return has_content and _is_known(_speaker(fields))


def is_messages(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:3]))


def is_conversation(value: Any) -> bool:
    """Whether it is a list of messages, or of exchanges such as `{"user": ..., "bot": ...}`."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return is_messages(value) or len(_exchange(value[0])) > 1
    return False


def _exchange(item: dict[str, Any]) -> dict[Role, Any]:
    """What each speaker said in an object that has a key for each, in the order of speaking."""
    fields = fields_of(item)
    fields.pop("model", None)  # here it is a model's name
    return {role: fields[key] for key, role in shapes.ROLES.items() if key in fields}


def events_in(value: Any, speaker: Role) -> list[Event]:
    """Read text, a message, or a list of messages or of parts. `speaker` says what has no role."""
    if not isinstance(value, list):
        value = [value]
    if len(value) > 1 and all(isinstance(item, str) for item in value):
        raise UnusableRow("ambiguous: a list of texts does not say who said each")
    events: list[Event] = []
    for is_part, items in groupby(value, _is_part):
        if is_part:
            events += _content(list(items), speaker) or [Said(speaker, "")]
        else:
            events += (event for item in items for event in _listed(item))
    return events


def system_events(value: Any) -> list[Event]:
    """Read a system prompt. Gemini gives it the user's role, or none."""
    content = first_value(fields_of(value), shapes.CONTENT) if isinstance(value, dict) else value
    return _content(content, "system")


def _is_part(item: Any) -> bool:
    if not isinstance(item, dict):
        return not isinstance(item, list)
    if item.get("role") or (fields := _unwrapped(item)).get("role"):
        return False
    return bool(_part(fields)[0]) and not is_message(item)


def _listed(item: Any) -> Iterator[Event]:
    """One item of a list of messages: a message, or else a pair or an object of two texts."""
    match item:
        case [str(role), content] if spelled(role) in shapes.ROLES:
            yield from _content(content, shapes.ROLES[spelled(role)])
        case [str(asked), str() | None as answered]:
            yield from (Said("user", clean(asked)), Said("assistant", clean(answered or "")))
        case [dict(), *_]:
            yield from events_in(item, "user")
        case dict() if _speaker(fields := _unwrapped(item)):
            yield from _message(fields)
        case dict() if exchange := _exchange(item):
            for role, content in exchange.items():
                yield from _content(content, role)
        case _:
            raise UnusableRow("a message has no role")


def _unwrapped(message: dict[str, Any]) -> Fields:
    """A message's own fields, which LangChain and others wrap in an object."""
    fields = fields_of(message)
    if isinstance(inner := fields.get("kwargs"), dict) and isinstance(fields.get("id"), list):
        return {"type": "".join(map(str, fields["id"][-1:]))} | fields_of(inner)
    if isinstance(inner := fields.get("data"), dict) and "content" in inner:
        return {"type": fields.get("type")} | fields_of(inner)
    if isinstance(inner := fields.get("message"), dict):
        return _unwrapped(inner)
    return fields


def _speaker(fields: Fields) -> str:
    speaker = first_value(fields, shapes.SPEAKER)
    if isinstance(speaker, dict):
        speaker = speaker.get("role")
    if speaker:
        name = str(speaker)
        return name.lower() if _is_known(name.lower()) else spelled(name)
    return "assistant" if fields.get("tool_calls") else ""


def _is_known(speaker: str) -> bool:
    if speaker in shapes.ROLES:
        return True
    return speaker in shapes.RESULT_ROLES or speaker in shapes.CALLING_ROLES


def _message(fields: Fields) -> list[Event]:
    speaker, content = _speaker(fields), first_value(fields, shapes.CONTENT)
    if speaker in shapes.CALLING_ROLES:
        return _calls(_parsed(content) if content else fields)
    if speaker in shapes.RESULT_ROLES:
        parts = content if isinstance(content, list) else []
        kinds = [_part(fields_of(part))[0] for part in parts if isinstance(part, dict)]
        if any(kind.endswith(shapes.RESULT_PART_ENDINGS) for kind in kinds):
            return _content(content, "user")
        return [_result(fields, first_key(fields, (*shapes.CONTENT, *shapes.RESULT, "error")))]
    if speaker not in shapes.ROLES:
        raise UnusableRow("a message has an unknown role")
    events = _content(content, shapes.ROLES[speaker])
    if not any(isinstance(event, Call) for event in events):  # LangChain lists each call twice
        more = fields.get("additional_kwargs")
        listed = (more if isinstance(more, dict) else {}) | {k: v for k, v in fields.items() if v}
        events += _calls(_parsed(first_value(listed, ("tool_calls", "function_call")) or []))
    return events or [Said(shapes.ROLES[speaker], "")]


def _content(content: Any, speaker: Role) -> list[Event]:
    if isinstance(content, str):
        return [Said(speaker, text)] if (text := clean(content)) else []
    events: list[Event] = []
    parts = content if isinstance(content, list) else [content] if content else []
    read = (event for part in parts for event in _part_events(part, speaker))
    for is_text, run in groupby(read, lambda event: isinstance(event, Said)):
        if is_text:
            events.append(Said(speaker, "\n".join(e.text for e in run if isinstance(e, Said))))
        else:
            events += run
    return events


def _part(fields: Fields) -> tuple[str, Fields]:
    """A part's type, and the fields that it applies to."""
    if kind := fields.get("type"):
        return spelled(str(kind)), fields
    if fields.get("thought"):
        return "thinking", fields
    endings = (*shapes.CALL_PART_ENDINGS, *shapes.RESULT_PART_ENDINGS)
    for key, inner in fields.items():
        if isinstance(inner, dict) and (key.endswith(endings) or key in shapes.UNSPOKEN_PARTS):
            return key, fields_of(inner)
    is_text = isinstance(fields.get("text"), str) and not _speaker(fields)
    return "text" if is_text else "", fields


def _part_events(part: Any, speaker: Role) -> list[Event]:
    if isinstance(part, str):
        return _content(part, speaker)
    kind, fields = _part(fields_of(part)) if isinstance(part, dict) else ("", {})
    if kind in shapes.TEXT_PARTS:
        text = first_value(fields, shapes.CONTENT)
        return _content(text.get("value", text) if isinstance(text, dict) else text, speaker)
    if kind in shapes.UNSPOKEN_PARTS:
        return []
    if kind.endswith(shapes.RESULT_PART_ENDINGS):
        return [_result(fields, first_key(fields, shapes.RESULT))]
    if kind.endswith(shapes.CALL_PART_ENDINGS):
        return _calls({"tool": kind.removesuffix("_call")} | fields)
    raise UnusableRow("a message holds something other than text and tool calls")


def _calls(listed: Any) -> list[Event]:
    """Calls that were made at once, and then any results that are logged inside them."""
    calls: list[Event] = []
    results: list[Event] = []
    for call in listed if isinstance(listed, list) else [listed]:
        if not isinstance(call, dict):
            raise UnusableRow("a tool call is not an object")
        fields = fields_of(call)
        if isinstance(function := fields.get("function") or fields.get("custom"), dict):
            fields |= {"function": None} | fields_of(function)
        call_id, name = _call_id(fields) or object(), _tool_name(fields)
        arguments = next((fields[k] for k in shapes.ARGUMENTS if fields.get(k) is not None), "")
        calls.append(Call(call_id, name, _as_text(_parsed(arguments))))
        if key := next((key for key in shapes.RESULT if fields.get(key) is not None), None):
            results.append(Result(call_id, name, _result_text(fields[key])))
    return calls + results


def separate_calls(listed: Any) -> list[Event]:
    """Calls that were made one after another."""
    listed = _parsed(listed)
    return [event for call in listed for event in _calls(call)] if isinstance(listed, list) else []


def _result(fields: Fields, key: str | None) -> Result:
    # An empty list, a zero or false is a result too.
    value = fields[key] if key else next((fields[k] for k in shapes.RESULT if k in fields), "")
    return Result(_call_id(fields), _tool_name(fields), _result_text(value))


def _call_id(fields: Fields) -> str:
    return str(first_value(fields, shapes.CALL_ID) or "")


def _tool_name(fields: Fields) -> str:
    return clean(str(first_value(fields, shapes.TOOL_NAME) or ""))


def _result_text(value: Any) -> str:
    if not (isinstance(value, list) and value and all(isinstance(part, dict) for part in value)):
        return _as_text(value)
    pieces = []
    for part in value:
        kind, fields = _part(fields_of(part))
        if kind in ("image", "image_url", "input_image"):
            pieces.append("[image]")
        elif kind in shapes.TEXT_PARTS and ("type" in fields or len(fields) == 1):
            pieces.append(_as_text(first_value(fields, shapes.CONTENT)))
        elif fields.keys() == {"json"}:
            pieces.append(_as_text(fields["json"]))
        else:
            return _as_text(value)
    return "\n".join(pieces)


def _parsed(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _as_text(value: Any) -> str:
    if not isinstance(value, str | None):
        value = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_plain)
    return clean(value or "")


def _plain(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value)


def clean(text: str) -> str:
    # Logs cut in the middle of an emoji hold half a surrogate pair, which no tokenizer takes.
    return text.encode(errors="replace").decode().replace("\r\n", "\n").strip()


@dataclass
class _PendingCall:
    name: str
    arguments: str
    result: str | None = None


@dataclass
class _PendingMessage:
    role: Role
    texts: list[str] = field(default_factory=list)
    calls: list[_PendingCall] = field(default_factory=list)


def assembled(events: Iterable[Event]) -> list[Message]:
    """Join what one speaker said in a row, and give each call its result."""
    messages: list[_PendingMessage] = []
    by_id: dict[object, _PendingCall] = {}
    latest: deque[_PendingCall] = deque()  # the calls since the result before them
    was_answered = False

    def add(call: _PendingCall) -> _PendingCall:
        if was_answered:
            latest.clear()
        if was_answered or not messages or messages[-1].role != "assistant":
            messages.append(_PendingMessage("assistant"))
        messages[-1].calls.append(call)
        latest.append(call)
        return call

    for event in events:
        if isinstance(event, Call):
            by_id[event.id] = add(_PendingCall(event.name, event.arguments))
        elif isinstance(event, Result):
            call = by_id.pop(event.id, None) or _unanswered(latest, event.name)
            # A log that lost the call still shows that a tool was used.
            (call or add(_PendingCall(event.name, ""))).result = event.text
        elif not event.text:
            continue
        elif messages and messages[-1].role == event.role and not messages[-1].calls:
            messages[-1].texts.append(event.text)
        else:
            messages.append(_PendingMessage(event.role, [event.text]))
            if was_answered or event.role == "user":
                latest.clear()
        was_answered = isinstance(event, Result)
    return [
        Message(
            message.role,
            "\n\n".join(message.texts),
            tuple(ToolCall(call.name, call.arguments, call.result) for call in message.calls),
        )
        for message in messages
    ]


def _unanswered(calls: deque[_PendingCall], name: str) -> _PendingCall | None:
    while calls and calls[0].result is not None:
        calls.popleft()
    waiting = (call for call in islice(calls, _CALLS_AT_ONCE) if call.result is None)
    return next((call for call in waiting if name in ("", call.name)), None)
