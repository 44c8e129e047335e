"""Open a session's judges, and build panels, verifiers and refiners from them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Self

from constlint.backends.backend import ONE_VOTE, RemoteBackend
from constlint.backends.embedded.adapter import Adapter
from constlint.backends.judge import Judge
from constlint.backends.pool import JudgePool
from constlint.checks.vague import masked
from constlint.encoder.estimates import Encoder
from constlint.lock.compatibility import differences, refuse_to_mix
from constlint.measure.comparison import compare_rules
from constlint.measure.forecast import forecast_comparing
from constlint.measure.procedure import OnScored, examine, measure_rules
from constlint.measure.sampling import Panel
from constlint.measure.thresholds import calibrate
from constlint.panel.statistics import log_odds
from constlint.panel.vagueness import Vagueness
from constlint.project import options
from constlint.project.targets import Target, by_settings
from constlint.records.errors import EncoderError, UnansweredError
from constlint.records.finding import MeasuredRule
from constlint.records.measurement import Calibration
from constlint.records.progress import Stage, Tracker
from constlint.records.rule import Rule, Wording
from constlint.records.settings import Access, JudgeSpec, Settings
from constlint.refine.shipped import shipped_refiner
from constlint.refine.verifier import Verifier
from constlint.subjects.sample import Sample, draw_sample, probe_digest


class Panels:
    """The one place where a panel is put together. A rehearsal's judges only count."""

    def __init__(self, access: Access, progress: Tracker, *, rehearse: bool = False) -> None:
        self.judges = JudgePool(access, progress, rehearse=rehearse)
        self.access, self.progress, self._is_rehearsal = access, progress, rehearse

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.judges.__exit__(*error)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Span one job. At its end, confirm that no server changed its answers during it."""
        can_confirm = True
        try:
            yield
        except (KeyboardInterrupt, UnansweredError):
            can_confirm = False
            raise
        finally:
            try:
                if can_confirm:
                    self.judges.confirm_servers()
            finally:
                self._forget_servers()

    def open(self, settings: Settings, sample: Sample | None = None) -> Panel:
        """Open the settings' panel, by default on their sample of probes."""
        # Bad probes are reported before any model is downloaded.
        sample = draw_sample(settings) if sample is None else sample
        judges = self.judges.open(settings.judges)
        return Panel.of(judges, Vagueness(judges[0], self._by_the_encoder), settings, sample)

    def open_for_lock(self, settings: Settings, recorded: Calibration | None, place: Path) -> Panel:
        """Open a panel, and hold it to the `recorded` calibration of the lock at `place`."""
        if recorded is None:
            return self.open(settings)
        panel = self.open(settings, require_same_sample(recorded, settings, place))
        pairs = zip(recorded.judges, panel.judges, strict=False)
        changed = (old for old, judge in pairs if not old.is_same_model(judge.identity))
        refuse_to_mix(place, [f"revision {old.revision[:7]} of {old.name}" for old in changed])
        return panel

    def open_verifier(
        self, settings: Settings, recorded: Calibration | None = None, place: Path = Path()
    ) -> Verifier:
        panel, begin = self.open_for_lock(settings, recorded, place), self.progress.begin
        examine(panel, set(), begin)
        begin(Stage.CALIBRATING)
        return Verifier(panel, settings, recorded or calibrate(panel, settings), begin)

    def open_refiner(
        self,
        settings: Settings,
        refiner: Adapter | Literal["prompted"] | None,
        model: JudgeSpec | None,
    ) -> Judge:
        """With no `refiner` named, a model gets the shipped one if it can take it."""
        (judge,) = self.judges.open((model or settings.judges[0],))
        if isinstance(refiner, Adapter):
            base = model or options.judge(f"hf:{refiner.base}")
            is_shared = judge.capabilities.is_tuned and refiner.base == shipped_refiner().base
            host = judge if is_shared else self.judges.open((base,))[0]
            return self.judges.adapted(host, refiner)
        if refiner is None and judge.capabilities.is_tuned:
            return self.judges.adapted(judge, shipped_refiner())
        return judge

    def measure(
        self, targets: Sequence[Target], on_scored: OnScored | None = None
    ) -> dict[Rule, MeasuredRule]:
        """Measure every rule afresh, and compare it with the others in its file."""
        groups, begin = by_settings(targets), self.progress.begin
        samples = {settings: draw_sample(settings) for settings in groups}
        measured = {}
        for settings, rules in groups.items():
            panel = self.open(settings, samples[settings])
            self.progress.expect(forecast_comparing(len(rules)))
            scored = measure_rules(rules, panel, settings, begin, on_scored=on_scored).rules
            for result in compare_rules(scored, panel.writer, begin):
                unanswered = result.lacks_comparisons
                measured[result.rule] = replace(result, has_unanswered_pair=unanswered)
        return measured

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.access, self.progress.say)

    def _by_the_encoder(self, rules: Sequence[Wording]) -> list[float]:
        """Margins that are zero at its threshold. A rule is as vague as its vaguest definition."""
        parts = [
            [masked(rule), *(masked(Wording(own.meaning)) for own in rule.definitions)]
            for rule in rules
        ]
        try:
            found = self._encoder.estimate(list(chain(*parts)), download=not self._is_rehearsal)
        except EncoderError:
            if not self._is_rehearsal:
                raise
            return [ONE_VOTE] * len(rules)
        vaguest = (max(found[text] for text in own) for own in parts)
        return [log_odds(own.chance) - log_odds(own.threshold) for own in vaguest]

    def _forget_servers(self) -> None:
        """By the next job, a server may run another model under the same name."""
        for spec, judge in list(self.judges.opened.items()):
            if isinstance(judge.backend, RemoteBackend):
                del self.judges.opened[spec]


def require_same_sample(recorded: Calibration, settings: Settings, place: Path) -> Sample:
    """Draw the settings' sample, and refuse one that the lock at `place` was not made with."""
    sample = draw_sample(settings)
    refuse_to_mix(place, differences(recorded, settings, probe_digest(sample)))
    return sample
