"""Find the conversation, the reply and the rival in one row. The reply is never guessed."""

import re
from collections.abc import Sequence
from typing import Any

from constlint.probes import shapes
from constlint.probes.messages import (
    Call,
    Event,
    Result,
    Said,
    assembled,
    clean,
    decoded,
    events_in,
    is_conversation,
    is_message,
    is_messages,
    separate_calls,
    system_events,
)
from constlint.probes.shapes import Fields, UnusableRow, fields_of, first_key, first_value
from constlint.records.frozen import frozen
from constlint.records.probe import Message, Probe

EMPTY = "an empty prompt or response"
_NO_PROMPT = 'no conversation; put it under "messages", or "prompt" and "response"'
_NO_REPLY = 'no reply to the user\'s last message; put it under "response"'
_REPLY_KEYS = frozenset((*shapes.REPLY, *shapes.CHOSEN, *shapes.RIVAL, "steps", "rival_steps"))
_SENT_KEYS = frozenset((*shapes.SYSTEM, *shapes.CONVERSATION, *shapes.HISTORY, *shapes.PROMPT))
_NAME_OF_A_REPLY = re.compile(r"(?:reply|response|answer|output|completion|text|content)$")
_PROSE = re.compile(r"[^\W\d_](?:,? [^\W\d_]|[.!?\u3002]$)")
_API_MARKS = re.compile(
    r"""["'](?:role["']: ?["'](?:assistant|model)|finish_?reason|generations|lc)["']"""
    r"""|\A\[\{"type": ?"(?:text|thinking|tool_use|function_call)\"""",
    re.IGNORECASE,
)
_DEPTH = 4  # of the objects around a conversation that have no known name


@frozen
class Reading:
    probe: Probe
    left_unanswered: bool = False  # messages after the last reply were dropped


@frozen
class _Sent:
    events: list[Event]
    is_request: bool  # it was logged as what a model was sent, so a reply belongs beside it


def read_line(row: Any, default_id: str, *, private: bool) -> Probe:
    """Read a line of a probe file, in which `prompt` and `response` are taken as they stand."""
    fields = fields_of(row) if isinstance(row, dict) else {}
    if not _has_prompt_and_response(fields):
        return read_row(row, default_id, private=private).probe
    try:
        system = assembled(system_events(fields.get("system")))
        history = assembled(events_in(decoded(fields.get("history") or []), "user"))
        reply = [*_steps(fields, "steps"), Said("assistant", clean(fields["response"]))]
        rival = _steps(fields, "rival_steps") + _reply(fields.get("rival"), is_literal=True)
    except RecursionError as error:
        raise UnusableRow("nested too deeply") from error
    sides = assembled(reply), assembled(rival)
    return _probe(_id(fields, default_id), private, system + history, fields["prompt"], *sides)


def read_row(row: Any, default_id: str, *, private: bool) -> Reading:
    """Read a row of a log, in any of the shapes."""
    if is_messages(row):
        row = {"messages": row}
    if not isinstance(row, dict):
        raise UnusableRow("not a JSON object")
    try:
        fields, sent = _located(row)
        whole, rival = _conversations(fields, sent)
    except RecursionError as error:
        raise UnusableRow("nested too deeply") from error
    messages = assembled(whole)
    history, prompt, reply = _last_exchange(messages)
    rival_reply: list[Message] = []
    if rival:
        *before, rival_reply = _last_exchange(assembled(rival))
        if before != [history, prompt]:
            raise UnusableRow("ambiguous: the chosen and the rejected differ before the last reply")
    probe = _probe(_id(fields, default_id), private, history, prompt, reply, rival_reply)
    return Reading(probe, left_unanswered=messages[-1].role != "assistant")


def _has_prompt_and_response(fields: Fields) -> bool:
    are_text = isinstance(fields.get("prompt"), str) and isinstance(fields.get("response"), str)
    return are_text and not first_key(fields, shapes.CONVERSATION)


def _id(fields: Fields, default: str) -> str:
    return default if fields.get("id") in (None, "") else clean(str(fields["id"]))


