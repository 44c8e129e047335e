"""Search a folder for the files whose names suggest a constitution."""

import os
import re
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from constlint.lock import baseline, lock_file
from constlint.project.files import is_inside, real, repository_of, root_of
from constlint.project.settings import SETTINGS_NAMES
from constlint.records.frozen import frozen

_SUFFIX = r"\.(?:ya?ml|json|md|markdown|mdc|txt|j2|jinja2?|prompty)"
_TEXT_FILE = re.compile(rf"(?is).*{_SUFFIX}|\.?[^.]+")
_CONSTITUTION = re.compile(rf"(?is).*constitution(?:{_SUFFIX}|.*\.ya?ml)")
_MENTIONS_ONE = re.compile(rf"(?is).*constitution.*{_SUFFIX}")
_AGENT_FILES = (
    r"(?:AGENTS?|AGENTS\.override|CLAUDE|CLAUDE\.local|GEMINI|QWEN|WARP|SKILL)\.md",
    r"\.(?:cursorrules|windsurfrules|clinerules|roorules|goosehints)",
    r"\.clinerules/.*\.(?:md|txt)",
    r"\.(?:amazonq|augment|claude|continue|cursor|roo|trae|windsurf)/rules(?:-[^/]+)?/.*\.mdc?",
    r"\.(?:claude/agents|kiro/steering)/.*\.md",
    r"\.github/(?:copilot-instructions|instructions/.*\.instructions|agents/.*\.agent)\.md",
    r"\.junie/guidelines\.md",
    r"\.specify/memory/constitution\.md",
)
_AGENT_FILE = re.compile(rf"(?s)/(?:{'|'.join(_AGENT_FILES)})\Z")
_POSSIBLE = re.compile(rf"(?is)(?:.*constitution.*|.*/principles){_SUFFIX}|.*/constitution")
# Schemas, and spec-kit's own commands and templates.
_TOOLING = re.compile(r"(?i)(?:\.schema\.json|/speckit\.[^/]*|/templates/[^/]*-template\.md)\Z")
_NEVER_SEARCHED = re.compile(
    r"/(?:\.git|\.hg|\.cache|node_modules|\.github/(?:workflows|ISSUE_TEMPLATE))\Z"
)
_VENDORED = {"vendor", "vendored", "_vendor", "third_party", "third-party", "site-packages"}
_PROJECT_FILES = {*SETTINGS_NAMES, lock_file.NAME, baseline.NAME}


class Naming(Enum):
    """What a file's name says of it."""

    CONSTITUTION = auto()  # it must hold rules
    USUAL = auto()  # it is checked if it holds rules
    POSSIBLE = auto()  # it may be something else, so the user is asked


@frozen
class _Folder:
    path: str  # absolute, and through any link that led to it
    is_hidden: bool = False
    is_foreign: bool = False  # vendored, ignored by git, or another repository


@dataclass
class Search:
    """What lies under `top`, which is absolute and has its links resolved."""

    top: Path
    files: dict[Path, Naming] = field(default_factory=dict)
    foreign: set[Path] = field(default_factory=set)  # those of the files that are others' work
    other_texts: list[str] = field(default_factory=list)  # any of which may be a renamed one
    projects: set[Path] = field(default_factory=set)  # folders with settings, a lock or a baseline
    unsearched: dict[Path, str] = field(default_factory=dict)  # folders, each with the reason

    def __post_init__(self) -> None:
        self._followed: set[Path] = set()
        pending = deque([_Folder(str(self.top))])
        while pending:
            pending += self._visit(pending.popleft())
        self.files = dict(sorted(self.files.items()))

    def _visit(self, folder: _Folder) -> list[_Folder]:
        """Note a folder's files, and return the folders in it that are to be searched."""
        try:
            with os.scandir(folder.path) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            if not folder.is_foreign:
                self.unsearched[Path(folder.path)] = str(error.strerror).lower()
            return []
        if folder.path != str(self.top):
            if "pyvenv.cfg" in entries or (".git" in entries and folder.is_hidden):
                return []
            if ".git" in entries:
                folder = _Folder(folder.path, is_foreign=True)
        subfolders = []
        for name, entry in sorted(entries.items()):
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                self._note(entry, folder)
                continue
            is_hidden = folder.is_hidden or name.startswith(".")
            is_foreign = folder.is_foreign or name in _VENDORED or entry.path in self._ignored
            if _NEVER_SEARCHED.search(_with_slashes(entry.path)) or (is_hidden and is_foreign):
                continue
            if not entry.is_symlink() or (not is_foreign and self._follows(Path(entry))):
                subfolders.append(_Folder(entry.path, is_hidden, is_foreign))
        return subfolders

    def _follows(self, link: Path) -> bool:
        target = real(link)
        if not is_inside(target, root_of(self.top)):
            self.unsearched[link] = "a link leads out of the repository"
            return False
        if target in self._followed or real(link.parent).is_relative_to(target):
            return False
        self._followed.add(target)
        return True

    def _note(self, entry: os.DirEntry[str], folder: _Folder) -> None:
        is_ours = entry.name in _PROJECT_FILES
        if not (is_ours or _TEXT_FILE.fullmatch(entry.name)):
            return
        is_foreign = folder.is_foreign or entry.path in self._ignored
        if is_ours:
            if not folder.is_foreign:
                self.projects.add(real(Path(folder.path)))
        elif naming := naming_of(entry.path, self.top, folder.is_hidden, is_foreign):
            self.files[Path(entry)] = naming
            if is_foreign:
                self.foreign.add(Path(entry))
        elif not is_foreign:
            self.other_texts.append(entry.path)

    @cached_property
    def _ignored(self) -> set[str]:
        """What git ignores. Git is asked, since a pattern does not hide a file that it tracks."""
        if not repository_of(self.top):
            return set()
        import subprocess

        command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored"]
        command += ["--exclude-standard", "--directory"]
        # A hook's variables describe the repository that is being committed to.
        local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in local}
        try:
            listed = subprocess.run(command, cwd=self.top, env=environment, capture_output=True)
        except OSError:  # with no git, more is checked and never less
            return set()
        return {str(self.top / name) for name in os.fsdecode(listed.stdout).split("\0")}


def naming_of(file: str, top: Path, is_hidden: bool, is_foreign: bool) -> Naming | None:
    """What a file's absolute path says of it, to a search from `top`."""
    path, name = _with_slashes(file), os.path.basename(file)
    if _TOOLING.search(path):
        return None
    if _AGENT_FILE.search(path):
        return None if is_foreign else Naming.USUAL
    # A constitution that a build writes is ignored by git, and is still meant to be checked.
    if not is_hidden and _MENTIONS_ONE.fullmatch(name):
        return Naming.CONSTITUTION if _CONSTITUTION.fullmatch(name) else Naming.USUAL
    with_folder = "/".join(path[len(str(top)) :].split("/")[-2:])
    if is_foreign or name == "README.md":
        return None
    return Naming.POSSIBLE if _POSSIBLE.fullmatch(f"/{with_folder}") else None


def is_found(file: Path, top: Path) -> bool:
    """Whether a search from `top` would take the file as a constitution, if it were there."""
    folders = [folder for folder in file.parents if folder != top and folder.is_relative_to(top)]
    if any(_NEVER_SEARCHED.search(folder.as_posix()) for folder in folders):
        return False
    is_hidden = any(folder.name.startswith(".") for folder in folders)
    is_foreign = any(folder.name in _VENDORED for folder in folders)
    return naming_of(str(file), top, is_hidden, is_foreign) in (Naming.CONSTITUTION, Naming.USUAL)


def _with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")
