"""Decide which files a run covers, and account for each one that it does not."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from constlint.checks import unchecked
from constlint.lock import baseline, lock_file
from constlint.project.discovery import Naming, Search, is_found
from constlint.project.files import (
    as_shown,
    is_gone,
    is_inside,
    place_of,
    real,
    require_inside,
    root_of,
    upwards,
)
from constlint.project.renames import Gone, find_successors
from constlint.project.settings import nearest_settings
from constlint.project.targets import Project, Target, is_within_home, texts_of
from constlint.records.errors import ConstlintError, NoRulesError
from constlint.records.finding import Finding
from constlint.records.frozen import frozen
from constlint.records.settings import Selection
from constlint.records.unchecked import Cause, Unchecked


@dataclass
class Coverage:
    targets: list[Target] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # those that report them
    excluded: int = 0  # files that the `exclude` setting leaves out
    foreign: set[Path] = field(default_factory=set)  # the targets' files that are others' work
    outdated: set[Path] = field(default_factory=set)  # locks and baselines that list a gone file

    @property
    def is_whole(self) -> bool:
        """Whether every file that was sought was read."""
        return not any(file.is_failure for file in self.unchecked)

    def require_all_read(self) -> None:
        """Raise if a file could not be read. A command calls it once it has done the others."""
        if failures := {file.reason: file.cause for file in self.unchecked if file.is_failure}:
            error = ConstlintError if Cause.UNREADABLE in failures.values() else NoRulesError
            raise error("; ".join(failures))


def find_coverage(paths: Sequence[Path], project: Project, *, is_hook: bool = False) -> Coverage:
    """Find what a job covers. A hook's paths are taken as well as those of a plain run."""
    nearest = {} if paths and not is_hook else nearest_settings(Path(), project.settings_in)
    searched = [*paths, default_folder(project)] if is_hook or not paths else list(paths)
    coverage = survey(searched, project, may_be_empty=is_hook or not paths)
    if not coverage.targets:
        coverage.require_all_read()
        # The hook runs on every commit, also where it is only ever given files by name.
        is_idle = is_hook and not nearest
        if not (coverage.excluded or (is_idle and not coverage.unchecked)):
            reasons = [file.reason for file in coverage.unchecked]
            raise ConstlintError("; ".join([*reasons, _nothing_in(searched[-1])]))
    return coverage


def is_covered(path: Path, project: Project) -> bool:
    """Whether a plain run takes one file. Unlike a survey, this lists no folder."""
    file = place_of(path)
    if project.excludes(file):
        return False
    is_listed = False
    for folder in upwards(file.parent):
        for entry in map(real, (project.settings_in(folder) or {}).get("constitutions", ())):
            is_listed |= entry == real(file) or (entry in file.parents and is_found(file, entry))
        name = file.relative_to(folder).as_posix()
        records = (folder / lock_file.NAME, folder / baseline.NAME)
        is_listed = is_listed or any(name in project.names_in(record) for record in records)
    return is_listed or is_found(file, root_of(file.parent))


def default_folder(project: Project) -> Path:
    """The folder that a run with no path covers."""
    nearest = nearest_settings(Path(), project.settings_in)
    return as_shown(nearest["folder"]) if nearest.get("constitutions") else Path()


def survey(paths: Sequence[Path], project: Project, *, may_be_empty: bool = False) -> Coverage:
    """A file stands for itself, and a folder for the constitutions in it."""
    return _Survey(project, may_be_empty).of(paths)


def _nothing_in(folder: Path) -> str:
    return f"{folder}: no *constitution*.yaml, AGENTS.md or the like with rules; name the file"


@frozen
class _Candidate:
    path: Path
    root: Path | None = None  # which it must be within, unless the user typed its path
    needs_rules: bool = True
    is_wanted: bool = True  # or else it is only reported, if it looks like a constitution
    is_recorded: bool = False


class _Scope:
    """A folder that a run was given."""

    def __init__(self, typed: Path, search: Search) -> None:
        self.typed, self.search, self.root = typed, search, root_of(search.top)
        self.listed_folders: list[Path] = []

    def holds(self, place: Path) -> bool:
        return place.is_relative_to(self.search.top)

    def shown(self, place: Path) -> Path:
        """An absolute path, spelled as the user spelled the folder."""
        if self.holds(place) and self.typed not in Path.cwd().parents:
            return self.typed / place.relative_to(self.search.top)
        return as_shown(place)


