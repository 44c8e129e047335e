"""What `lock` and `baseline` changed in their files."""

from constlint.records.frozen import frozen
from constlint.records.measurement import Status
from constlint.records.rule import Rule


@frozen
class StatusChange:
    rule: Rule
    before: Status | None  # None for a rule that is new to the lock
    after: Status


@frozen
class Dropped:
    """An entry that a lock or a baseline no longer has."""

    file: str  # as the lock or the baseline named it
    text: str  # the rule's
    was: str  # the rule's status in a lock, or the finding's code in a baseline


@frozen
class LockUpdate:
    path: str
    rules: int  # how many of the run's rules it now holds
    unanswered: int  # those of them about which the judge left a question unanswered
    changes: tuple[StatusChange, ...]
    dropped: tuple[Dropped, ...]
    lapsed: tuple[Dropped, ...]  # rules whose suggestions were neither kept nor applied


@frozen
class BaselineUpdate:
    path: str
    accepted: int  # how many findings it now holds
    dropped: tuple[Dropped, ...]