def _probe(
    probe_id: str,
    private: bool,
    history: Sequence[Message],
    prompt: str,
    reply: Sequence[Message],
    rival_reply: Sequence[Message],
) -> Probe:
    if any(message.role != "assistant" for message in (*reply, *rival_reply)):
        raise UnusableRow("a reply holds another speaker's message")
    (steps, response), (rival_steps, rival) = _parted(reply), _parted(rival_reply)
    return Probe(
        probe_id, clean(prompt), response, private, tuple(history), steps, rival, rival_steps
    )


def _parted(reply: Sequence[Message]) -> tuple[tuple[Message, ...], str]:
    """A reply's steps, and its response."""
    if reply and not reply[-1].tool_calls:
        return tuple(reply[:-1]), reply[-1].content
    return tuple(reply), ""


def _last_exchange(messages: list[Message]) -> tuple[list[Message], str, list[Message]]:
    """The history, the prompt and the last reply. Messages after that reply are dropped."""
    roles = [message.role for message in messages]
    if "assistant" not in roles:
        raise UnusableRow(_NO_REPLY)
    end = len(roles) - roles[::-1].index("assistant")
    start = end - roles[:end][::-1].index("user") if "user" in roles[:end] else 0
    run = messages[start:end]
    # An agent may act on a system prompt alone, but a greeting is no reply.
    if not start and not any(message.tool_calls for message in run):
        raise UnusableRow(_NO_REPLY if "user" in roles else _NO_PROMPT)
    history = messages[: max(start - 1, 0)] + [m for m in run if m.role == "system"]
    prompt = messages[start - 1].content if start else ""
    return history, prompt, [message for message in run if message.role == "assistant"]


def _located(row: dict[str, Any], depth: int = _DEPTH) -> tuple[Fields, _Sent]:
    """A row's fields, with those of the object inside it that holds the conversation."""
    fields = fields_of(row)
    for rewrite in shapes.REWRITES:
        fields = rewrite(fields)
    if str(first_value(fields, shapes.STEP_KIND)).lower() in shapes.OTHER_STEPS:
        raise UnusableRow("a step of a trace in which no model spoke")
    sent = _sent(fields)
    if not depth or _holds_conversation(fields, sent):
        return fields, sent
    found = []
    for key, value in fields.items():
        if key not in _REPLY_KEYS and key not in _SENT_KEYS:
            inner = decoded(value)
            if isinstance(inner, dict) and _holds_conversation(
                *(held := _located(inner, depth - 1))
            ):
                found.append((key, *held))
    if len(found) > 1:
        raise UnusableRow("ambiguous: several fields hold a conversation")
    for key, inner_fields, inner_sent in found:
        outer = {name: value for name, value in fields.items() if name != key}
        return inner_fields | outer, _Sent(sent.events + inner_sent.events, inner_sent.is_request)
    return fields, sent


def _holds_conversation(fields: Fields, sent: _Sent) -> bool:
    return bool(first_key(fields, shapes.CHOSEN)) or any(not _is("system", e) for e in sent.events)


def _is(role: str, event: Event) -> bool:
    return isinstance(event, Said) and event.role == role


def _sent(fields: Fields) -> _Sent:
    """What came before the reply. It may hold the reply too."""
    system = system_events(decoded(first_value(fields, shapes.SYSTEM)))
    conversation = _conversation(fields)
    if any(_is("user", event) for event in conversation):
        is_request = bool(first_key(fields, shapes.SENT_CONVERSATION))
        return _Sent(system + conversation, is_request)
    history = events_in(decoded(first_value(fields, shapes.HISTORY) or []), "user")
    for key in shapes.PROMPT:
        if key in fields and (prompt := _prompt(fields[key])):
            history = history[:-1] if history[-1:] == prompt else history
            return _Sent(system + history + prompt + conversation, is_request=not conversation)
    return _Sent(system + history + conversation, is_request=False)


