"""What a run is expected to ask of one judge, less what is cached."""

from constlint.records.frozen import frozen


@frozen
class Cost:
    judge: str
    calls: int
    tokens_in: int
    tokens_out: int
    seconds: float
    is_timed: bool  # at the rate of this judge's last run, and not an assumed one

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out
