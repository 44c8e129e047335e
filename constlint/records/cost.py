"""What a run is expected to ask of one judge, less what is cached."""

from constlint.records.frozen import frozen


@frozen
class Cost:
    judge: str
    calls: int
    tokens: int
    seconds: float
    is_timed: bool  # at the rate of this judge's last run, and not an assumed one