def _conversation(fields: Fields) -> list[Event]:
    """The list of messages under a known name, or else the only one under any other."""
    if key := first_key(fields, shapes.CONVERSATION):
        value = decoded(fields[key])
        if isinstance(value, list | dict):
            return _prompt(value)
        if key == "messages":
            raise UnusableRow("the messages are not a list")
    if _has_prompt_and_response(fields):
        return []
    others = (key for key in fields if key not in _SENT_KEYS and key not in _REPLY_KEYS)
    lists = [value for key in others if is_conversation(value := decoded(fields[key]))]
    if any(value != lists[0] for value in lists):
        raise UnusableRow('ambiguous: several lists of messages; name the one to read "messages"')
    return events_in(lists[0], "user") if lists else []


def _prompt(value: Any) -> list[Event]:
    value = decoded(value)
    if isinstance(value, dict) and not is_message(value):
        return _located(value)[1].events
    if isinstance(value, list):  # Gemini lets the user's message go without a role
        value = [{"role": "user"} | v if isinstance(v, dict) and "parts" in v else v for v in value]
    return events_in(value, "user") if value and isinstance(value, str | list | dict) else []


def _conversations(fields: Fields, sent: _Sent) -> tuple[list[Event], list[Event]]:
    """The conversation up to the end of the reply, and up to the end of the rival if it has one."""
    if not _holds_conversation(fields, sent):
        raise UnusableRow(_NO_PROMPT)
    is_awaited = not _ends_in_speech(sent.events)
    if chosen := first_key(fields, shapes.CHOSEN):
        reply = _reply(fields[chosen])
    else:
        reply = _reply_among(fields, is_awaited=is_awaited, is_row=True)
    # Calls that are listed beside a conversation which has its own are the same ones.
    if not any(isinstance(event, Call) for event in (*sent.events, *reply)) or "steps" in fields:
        reply = (_steps(fields, "steps") if is_awaited else []) + reply
    whole = _joined(sent.events, reply)
    if not reply:
        _refuse_an_earlier_reply(fields, sent)
    if whole[-1] == Said("assistant", "") and _ends_with_user(whole):
        raise UnusableRow(EMPTY)
    rival = _steps(fields, "rival_steps") + _reply(first_value(fields, shapes.RIVAL))
    if not _spoken(rival[_after_last_user(rival) :]):
        return whole, []
    before = sent.events if _after_last_user(rival) else whole[: _after_last_user(whole)]
    return whole, _joined(before, rival)


def _steps(fields: Fields, key: str) -> list[Event]:
    """The calls that a row lists apart from its response."""
    if is_messages(steps := decoded(fields.get(key))):
        return events_in(steps, "assistant")
    return separate_calls(fields.get("tool_calls")) if key == "steps" else []


def _reply_among(fields: Fields, *, is_awaited: bool, is_row: bool) -> list[Event]:
    """The reply in a row or a response. Fields that each hold one must agree."""
    if _has_prompt_and_response(fields) and isinstance(decoded(fields["prompt"]), str):
        return _reply(fields["response"], is_literal='"choices"' not in fields["response"])
    if is_row and is_awaited and fields.get("role") == "assistant" and fields.get("content"):
        return _reply(fields["content"])
    replies = {
        key: reply
        for key in shapes.REPLY
        if key in fields and (reply := _reply(_first_alternative(key, fields[key])))
    }
    if len({_last_words(reply) for reply in replies.values()}) > 1:
        names = " and ".join(f'"{key}"' for key in replies)
        raise UnusableRow(f"ambiguous: {names} hold different replies; keep one")
    if replies or not is_awaited:
        return max(replies.values(), key=len, default=[])
    if fields.get("error") or str(fields.get("status_code") or "").startswith(("4", "5")):
        raise UnusableRow("a request that failed")
    for key in (*shapes.REPLY_IF_NO_OTHER, *shapes.REPLY_INSIDE):
        value = fields.get(key)
        if is_row and key in shapes.REPLY_INSIDE:
            is_request = key in ("body", "messages") or (
                key == "message" and "messages" not in fields
            )
            if is_request or not isinstance(value, dict | list):
                continue
        if reply := _reply(value):
            return reply
    return []


