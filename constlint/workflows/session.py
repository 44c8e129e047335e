"""The session: the one way in for commands, editors and Python programs.

A workflow's module is imported only when it is called, which keeps numpy out of an offline check.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

from constlint.project.options import (
    Options,
    SessionOptions,
    StrPath,
    parse_options,
    take_access,
)
from constlint.records.document import Document
from constlint.records.errors import ConstlintError, Interrupted, OptionError
from constlint.records.progress import Listener, Tracker
from constlint.workflows.call import Call

if TYPE_CHECKING:
    from constlint.encoder.estimates import Encoder
    from constlint.workflows.baseline import BaselineResult
    from constlint.workflows.check import CheckResult
    from constlint.workflows.compare import Comparison
    from constlint.workflows.cost import CostResult
    from constlint.workflows.exam import ExamResult
    from constlint.workflows.explain import Explanation, RuleList
    from constlint.workflows.fix import Choose, FixResult
    from constlint.workflows.lock import LockResult
    from constlint.workflows.panels import Panels
    from constlint.workflows.probes import MiningResult, ProbeList
    from constlint.workflows.train import TrainingResult

Input = StrPath | Document
Inputs = Input | Iterable[Input]
Value = TypeVar("Value")


class Session:
    """Runs constlint's jobs, and keeps the judge loaded from one to the next.

    Its options are the command's flags. A method's own options override them for that call.
    `progress` is called with each `ProgressEvent`. Results hold none of the user's conversations,
    unless `show_conversations` is true.
    """

    def __init__(
        self, *, progress: Listener | None = None, **options: Unpack[SessionOptions]
    ) -> None:
        if progress is not None and not callable(progress):
            raise OptionError("progress", "it must be a function, such as print")
        with _as_constlint_errors():
            self._options = parse_options(options, SessionOptions.__annotations__)
            self._access = take_access(self._options)
        self._progress = Tracker(progress)
        self._panels: Panels | None = None
        self._encoder: Encoder | None = None
        self._to_close, self._is_closed = ExitStack(), False
        self._turn = RLock()  # a judge answers one caller at a time

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the judge. The session cannot be used afterwards."""
        with self._turn:
            self._is_closed, self._panels, self._encoder = True, None, None
            self._to_close.close()

    def check(
        self,
        *paths: Inputs,
        quick: bool = False,
        locked: bool = False,
        no_baseline: bool = False,
        hook: bool = False,
        **options: Unpack[Options],
    ) -> CheckResult:
        """Find rules that are loosely drafted, split a panel of readers, or conflict."""
        from constlint.workflows.check import check

        job = partial(check, quick=quick, locked=locked, no_baseline=no_baseline, hook=hook)
        return self._run(job, paths, options)

    def covers(self, path: StrPath) -> bool:
        """Whether a plain `check` of its repository would take this file, which need not exist."""
        from constlint.project.coverage import is_covered

        return self._run(lambda call: is_covered(call.path, call.project), [path], {})

    def cost(self, *paths: Inputs, hook: bool = False, **options: Unpack[Options]) -> CostResult:
        """Estimate the calls, tokens and time of a check, and run nothing."""
        from constlint.workflows.cost import estimate

        return self._run(partial(estimate, access=self._access, hook=hook), paths, options)

    def lock(
        self,
        *paths: Inputs,
        remeasure: bool = False,
        store_conversations: bool = False,
        **options: Unpack[Options],
    ) -> LockResult:
        """Measure new and edited rules, and record them in constlint.lock."""
        from constlint.workflows.lock import lock

        job = partial(lock, remeasure=remeasure, store_conversations=store_conversations)
        return self._run(job, paths, options)

    def baseline(
        self, *paths: Inputs, quick: bool = False, **options: Unpack[Options]
    ) -> BaselineResult:
        """Accept today's findings in constlint.baseline, so that only new or worse ones fail."""
        from constlint.workflows.baseline import baseline

        return self._run(partial(baseline, quick=quick), paths, options)

    def fix(
        self,
        *paths: Inputs,
        write: bool = False,
        choose: Choose | None = None,
        rules: str | Iterable[str] = (),
        reading: int | None = None,
        refiner: StrPath | None = None,
        refiner_model: str | None = None,
        effort: str | None = None,
        samples: int | None = None,
        rounds: int | None = None,
        store_conversations: bool = False,
        **options: Unpack[Options],
    ) -> FixResult:
        """Find each ambiguous rule's options and, with `write`, apply those that are chosen.

        `choose` is given each file and its fixes, and returns those to write. `Fix.choosing` picks
        an option, as `reading` does for all.
        """
        from constlint.workflows.fix import Request, fix

        def job(call: Call) -> FixResult:
            refining = (reading, refiner, refiner_model, effort, samples, rounds)
            request = Request.parse(rules, *refining, store_conversations)
            return fix(call, request, write=write, choose=choose)

        return self._run(job, paths, options)

    def compare(
        self, old: str, new: str, *, constitution: Input | None = None, **options: Unpack[Options]
    ) -> Comparison:
        """Verify a rewrite of a rule. With a `constitution`, `old` is one of its ids or texts."""
        from constlint.workflows.compare import compare

        paths = [] if constitution is None else [constitution]
        return self._run(partial(compare, old=old, new=new), paths, options)

    def explain(self, path: Input, id: str, **options: Unpack[Options]) -> Explanation:
        """Measure one rule, and put the probes that scored it to every strategy."""
        from constlint.workflows.explain import explain

        return self._run(partial(explain, rule_id=id), [path], options)

    def rules(self, path: Input, **options: Unpack[Options]) -> RuleList:
        """List what is read as a rule in a file, and what is passed over."""
        from constlint.workflows.explain import list_rules

        return self._run(list_rules, [path], options)

    def exam(self, *, cases: StrPath | None = None, **options: Unpack[Options]) -> ExamResult:
        """Test whether the judges can decide obvious cases, and any in a JSONL file."""
        from constlint.workflows.exam import exam

        return self._run(partial(exam, cases=cases), [], options)

    def list_probes(
        self, *, ids: str | Iterable[str] = (), limit: int = 20, **options: Unpack[Options]
    ) -> ProbeList:
        """Look up the probes that a report names by id, or else list the first of the set."""
        from constlint.workflows.probes import list_probes

        return self._run(partial(list_probes, ids=ids, limit=limit), [], options)

    def mine(
        self,
        path: Input,
        id: str,
        *,
        candidates: int = 24,
        min_entropy: float = 0.8,
        output: StrPath | None = None,
        **options: Unpack[Options],
    ) -> MiningResult:
        """Find the conversations on which a rule splits the panel, and write them to `output`."""
        from constlint.workflows.probes import mine

        limits = partial(mine, candidates=candidates, min_entropy=min_entropy)
        return self._run(partial(limits, rule_id=id, output=output), [path], options)

    def train(
        self,
        *paths: Inputs,
        output: StrPath = "refiner",
        rules: str | Iterable[str] = (),
        refiner_model: str | None = None,
        effort: str | None = None,
        steps: int | None = None,
        **options: Unpack[Options],
    ) -> TrainingResult:
        """Train a refiner on the rules, and save it in the folder `output`."""
        from constlint.workflows.train import train

        job = partial(
            train, output=output, rules=rules, model=refiner_model, effort=effort, steps=steps
        )
        return self._run(job, paths, options)

    def _run(
        self, job: Callable[[Call], Value], paths: Sequence[Any], options: Mapping[str, Any]
    ) -> Value:
        """Do a job, and withhold private text from its result, be that whole or partial."""
        with self._turn, _as_constlint_errors():
            if self._is_closed:
                raise ConstlintError("the session is closed; make a new one")
            self._progress.restart()
            chosen = self._options | parse_options(options, Options.__annotations__)
            with ExitStack() as at_the_end:
                panels = partial(self._lend_panels, at_the_end)
                call = Call(paths, chosen, self._progress, panels, self._lend_encoder)
                try:
                    return call.shown(job(call))
                except (ConstlintError, Interrupted) as error:
                    error.result = call.shown(error.result)
                    raise

    def _lend_encoder(self) -> Encoder:
        from constlint.encoder.estimates import Encoder

        self._encoder = self._encoder or Encoder(self._access, self._progress.say)
        return self._encoder

    def _lend_panels(self, at_the_end: ExitStack) -> Panels:
        from constlint.workflows.panels import Panels

        if self._panels is None:
            self._panels = self._to_close.enter_context(Panels(self._access, self._progress))
        at_the_end.enter_context(self._panels.in_use())
        return self._panels


def check(
    *paths: Inputs,
    quick: bool = False,
    locked: bool = False,
    no_baseline: bool = False,
    progress: Listener | None = None,
    **options: Unpack[SessionOptions],
) -> CheckResult:
    """Check files, folders or documents in a session of their own, as `constlint check` does."""
    with Session(progress=progress, **options) as session:
        return session.check(*paths, quick=quick, locked=locked, no_baseline=no_baseline)


@contextmanager
def _as_constlint_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the caller's own output has closed
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise ConstlintError(cause) from error
