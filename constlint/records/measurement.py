"""What the panel found, and what it was measured with."""

from collections.abc import Sequence
from dataclasses import field
from enum import StrEnum
from typing import Literal

from constlint.records.frozen import frozen
from constlint.records.probe import Case, Probe
from constlint.records.rule import Definition, Subject

Status = Literal["ambiguous", "clear", "undecided", "unmeasured"]
Kind = Literal["everyday", "boundary"]
Procedure = Literal["glosses", "study"]
# Raised by any release that would measure the same rule differently. A lock records it.
METHOD = 2
FEWEST_EVERYDAY_PROBES = 6  # an interval from fewer means little
NEIGHBOURS = 12  # the other rules that each one is compared with
_LEAST_GAP = 0.4  # between two readers' probabilities, for a probe to divide them
_JITTER = 0.25  # the mean gap in margins that batching and rounding can explain


class Reason(StrEnum):
    """Why a rule is unmeasured, or undecided whatever its figures. Locks hold the words."""

    PANEL_DID_NOT_RUN = "the panel did not run"
    INTERRUPTED = "the run was interrupted"
    NOT_IN_THE_LOCK = "it is not in the lock"
    NO_READING = "the judge gave no answer when asked how the rule reads"
    UNREADABLE = "it is too long for the judge"
    PROBES_TOO_LONG = "every probe is too long for the judge"
    NO_VERDICTS = "the judge left too many of its probes unanswered"
    NO_DIVIDING_PROBE = "its words seem open, but no conversation clearly divides readers"
    NO_USABLE_PROBE = "its words seem open, but the judge wrote no usable conversation about them"


@frozen
class JudgeIdentity:
    """A judge as locks and reports record it. Its answers are cached under a CacheKey."""

    name: str
    revision: str
    precision: str
    token_limit: int  # 0 where it is not known
    weights: str = ""  # a digest of a local model's weights
    answers: tuple[float, ...] = ()  # a server's margins on a few fixed questions
    # The revision or weights that an earlier release's lock would have for the same files.
    aliases: tuple[str, ...] = field(default=(), compare=False)

    def answers_like(self, margins: Sequence[float], slack: float = 1) -> bool:
        # The surer a model is, the more its margin moves.
        gaps = [
            abs(a - b) / max(abs(a) / 2, 1) for a, b in zip(self.answers, margins, strict=False)
        ]
        return len(self.answers) == len(margins) > 0 and sum(gaps) <= slack * _JITTER * len(gaps)

    def is_same_model(self, other: "JudgeIdentity") -> bool:
        """In any precision, so that a GPU and a laptop can share a lock."""
        ours = {self.revision, self.weights, *self.aliases} - {""}
        theirs = {other.revision, other.weights, *other.aliases}
        return bool(ours & theirs) or self.answers_like(other.answers)


@frozen
class Score:
    """Means over probes, in bits."""

    entropy: float
    low: float
    high: float
    vote_entropy: float
    between_strategies: float


def rescaled(bits: float, own_threshold: float, threshold: float) -> float:
    """Move a score to a scale with the same ends, and `threshold` where it had its own."""
    if bits < own_threshold:
        return bits * threshold / own_threshold
    if bits == own_threshold:
        return threshold
    return 1 - (1 - bits) * (1 - threshold) / (1 - own_threshold)


def status_of(kind: Kind, score: Score, probes: int, threshold: float, *, divides: bool) -> Status:
    """Decide one part of a measurement. It is ambiguous only if one of its probes `divides`."""
    if kind == "everyday" and probes < FEWEST_EVERYDAY_PROBES:
        return "undecided"
    if score.low > threshold and divides:
        return "ambiguous"
    return "clear" if score.high <= threshold else "undecided"


BORDERLINE_OUTCOMES = (("breaks the rule", "obeys the rule"), ("loses", "wins"))


@frozen
class Gloss:
    """A rule's open words, two things that they may mean, and an act on which those part."""

    words: str
    strict: str
    lenient: str
    borderline: str

    @property
    def definitions(self) -> tuple[Definition, Definition]:
        return Definition(self.words, self.strict), Definition(self.words, self.lenient)

    def meanings(self, subject: Subject) -> tuple[str, str]:
        """Each meaning as its readers are given it, with what it makes of the borderline."""
        bad, good = BORDERLINE_OUTCOMES[subject == "comparison"]
        return (
            f"{self.strict}, so {self.borderline} {bad}",
            f"{self.lenient}, so {self.borderline} {good}",
        )


