"""What a backend is given, and what it must offer, whichever library or server answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from importlib.util import find_spec
from typing import Protocol, runtime_checkable

from constlint.backends.cache import AnswerCache, cache_folder
from constlint.backends.cache_key import CacheKey
from constlint.backends.embedded.adapter import Adapter
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.measurement import JudgeIdentity
from constlint.records.prompt import NoAnswer, Prompt
from constlint.records.settings import Access, JudgeSpec

Margin = float | NoAnswer | None
ONE_VOTE = 2.0  # the margin of a yes that came with no probability


@frozen
class Setup:
    """What every backend is opened with, beside its model's name or folder."""

    say: Callable[[str], None]
    access: Access = field(default_factory=Access)
    is_rehearsal: bool = False  # nothing may be downloaded, and no server called
    is_users_own: bool = False  # the judge was named by a flag, and not by a file
    panel: tuple[JudgeSpec, ...] = ()  # the judges that the run has named so far

    @property
    def cache(self) -> AnswerCache:
        return AnswerCache(cache_folder(self.access.cache_dir), self.say)


@frozen
class Capabilities:
    """What a backend can do on this machine, for the code that plans its work."""

    # In this machine's memory. It then computes a shared prefix once, and repeats its answers.
    holds_a_model: bool
    tokens_per_second: float = 5000  # assumed, until a run has been timed
    is_tuned: bool = False  # it needs no primer, and reads only the question of what it judges
    only_votes: bool = False  # each margin is one sampled answer
    is_greedy: bool = True  # a first vote is its likeliest


class Backend(Protocol):
    """Runs a model on prompts. Its class is called as `Class(model, setup)`.

    Answers come by the prompt's index, in any order, as soon as they exist. None stands for a
    prompt or an answer that is too long for the model.
    """

    identity: JudgeIdentity
    cache_key: CacheKey
    capabilities: Capabilities

    @property
    def tokens_used(self) -> int: ...

    def close(self) -> None:
        """Free the model. It is loaded again if it is needed."""

    def score(self, prompts: Sequence[Prompt]) -> Iterator[Mapping[int, Margin]]:
        """Yield margins: log P(yes) - log P(no). A verdict that is neither is BLANK."""

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[dict[int, str | None]]:
        """Yield the first line of each answer, which may be empty."""


@runtime_checkable
class RemoteBackend(Backend, Protocol):
    """A backend whose weights are out of sight, so that it is known by its answers."""

    host: str

    def telling_margins(self, prompts: Sequence[Prompt]) -> list[float]:
        """Score a few short, public prompts, and raise an error if one gets no answer.

        A server that only votes answers the obvious ones alone.
        """


@runtime_checkable
class AdaptableBackend(Backend, Protocol):
    """A backend that can put a refiner's adapter on its model."""

    def generate_with(
        self, adapter: Adapter, prompts: Sequence[Prompt]
    ) -> Iterator[dict[int, str | None]]: ...


def require_extra(what: str, extra: str, *packages: str) -> None:
    """Say how to install the packages, if `what` needs one that is missing."""
    if missing := [name for name in packages if not find_spec(name)]:
        raise ConstlintError(
            f"{what} needs the '{extra}' extra ({' and '.join(missing)} not found); "
            f'in a clone of constlint, run: pip install ".[{extra}]"'
        )
