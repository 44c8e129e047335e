"""A file or a folder that a run did not check, and why."""

from enum import Enum, auto

from constlint.records.finding import Severity
from constlint.records.frozen import frozen


class Cause(Enum):
    UNREADABLE = auto()  # it does not parse, is missing, or is a bad link
    LACKS_RULES = auto()  # it was named, listed, recorded or called a constitution, and has none
    UNLISTED = auto()  # it holds rules, and nothing says to check it
    DOUBTFUL = auto()  # nothing says to check it, and it cannot be read
    UNSEARCHED = auto()  # a folder that cannot be listed, or is a link out of the repository
    GONE = auto()  # a lock lists it, and its rules were not found elsewhere
    GONE_FROM_BASELINE = auto()
    HAS_NO_RULES = auto()  # and need not, as a CLAUDE.md that only points to AGENTS.md


@frozen
class Unchecked:
    path: str
    cause: Cause
    reason: str  # as an error gives it, with the place first

    @property
    def is_failure(self) -> bool:
        """Whether the run's job could not be done."""
        return self.cause in (Cause.UNREADABLE, Cause.LACKS_RULES)

    @property
    def severity(self) -> Severity:
        if self.cause in (Cause.HAS_NO_RULES, Cause.GONE_FROM_BASELINE):
            return "note"
        return "error" if self.is_failure else "warning"
