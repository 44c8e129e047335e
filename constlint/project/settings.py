"""Find the settings nearest to a file, and let flags override them.

A pull request can edit a settings file, so it may name no path outside its repository.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from constlint.backends.table import BACKENDS, JUDGE_FORMS
from constlint.checks import MANUALS
from constlint.constitution.source import Source
from constlint.constitution.validation import (
    describe,
    first_violation,
    suggestion,
    unknown_key,
    validate_yaml,
)
from constlint.constitution.yaml_nodes import parse_yaml
from constlint.panel.strategies import DEFAULT_PANEL
from constlint.project.files import (
    as_shown,
    has_file,
    is_inside,
    read_file,
    real,
    repository_of,
    require_all_inside,
    require_inside,
    upwards,
)
from constlint.project.presets import PRESETS
from constlint.records.errors import ConstlintError
from constlint.records.settings import JudgeSpec, Selection, Settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
DEFAULTS = Settings(judges=(JudgeSpec("hf", DEFAULT_MODEL),), strategies=DEFAULT_PANEL)
_OF_THE_SELECTION = [field.name for field in fields(Selection)]

Locate = Callable[[str], int]  # a key's offset in its file
Reader = Callable[[Path], dict[str, Any] | None]  # `settings_in`, or a cache of it


def settings_in(folder: Path) -> dict[str, Any] | None:
    """What an absolute folder's own file sets, with the folder as "folder". None if it has none."""
    for name, read in _READERS.items():
        if has_file(folder / name):
            source = read_file(as_shown(folder / name))
            if found := read(source):
                values = _resolved(*found, source, repository_of(folder) or folder)
                return values | {"folder": folder}
    return None


def nearest_settings(folder: Path, read: Reader = settings_in) -> dict[str, Any]:
    return next(filter(None, map(read, upwards(real(require_inside(folder))))), {})


def settings_for(folder: Path, flags: Mapping[str, Any], read: Reader = settings_in) -> Settings:
    """Flags are named as the fields of Settings are, and None where they were not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    settings = DEFAULTS
    from_file = dict(nearest_settings(folder, read))
    from_file.pop("exclude", None)  # which says what is covered, and nothing of how it is checked
    for chosen in (from_file, given):
        preset = PRESETS.get(chosen.pop("preset", ""), {})
        picked = {name: chosen.pop(name) for name in _OF_THE_SELECTION if name in chosen}
        selection = replace(settings.selection, **picked)
        settings = replace(settings, selection=selection, **preset | chosen)
        # A limit that is left alone gives way to the one that is set.
        limits = (settings.min_probes, settings.max_probes)
        if "min_probes" not in chosen:
            settings = replace(settings, min_probes=min(limits))
        elif "max_probes" not in chosen:
            settings = replace(settings, max_probes=max(limits))
        elif settings.min_probes > settings.max_probes:
            place = "flags" if chosen is given else f"settings for {folder}"
            raise ConstlintError(f"{place}: min-probes is more than max-probes {limits}")
    return settings


def parse_judges(typed: Sequence[str], base: Path) -> tuple[JudgeSpec, ...]:
    judges = tuple(_judge(each, base) for each in typed)
    if len({judge.name for judge in judges}) < len(judges):
        raise ValueError("two judges have the same name; a panel needs different models")
    return judges


def _judge(typed: str, base: Path) -> JudgeSpec:
    """The model is its folder if there is one under `base`, and else a name."""
    backend, _, model = typed.partition(":")
    if backend not in BACKENDS or not model:
        raise ValueError(f"{typed!r} is not a judge; write {JUDGE_FORMS}")
    folder = base / os.path.expanduser(model)
    # No folder in a repository can pose as the default judge.
    is_folder = BACKENDS[backend].reads_files and model != DEFAULT_MODEL and folder.is_dir()
    return JudgeSpec(backend, require_all_inside(folder) if is_folder else model)


def _from_yaml(source: Source) -> tuple[dict[str, Any], Locate]:
    document = parse_yaml(source)
    if document is None:
        return {}, lambda _: 0
    validate_yaml("settings", document, source)
    return document.plain(), lambda key: document.value[key].start


def _from_pyproject(source: Source) -> tuple[dict[str, Any], Locate] | None:
    if "constlint" not in source.text:
        return None
    import tomllib

    try:
        tools = tomllib.loads(source.text).get("tool")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConstlintError(f"{source.path}: invalid TOML: {error}") from error
    if not isinstance(tools, dict) or "constlint" not in tools:
        return None

    def locate(key: str) -> int:
        # tomllib keeps no positions.
        table = max(source.text.find("tool.constlint"), 0)
        line = re.compile(rf"\b{re.escape(key)}(?=[\"']?\s*=)").search(source.text, table)
        return line.start() if line else table

    if violation := first_violation("settings", tools["constlint"]):
        key = unknown_key(violation) or str(next(iter(violation.absolute_path), "constlint"))
        raise source.error(locate(key), describe(violation))
    return tools["constlint"], locate


_READERS = {
    "constlint.yaml": _from_yaml,
    "constlint.yml": _from_yaml,
    "pyproject.toml": _from_pyproject,
}
SETTINGS_NAMES = tuple(_READERS)


def _resolved(typed: dict[str, Any], locate: Locate, source: Source, root: Path) -> dict[str, Any]:
    base = Path(source.path).parent
    values = {}
    for key, value in typed.items():
        try:
            name = "judges" if key == "judge" else key.replace("-", "_")
            values[name] = _converted(key, value, base)
            _require_paths_inside(name, values[name], root)
        except (ValueError, ConstlintError) as error:
            raise source.error(locate(key), f"{key!r}: {error}") from error
    return values


def _converted(key: str, value: Any, base: Path) -> Any:
    match key:
        case "judge":
            return parse_judges([value] if isinstance(value, str) else value, base)
        case "probes":
            return base / value
        case "constitutions":
            return tuple(base / each for each in value)
        case "exclude":
            return _patterns(value)
        case "strategies":
            return tuple(value)
        case "threshold":
            return parse_threshold(value)
        case "boundary" | "preset" | "procedure" | "rules-at":
            return value
        case "select" | "ignore":
            return tuple(map(known_code, value))
        case "severity":
            return tuple((known_code(code), severity) for code, severity in value.items())
    return int(value)


def _patterns(globs: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    # Git would match nothing with a leading "./", which ruff takes as the settings' own folder.
    try:
        return GitIgnoreSpec.from_lines(re.sub(r"^(!?)\./", r"\1/", glob) for glob in globs)
    except re.error as error:
        raise ValueError(f"invalid pattern: {error.msg}") from error


def known_code(code: str) -> str:
    if code not in MANUALS:
        raise ValueError(f"unknown check {code!r}{suggestion(code, MANUALS)}")
    return code


def parse_threshold(value: str | float) -> float:
    if not 0 <= float(value) <= 1:  # unlike a schema's or click's range, this refuses NaN
        raise ValueError(f"{value} is not between 0 and 1")
    return float(value)


def _require_paths_inside(name: str, value: Any, root: Path) -> None:
    """They need not exist: a checkout with no probes can still use the lock."""
    places = []
    if name == "judges":
        folders = [judge.model for judge in value if isinstance(judge.model, Path)]
        places = [real(path) for folder in folders for path in (folder, *folder.iterdir())]
    elif name == "probes":
        places = [real(value)]
    elif name == "constitutions":  # a link among them fails alone, when it is read
        places = [Path(os.path.abspath(path)) for path in value]
    if not all(is_inside(place, root) for place in places):
        raise ValueError("it leads outside the repository; only a flag can name such a path")
