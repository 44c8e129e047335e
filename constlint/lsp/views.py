"""One checked text, in the protocol's terms: its diagnostics, hovers and code actions."""

from collections.abc import Iterator, Sequence

from lsprotocol import types
from pygls.workspace import PositionCodec

from constlint.checks import ambiguous
from constlint.constitution.ignoring import ignoring_edit
from constlint.constitution.source import Source
from constlint.records.finding import Finding, MeasuredRule, Result
from constlint.records.revision import Edit
from constlint.records.rule import Position, Span, one_line
from constlint.report.evidence import evidence_lines, gloss_lines, hanging
from constlint.report.limits import clipped

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_TITLE_LIMIT = 100


class View:
    def __init__(self, uri: str, text: str, result: Result, codec: PositionCodec) -> None:
        self.uri, self.text, self._result, self._codec = uri, text, result, codec
        # Not the document's own lines, which also break where the protocol's do not.
        self._lines = Source(uri, text).lines()

    def diagnostics(self) -> list[types.Diagnostic]:
        return list(map(self._diagnostic, self._result.shown))

    def hover(self, position: types.Position) -> types.Hover | None:
        for measured in self._result.rules:
            place = self._range(measured.rule.span)
            if place.start <= position <= place.end and measured.measurement.parts:
                # Every line in the fence starts with "|" or "=", so no text can close it.
                lines = "\n".join(_reading_lines(measured))
                page = f"constlint: **{measured.status}**, in the lock"
                page += f"\n\n```text\n{lines}\n```" if lines else ""
                return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, page), place)
        return None

    def actions(self, chosen: types.Range) -> Iterator[types.CodeAction]:
        """Fixes first, then ignores, for each finding on a rule in the chosen lines."""
        near = [finding for finding in self._result.shown if _is_near(finding, chosen)]
        for finding, option in ((own, option) for own in near for option in own.suggestions):
            if isinstance(option.edit, Edit):
                wording = clipped(one_line(option.text), _TITLE_LIMIT)
                yield self._action(f"Rewrite as: {wording}", finding, option.edit)
        for finding in near:
            if finding.rule.id and finding.can_be_accepted and finding.code != "bad-ignore":
                (constitution,) = self._result.constitutions
                if edit := ignoring_edit(constitution, finding.rule, finding.code):
                    yield self._action(f"Ignore {finding.code} for this rule", finding, edit)

    def _action(self, title: str, finding: Finding, edit: Edit) -> types.CodeAction:
        change = types.TextEdit(self._range(edit.span), edit.replacement)
        return types.CodeAction(
            title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[self._diagnostic(finding)],
            edit=types.WorkspaceEdit(changes={self.uri: [change]}),
        )

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        related: Sequence[types.DiagnosticRelatedInformation] | None = None
        if finding.related:
            place = types.Location(self.uri, self._range(finding.related.span))
            related = [types.DiagnosticRelatedInformation(place, "the other rule")]
        return types.Diagnostic(
            self._range(finding.span),
            finding.message,
            severity=_SEVERITIES[finding.severity],
            code=finding.code,
            source="constlint",
            related_information=related,
        )

    def _range(self, span: Span) -> types.Range:
        return types.Range(self._position(span.start), self._position(span.end))

    def _position(self, position: Position) -> types.Position:
        line = min(max(position.line, 1), len(self._lines)) - 1
        before = self._lines[line][: max(position.column - 1, 0)]
        units = len(before) if before.isascii() else self._codec.client_num_units(before)
        return types.Position(line, units)


def _is_near(finding: Finding, chosen: types.Range) -> bool:
    return any(
        span.start.line - 1 <= chosen.end.line and chosen.start.line <= span.end.line - 1
        for span in (finding.span, finding.rule.span)
    )


def _reading_lines(measured: MeasuredRule) -> Iterator[str]:
    """They are shown even where a comment or the baseline accepts the finding."""
    for finding in ambiguous.check(measured):
        yield from hanging("", finding.message)
        yield from evidence_lines(finding)
    if measured.status == "undecided" and (gloss := measured.measurement.gloss):
        yield from hanging("", f'readers may part on "{gloss.words}"')
        yield from gloss_lines(gloss)
