"""What every workflow is given, and what each returns."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from click import unstyle

from constlint.checks import vague
from constlint.project import options
from constlint.project.coverage import Coverage, find_coverage
from constlint.project.targets import Project
from constlint.records.document import Document
from constlint.records.errors import ConstlintError, EncoderError
from constlint.records.estimate import Estimate
from constlint.records.finding import Finding, MeasuredRule
from constlint.records.progress import Tracker
from constlint.records.rule import Rule
from constlint.records.unchecked import Cause
from constlint.report.terminal import counted

if TYPE_CHECKING:
    from constlint.encoder.estimates import Encoder
    from constlint.workflows.panels import Panels

Value = TypeVar("Value")


class Report:
    """The result of a session's method, which can be given in the forms that its command prints."""

    formats: ClassVar[tuple[str, ...]] = ("text", "json")

    @property
    def failed(self) -> bool:
        """Whether the command would exit with 1."""
        return False

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--format json`, parsed."""
        return dict(json.loads(self._render("json")))

    def render(self, output_format: str = "text", *, colour: bool = False) -> str:
        """Return what the command prints in one of `formats`."""
        options.parse("format", output_format, options.one_of(self.formats))
        rendered = self._render(output_format)
        return rendered if colour else unstyle(rendered)

    def __str__(self) -> str:
        return self.render()

    def _render(self, output_format: str) -> str:
        raise NotImplementedError


class Call:
    """One call of a session's method: its files, its options, and the session's judges."""

    def __init__(
        self,
        inputs: Sequence[Any],
        chosen: Mapping[str, Any],
        progress: Tracker,
        open_panels: Callable[[], "Panels"],
        open_encoder: Callable[[], "Encoder"],
    ) -> None:
        self.flags = dict(chosen)  # which override the settings
        self.offline: bool | None = self.flags.pop("offline", None)
        self._shows_conversations = self.flags.pop("show_conversations", False)
        self.progress, self._open_panels, self._open_encoder = progress, open_panels, open_encoder
        given = list(_flattened(inputs))
        self.paths = list(map(_path_of, given))
        documents = [item for item in given if isinstance(item, Document)]
        self._unsaved = [(_path_of(document), _content_of(document)) for document in documents]
        self.project = Project(self.flags, self._unsaved)

    @cached_property
    def panels(self) -> "Panels":
        if self.offline:
            raise ConstlintError("this needs a judge, so it cannot run with offline=True")
        return self._open_panels()

    def estimates(self, measured: Sequence[MeasuredRule]) -> dict[Rule, Estimate]:
        """What the encoder makes of the rules that the panel has not settled."""
        texts = {
            own.rule: vague.masked(own.rule.wording)
            for own in measured
            if vague.needs_an_estimate(own)
        }
        try:
            found = self._open_encoder().estimate(list(texts.values()), download=not self.offline)
        except EncoderError as error:
            raise EncoderError(f"{error}; or use --offline in place of --quick") from error
        return {rule: found[text] for rule, text in texts.items()}

    @property
    def path(self) -> Path:
        """The file, for a job that takes just one."""
        if len(self.paths) != 1:
            raise ConstlintError(f"this takes one file, not {len(self.paths)}")
        return self.paths[0]

    def require_saved(self, job: str) -> None:
        """Refuse a document, for a job that would record it as if it were the file."""
        for path, _ in self._unsaved:
            raise ConstlintError(f"{path}: {job} takes saved files, and this is a Document")

    def cover(self, *, is_hook: bool = False) -> Coverage:
        """Find and read the constitutions that the call's paths stand for."""
        self.progress.begin("Reading files")
        return find_coverage(self.paths, self.project, is_hook=is_hook)

    def shown(self, value: Value) -> Value:
        """Withhold the user's conversations, unless they were asked for.

        Whatever leaves the session passes through here.
        """
        if self._shows_conversations:
            return value
        from constlint.records.privacy import without_private_text

        return without_private_text(value)

    def account_for(self, coverage: Coverage, result: Report | None = None) -> None:
        """For a job whose text lists no findings: name what it left out, and fail on a bad file."""
        # A failure ends the run below, and `lock` and `baseline` say what they drop of a gone file.
        gone = (Cause.GONE, Cause.GONE_FROM_BASELINE)
        said = {file.path for file in coverage.unchecked if file.is_failure or file.cause in gone}
        unsaid = [finding for finding in coverage.findings if finding.rule.path not in said]
        for line in left_out_lines(unsaid, coverage.excluded):
            self.progress.say(line)
        with keeping(result):
            coverage.require_all_read()


@contextmanager
def keeping(result: Report | None) -> Iterator[None]:
    """Attach the work that is done to any error that the block raises."""
    try:
        yield
    except ConstlintError as error:
        error.result = result
        raise


def left_out_lines(unchecked: Sequence[Finding], excluded: int) -> Iterator[str]:
    for finding in unchecked:
        yield f"{finding.severity}: {finding.rule.path}: {finding.message}"
    if excluded:
        yield f"Excluded {counted(excluded, 'file')}."


def _flattened(inputs: Iterable[Any]) -> Iterator[Any]:
    for given in inputs:
        if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
            yield given
        elif items := list(given):
            yield from items
        else:  # such as a glob with no match, which must not stand for the whole folder
            raise ConstlintError("the list of files is empty")


def _path_of(given: Any) -> Path:
    try:
        path = options.path(given.name if isinstance(given, Document) else given)
    except ValueError as error:
        raise ConstlintError(f"a file cannot be named so: {error}") from None
    if "\n" in str(path) and not os.path.lexists(path):
        raise ConstlintError("a path has several lines; pass text as Document(text, name)")
    if isinstance(given, Document) and os.path.isdir(path):
        raise ConstlintError(f"{path}: this is a folder; name the text as a file")
    return path


def _content_of(document: Document) -> bytes:
    if isinstance(document.text, bytes):
        return document.text
    if not isinstance(document.text, str):
        kind = type(document.text).__name__
        raise ConstlintError(f"{document.name}: a Document takes text, not {kind}")
    try:
        return document.text.encode()
    except UnicodeEncodeError:
        raise ConstlintError(f"{document.name}: the text is not valid Unicode") from None
