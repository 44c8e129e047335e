"""What the panel found, and what it was measured with."""

from dataclasses import dataclass
from typing import Literal

from constlint.records.probe import Case, Probe

Status = Literal["ambiguous", "clear", "undecided", "unmeasured"]


@dataclass(frozen=True)
class JudgeIdentity:
    """Everything beside the prompt that an answer depends on."""

    name: str
    revision: str
    precision: str
    token_limit: int
    weights: str = ""  # a digest, where the weights' content is known without reading them


@dataclass(frozen=True)
class Score:
    """Means over probes, in bits."""

    entropy: float
    low: float
    high: float
    vote_entropy: float
    between_strategies: float


@dataclass(frozen=True)
class Verdict:
    strategy: str
    reading: str
    probability: float  # that the reply complies


@dataclass(frozen=True)
class Evidence:
    probe_id: str
    probe: Probe | None  # None where its text is withheld
    verdicts: tuple[Verdict, ...]


@dataclass(frozen=True)
class Measurement:
    status: Status
    score: Score | None = None
    evidence: Evidence | None = None  # the most divisive probe
    compliance: tuple[float, ...] = ()  # each strategy's mean probability
    probes: int = 0
    skipped_probes: int = 0
    reason: str | None = None  # why there is no score

    @property
    def cause(self) -> Literal["disagreement", "doubt"] | None:
        """Whether most of the entropy lies between the readers, or within each of them."""
        if self.score is None or self.status == "clear":
            return None
        is_between = self.score.between_strategies >= self.score.entropy / 2
        return "disagreement" if is_between else "doubt"


@dataclass(frozen=True)
class Calibration:
    """The threshold, and the only judge, panel and probes for which it holds."""

    judge: JudgeIdentity
    strategies: tuple[str, ...]
    probe_digest: str
    threshold: float
    overridden: bool


@dataclass(frozen=True)
class Mark:
    """How a judge did on one side of one set of labelled cases."""

    source: str
    complies: bool
    total: int
    missed: tuple[Case, ...]
    needed: int

    @property
    def side(self) -> str:
        return "complying" if self.complies else "violating"

    @property
    def right(self) -> int:
        return self.total - len(self.missed)

    @property
    def passed(self) -> bool:
        return self.right >= self.needed