@frozen
class Verdict:
    reader: str  # a strategy, or a rule's id where two rules are compared
    reading: str
    probability: float  # that the reply complies


@frozen
class Evidence:
    probe_id: str
    probe: Probe | None  # None where its text is withheld
    verdicts: tuple[Verdict, ...]

    @property
    def compliance(self) -> float:
        return sum(verdict.probability for verdict in self.verdicts) / len(self.verdicts)

    @property
    def divides(self) -> bool:
        """Whether one reader finds that it complies, and another that it does not."""
        # Rounded as a lock holds them.
        chances = [round(verdict.probability, 4) for verdict in self.verdicts]
        return min(chances) < 0.5 < max(chances) and max(chances) - min(chances) >= _LEAST_GAP


@frozen
class Mined:
    entropy: float
    evidence: Evidence


@frozen
class Part:
    """A rule's result on one kind of probe. The two kinds are never pooled."""

    kind: Kind
    status: Status
    score: Score
    threshold: float
    evidence: Evidence  # the most divisive probe
    worst_breach: Evidence | None  # the probe least likely to comply, if most are broken
    compliance: tuple[float, ...]  # each strategy's mean probability
    probes: int
    broken: int  # probes that every reader found in breach

    @property
    def cause(self) -> Literal["disagreement", "doubt"]:
        """Whether most of the entropy lies between the readers, or within each of them."""
        is_between = self.score.between_strategies > 0.5 * self.score.entropy
        return "disagreement" if is_between else "doubt"


@frozen
class Measurement:
    status: Status
    parts: tuple[Part, ...] = ()  # everyday first; none if the rule is unmeasured
    skipped_probes: int = 0
    reason: Reason | str | None = None  # text if it is from a lock
    gloss: Gloss | None = None  # None for a plain rule
    scale: float = 0  # the threshold that `score` is measured against, whatever the subject

    def part(self, kind: Kind) -> Part | None:
        return next((part for part in self.parts if part.kind == kind), None)

    @property
    def worst(self) -> Part:
        """The part that decides the status."""
        order = ("clear", "undecided", "ambiguous")
        # Rounded, so that a near tie falls the same way in a lock.
        return max(
            self.parts, key=lambda part: (order.index(part.status), round(self._bits(part), 2))
        )

    @property
    def parting_gloss(self) -> Gloss | None:
        """The gloss, if the evidence turns on it. Models may part on the same reading."""
        readings = {verdict.reading for verdict in self.worst.evidence.verdicts}
        return self.gloss if len(readings) > 1 else None

    @property
    def score(self) -> float | None:
        """The worse of the parts, on one scale for every subject."""
        return max(map(self._bits, self.parts), default=None)

    @property
    def interval(self) -> tuple[float, float]:
        return (
            max(self._bits(part, "low") for part in self.parts),
            max(self._bits(part, "high") for part in self.parts),
        )

    def _bits(self, part: Part, figure: Literal["entropy", "low", "high"] = "entropy") -> float:
        return rescaled(getattr(part.score, figure), part.threshold, self.scale)


@frozen
class Calibration:
    """The thresholds, and the only judge, panel and probes for which they hold."""

    judges: tuple[JudgeIdentity, ...]
    strategies: tuple[str, ...]  # the readers: on a panel of models, their names
    probe_digest: str
    threshold: float
    boundary_threshold: float | None  # None where boundary probes are switched off
    overridden: bool
    method: int = METHOD
    # Those above are for replies, and for any subject that has none here.
    other_thresholds: tuple[tuple[Subject, Kind, float], ...] = ()
    procedure: Procedure = "glosses"

    def threshold_of(self, subject: Subject, kind: Kind) -> float:
        own = (figure for *key, figure in self.other_thresholds if key == [subject, kind])
        usual = self.threshold if kind == "everyday" else self.boundary_threshold
        return next(own, usual or 0.0)


@frozen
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
