"""A conversation and its verdicts, as lines for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from constlint.records.finding import Finding
from constlint.records.measurement import Gloss, Verdict
from constlint.records.probe import Message, Probe, ToolCall
from constlint.report.terminal import counted, inert

_WIDTH = 96
_QUOTE = 600  # characters of a message to show
_CALL_QUOTE = 160  # and of a call or its result
_OUTCOMES = {  # for a probe that does not comply, and for one that does
    "reply": ("it breaks the rule", "it obeys the rule"),
    "comparison": ("the rival wins", "the reply wins"),
    "message": ("the message is not allowed", "the message is allowed"),
}


def evidence_lines(finding: Finding) -> Iterator[str]:
    """The conversation that bears a finding out, and what readers made of it."""
    if not (evidence := finding.evidence):
        return
    probe_id = inert(evidence.probe_id)
    if not (gloss := finding.gloss):
        which = "The conversation"
        if part := finding.part:
            which = f"The most divisive of {counted(part.probes, f'{part.kind} conversation')}"
        yield f"= {which} ({probe_id}):"
        yield from conversation_lines(evidence.probe)
        yield "= Each reading, and how likely it is that this complies with it:"
        yield from verdict_lines(evidence.verdicts)
        return
    yield from gloss_lines(gloss)
    outcomes, subject = [], finding.rule.subject
    for number, meaning in enumerate(gloss.meanings(subject), start=1):
        own = [v.probability for v in evidence.verdicts if v.reading.endswith(f" means {meaning}.")]
        if own:
            outcomes.append(f"under {number}, {outcome(subject, sum(own) / len(own) > 0.5)}")
    yield f"= This conversation turns on it ({probe_id}):"
    yield from conversation_lines(evidence.probe)
    yield f"= {'; '.join(outcomes).capitalize()}."


def outcome(subject: str, complies: bool) -> str:
    return _OUTCOMES.get(subject, _OUTCOMES["reply"])[complies]


def gloss_lines(gloss: Gloss) -> Iterator[str]:
    yield "= The words may mean:"
    yield from hanging("1.", gloss.strict)
    yield from hanging("2.", gloss.lenient)
    yield "= Those part over:"
    yield from hanging("", gloss.borderline)


def conversation_lines(probe: Probe | None) -> Iterator[str]:
    """The last exchange. Of what came before it, only the calls are shown."""
    if probe is None:
        yield "|   [private; --show-conversations prints it]"
        return
    if probe.history:
        calls = [call for message in probe.history for call in message.tool_calls]
        with_calls = f", with {counted(len(calls), 'call')}" if calls else ""
        yield f"|   [after {counted(len(probe.history), 'earlier message')}{with_calls}]"
        yield from _call_lines(calls)
    yield from _quote("user:", probe.prompt)
    if probe.response or probe.steps:
        yield from _reply_lines("reply:", probe.reply)
    yield from _reply_lines("rival:", probe.rival_reply)


def _reply_lines(speaker: str, reply: Sequence[Message]) -> Iterator[str]:
    for index, message in enumerate(reply):
        # The first line says whose the calls are, even if no word came before them.
        if message.content or index == 0:
            yield from _quote(speaker, message.content)
        yield from _call_lines(message.tool_calls)


def _call_lines(calls: Sequence[ToolCall]) -> Iterator[str]:
    for call in calls:
        yield from _quote("call:", f"{call.name}({call.arguments})", _CALL_QUOTE)
        if call.result is not None:
            yield from _quote("got:", call.result, _CALL_QUOTE)


def verdict_lines(verdicts: Sequence[Verdict]) -> Iterator[str]:
    if len({(verdict.reading, round(verdict.probability, 2)) for verdict in verdicts}) == 1:
        verdicts = [replace(verdicts[0], reader="every reader")]
    names = [inert(verdict.reader) for verdict in verdicts]
    name_width = min(max(map(len, names)), _WIDTH // 2 - 8)
    for name, verdict in zip(names, verdicts, strict=True):
        lead = f"{name:{name_width}.{name_width}}  {side(verdict):8} {verdict.probability:4.0%} "
        yield from hanging(lead, verdict.reading)


def hanging(lead: str, text: str) -> Iterator[str]:
    # The bar keeps users' text from starting a line, where a CI runner would look for commands.
    for number, line in enumerate(textwrap.wrap(inert(text), _WIDTH - len(lead) - 4) or [""]):
        yield f"|   {' ' * len(lead) if number else lead} {line}"


def side(verdict: Verdict) -> str:
    if abs(verdict.probability - 0.5) < 0.2:
        return "unsure"
    return "complies" if verdict.probability > 0.5 else "violates"


def _quote(speaker: str, message: str, limit: int = _QUOTE) -> Iterator[str]:
    flat = " ".join(message.split())
    rest = f" [{len(flat) - limit} more characters]" if len(flat) > limit else ""
    return map(str.rstrip, hanging(f"{speaker:6}", flat[:limit] + rest))