class _Survey:
    """Gathers candidates from paths, settings, locks and searches, then reads each file once."""

    def __init__(self, project: Project, may_be_empty: bool) -> None:
        self._project, self._may_be_empty = project, may_be_empty
        self._search = cache(Search)
        self._coverage = Coverage()
        self._pending: list[_Candidate] = []
        self._seen: set[Path] = set()  # with links resolved, so that a file counts once
        self._excluded: set[Path] = set()
        self._gone: dict[Gone, _Scope] = {}

    def of(self, paths: Sequence[Path]) -> Coverage:
        for path in paths:
            if not os.path.isdir(path):
                self._pending.append(_Candidate(path))
                continue
            with self._reporting(path):
                self._add_folder(require_inside(path))
        self._read_pending()
        self._trace_gone_files()
        self._coverage.excluded = len(self._excluded - self._seen)
        self._coverage.unchecked = list(dict.fromkeys(self._coverage.unchecked))
        for file in self._coverage.unchecked:
            self._coverage.findings += unchecked.check(file, self._selection_for(Path(file.path)))
        return self._coverage

    def _selection_for(self, path: Path) -> Selection:
        with suppress(ConstlintError):  # which may be the very thing to report
            return self._project.settings_of(path).selection
        return Selection()

    def _add_folder(self, top: Path) -> None:
        search = self._search(real(top))
        scope, count = _Scope(top, search), len(self._pending)
        folders = dict.fromkeys([*upwards(search.top), *sorted(search.projects)])
        for folder in folders:
            with self._reporting(scope.shown(folder)):
                if not self._is_excluded(folder):
                    self._add_listed(folder, scope)
        for folder in folders:
            for record in (folder / lock_file.NAME, folder / baseline.NAME):
                with self._reporting(scope.shown(record)):
                    if not self._is_excluded(folder):
                        self._add_recorded(record, scope)
        for file, naming in search.files.items():
            is_wanted = naming != Naming.POSSIBLE and not self._is_unlisted(file, scope)
            if file in search.foreign:
                self._coverage.foreign.add(scope.shown(file))
            if is_wanted or file not in search.foreign:
                needs_rules = naming == Naming.CONSTITUTION
                self._pending += [_Candidate(scope.shown(file), scope.root, needs_rules, is_wanted)]
        self._report_unsearched(search, scope)
        has_leads = len(self._pending) > count or search.unsearched or scope in self._gone.values()
        if not (has_leads or self._may_be_empty):
            raise ConstlintError(_nothing_in(top))

    def _add_listed(self, folder: Path, scope: _Scope) -> None:
        """Take what a folder's `constitutions` setting lists."""
        for entry in (self._project.settings_in(folder) or {}).get("constitutions", ()):
            place = Path(os.path.abspath(entry))
            if not (scope.holds(folder) or scope.holds(place)):
                continue
            path, root = scope.shown(place), root_of(folder)
            if not (os.path.isdir(place) and is_inside(real(place), root)):
                self._pending.append(_Candidate(path, root))
                continue
            scope.listed_folders.append(real(place))
            search = self._search(real(place))
            found = [
                _Candidate(scope.shown(file), root, needs_rules=naming == Naming.CONSTITUTION)
                for file, naming in search.files.items()
                if naming != Naming.POSSIBLE
            ]
            self._pending += found
            self._report_unsearched(search, scope)
            if not found:
                self._report(path, Cause.UNREADABLE, _nothing_in(path))

    def _add_recorded(self, record: Path, scope: _Scope) -> None:
        """Take what a lock or a baseline lists, whatever its name."""
        for name in filter(is_within_home, self._project.names_in(record)):
            if not scope.holds(file := record.parent / name):
                continue
            if not is_gone(file):
                self._pending.append(self._recorded(file, scope))
            elif not self._is_excluded(file):
                self._gone[record, name] = scope

    def _recorded(self, file: Path, scope: _Scope) -> _Candidate:
        is_wanted = not self._is_unlisted(file, scope)
        return _Candidate(scope.shown(file), scope.root, is_wanted=is_wanted, is_recorded=True)

    def _is_unlisted(self, file: Path, scope: _Scope) -> bool:
        """Whether its settings list other files. Naming a folder below them overrides the list."""
        if any(map(file.is_relative_to, scope.listed_folders)):
            return False
        with suppress(ConstlintError):  # which is reported when the file is read
            for folder in filter(scope.holds, upwards(real(file.parent))):
                if settings := self._project.settings_in(folder):
                    return "constitutions" in settings
        return False

    def _is_excluded(self, path: Path) -> bool:
        return any(map(self._project.excludes, {Path(os.path.abspath(path)), place_of(path)}))

    def _read_pending(self) -> None:
        by_file = defaultdict(list)
        for candidate in self._pending:
            path = candidate.path
            with self._reporting(path, is_wanted=candidate.is_wanted):
                if self._is_excluded(path) or self._project.excludes(
                    real(require_inside(path, candidate.root))
                ):
                    self._excluded.add(real(path))
                else:
                    by_file[real(path)].append(candidate)
        self._pending = []
        for file, spellings in by_file.items():
            if file not in self._seen:
                self._seen.add(file)
                self._read(spellings)

    def _read(self, spellings: Sequence[_Candidate]) -> None:
        """Read a file under one of its names: as typed, as recorded, or else with no link in it."""
        wanted = [candidate for candidate in spellings if candidate.is_wanted]

        def rank(candidate: _Candidate) -> tuple[bool, ...]:
            is_linked = real(candidate.path) != Path(os.path.abspath(candidate.path))
            return candidate.root is not None, not candidate.is_recorded, is_linked

        chosen = min(wanted or spellings, key=rank)
        path = chosen.path
        with self._reporting(path, is_wanted=bool(wanted)):
            if chosen.root and os.path.exists(path) and not os.path.isfile(path):
                raise ConstlintError(f"{path}: not an ordinary file")
            try:
                target = self._project.read(path)
            except NoRulesError as error:
                if any(candidate.needs_rules for candidate in wanted):
                    self._report(path, Cause.LACKS_RULES, str(error))
                elif wanted:
                    self._report(path, Cause.HAS_NO_RULES, f"{path}: no rules found")
                return
            if wanted:
                self._coverage.targets.append(target)
            else:
                reason = f"{path}: it holds rules, and `constitutions` does not list it"
                self._report(path, Cause.UNLISTED, reason)

    def _trace_gone_files(self) -> None:
        """Follow each recorded file that is gone to its new name, or else report it."""
        if not self._gone:
            return
        held = [texts_of(target.constitution.rules) for target in self._coverage.targets]
        covered: set[str] = set().union(*held)
        lost: defaultdict[_Scope, dict[Gone, set[str]]] = defaultdict(dict)
        for (record, name), scope in self._gone.items():
            with self._reporting(scope.shown(record)):
                texts = self._project.texts_in(record)[name]
                is_found = not texts or any(texts <= own for own in held)
                if not is_found and real(record.parent / name) not in self._seen:
                    # Other files may happen to share its rules out among them.
                    lost[scope][record, name] = texts - covered or texts
        for scope, texts_by_file in lost.items():
            files = [*scope.search.files, *map(Path, scope.search.other_texts)]
            successors = find_successors(texts_by_file, files, scope.root, self._project)
            for (record, name), texts in texts_by_file.items():
                successor = successors.get((record, name))
                if texts <= covered and not (successor and self._holds_all(successor, texts)):
                    continue
                if successor:
                    self._pending.append(self._recorded(successor, scope))
                    continue
                path = scope.shown(record.parent / name)
                reason = (
                    f"{path}: {scope.shown(record)} lists this file, which is gone; add its new "
                    f"name to `constitutions`, or run `constlint {record.suffix[1:]}` to drop it"
                )
                self._coverage.outdated.add(record)
                is_locked = record.name == lock_file.NAME
                self._report(path, Cause.GONE if is_locked else Cause.GONE_FROM_BASELINE, reason)
        self._read_pending()

    def _holds_all(self, file: Path, texts: set[str]) -> bool:
        return texts <= texts_of(self._project.read(file).constitution.rules)

    def _report_unsearched(self, search: Search, scope: _Scope) -> None:
        for folder, cause in search.unsearched.items():
            path = scope.shown(folder)
            with self._reporting(path):
                if not self._is_excluded(folder):
                    self._report(path, Cause.UNSEARCHED, f"{path}: not searched: {cause}")

    @contextmanager
    def _reporting(self, path: Path, *, is_wanted: bool = True) -> Iterator[None]:
        """Keep one file's error from ending the run."""
        try:
            yield
        except (ConstlintError, OSError) as error:
            reason = f"{path}: {error.strerror}" if isinstance(error, OSError) else str(error)
            self._report(path, Cause.UNREADABLE if is_wanted else Cause.DOUBTFUL, reason)

    def _report(self, path: Path, cause: Cause, reason: str) -> None:
        self._coverage.unchecked.append(Unchecked(str(path), cause, reason))
