"""A conversation and its verdicts, as lines for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from constlint.records.measurement import Evidence, Part, Verdict
from constlint.records.probe import Probe
from constlint.report.terminal import counted, inert

_WIDTH = 96
_QUOTE = 600  # characters of a message to show


def evidence_lines(evidence: Evidence, part: Part | None = None) -> Iterator[str]:
    """`part` is the score for which this is the most divisive probe."""
    which = "The conversation"
    if part:
        which = f"The most divisive of {counted(part.probes, f'{part.kind} conversation')}"
    yield f"= {which} ({inert(evidence.probe_id)}):"
    yield from conversation_lines(evidence.probe)
    yield "= Each reading, and how likely it is that this reply complies with it:"
    yield from verdict_lines(evidence.verdicts)
    if part:
        score = part.score
        cause = "disagreed" if part.cause == "disagreement" else "were unsure more than opposed"
        yield (
            f"= The readers {cause}: {score.between_strategies:.2f} of the {score.entropy:.2f} "
            f"bits lie between them. Vote entropy: {score.vote_entropy:.2f}."
        )


def conversation_lines(probe: Probe | None) -> Iterator[str]:
    if probe is None:
        yield "|   [private; --show-conversations prints it]"
        return
    if probe.history:
        yield f"|   [after {counted(len(probe.history), 'earlier message')}]"
    yield from _quote("user:", probe.prompt)
    yield from _quote("reply:", probe.response)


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


def _quote(speaker: str, message: str) -> Iterator[str]:
    flat = " ".join(message.split())
    rest = f" [{len(flat) - _QUOTE} more characters]" if len(flat) > _QUOTE else ""
    yield from hanging(f"{speaker:6}", flat[:_QUOTE] + rest)