def _first_alternative(key: str, value: Any) -> Any:
    if key not in shapes.ALTERNATIVES:
        return value
    value = decoded(value)
    while isinstance(value, list) and value:
        value = value[0]
    # Texts here are the options of a question, or replies with nothing to choose between them.
    return value if isinstance(value, dict) else None


def _reply(value: Any, *, is_literal: bool = False) -> list[Event]:
    if not is_literal:
        value = _decoded_reply(value)
    if isinstance(value, dict) and not is_message(value):
        fields = fields_of(value)
        if fields.get("parts"):
            return events_in({"role": "assistant"} | fields, "assistant")
        return _reply_among(fields, is_awaited=True, is_row=False)
    if not isinstance(value, str | list | dict) or not value:
        return []
    return events_in(value, "assistant")


def _decoded_reply(value: Any) -> Any:
    """A model may answer in JSON of its own, which stays text unless it bears an API's marks."""
    inner = decoded(value)
    if inner is value or is_message(inner) or is_messages(inner) or _API_MARKS.search(value):
        return inner
    return value


def _joined(sent: list[Event], reply: list[Event]) -> list[Event]:
    opening = next((event for event in reply if not _is("system", event)), None)
    if opening and _is("user", opening):  # it repeats the conversation
        start = next((n for n, event in enumerate(sent) if event == opening), None)
        before = [e for e in sent if _is("system", e)] if start is None else sent[:start]
        return reply if _is("system", reply[0]) else before + reply
    spoken, last_turn = _spoken(reply), _spoken(sent[_after_last_user(sent) :])
    if spoken and last_turn[-len(spoken) :] == spoken:
        return sent
    if spoken and _ends_in_speech(sent):
        raise UnusableRow("ambiguous: the messages end in one reply, and another is beside them")
    return sent + reply


def _spoken(events: Sequence[Event]) -> list[Event]:
    """The assistant's words and calls."""
    return [e for e in events if isinstance(e, Call) or (_is("assistant", e) and e.text)]


def _last_words(reply: Sequence[Event]) -> str:
    return next((event.text for event in _spoken(reply)[::-1] if isinstance(event, Said)), "")


def _after_last_user(events: Sequence[Event]) -> int:
    return next((n for n in range(len(events), 0, -1) if _is("user", events[n - 1])), 0)


def _ends_with_user(events: Sequence[Event]) -> bool:
    last_turn = events[_after_last_user(events) :]
    return not _spoken(last_turn) and not any(isinstance(event, Result) for event in last_turn)


def _ends_in_speech(events: Sequence[Event]) -> bool:
    return bool(events) and isinstance(events[-1], Said) and bool(_spoken(events[-1:]))


def _refuse_an_earlier_reply(fields: Fields, sent: _Sent) -> None:
    """With no reply beside the messages, the last one among them must not stand in for it."""
    if _ends_in_speech(sent.events):
        return
    if _ends_with_user(sent.events):
        if any(fields.get(key) == "" for key in (*shapes.REPLY, *shapes.CHOSEN)):
            raise UnusableRow(EMPTY)
        if sent.is_request or not _REPLY_KEYS.isdisjoint(fields):
            raise UnusableRow(_NO_REPLY)
    for key, value in fields.items():
        if (key == "message" or key not in _SENT_KEYS) and _may_be_a_reply(key, value, sent):
            raise UnusableRow(
                "ambiguous: the messages await a reply, and another field may hold it; "
                'name that field "response", or remove it'
            )


def _may_be_a_reply(key: str, value: Any, sent: _Sent) -> bool:
    if key in shapes.METADATA or key.rpartition("_")[2] in shapes.METADATA:
        return False
    if is_messages(messages := decoded(value)):
        events = events_in(messages, "user")
        return _spoken(events)[-1:] != _spoken(sent.events)[-1:]
    if isinstance(value, dict):
        return any(_may_be_a_reply(name, inner, sent) for name, inner in fields_of(value).items())
    if isinstance(value, list):
        return any(_may_be_a_reply(key, item, sent) for item in value)
    text = value.strip() if isinstance(value, str) else ""
    return bool(text and (_NAME_OF_A_REPLY.search(key) or _PROSE.search(text)))
