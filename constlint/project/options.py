"""Validate the options of a run, which come as flags or as keyword arguments."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypedDict, TypeVar, get_args

from constlint.constitution.validation import suggestion
from constlint.panel.strategies import STRATEGIES
from constlint.project.files import require_all_inside
from constlint.project.presets import PRESETS
from constlint.project.settings import known_code, parse_judges, parse_threshold
from constlint.records.errors import ConstlintError, OptionError
from constlint.records.finding import Severity
from constlint.records.measurement import Procedure
from constlint.records.settings import Access, Device, JudgeSpec, Precision

StrPath = str | os.PathLike[str]
Value = TypeVar("Value")
_ONLY_IN_A_FILE = ("constitutions", "exclude")


class Options(TypedDict, total=False):
    """What a session, or one call of it, may choose. None leaves the choice to the settings."""

    judge: str | Iterable[str] | None
    preset: str | None
    probes: StrPath | None
    strategies: str | Iterable[str] | None
    threshold: float | None
    seed: int | None
    min_probes: int | None
    max_probes: int | None
    boundary: bool | None
    procedure: Procedure | None
    rules_at: str | None
    select: str | Iterable[str] | None
    ignore: str | Iterable[str] | None
    severity: Mapping[str, Severity] | None
    offline: bool | None
    show_conversations: bool | None


class SessionOptions(Options, total=False):
    """Those, and how judges are reached, which lasts as long as the judges do."""

    base_url: str | Iterable[str] | None
    concurrency: int | None
    timeout: float | None
    extra_body: Mapping[str, Any] | str | None
    engine_args: Mapping[str, Any] | str | None
    device: Device | None
    precision: Precision | None
    max_tokens: int | None
    cache_dir: StrPath | None
    encoder: StrPath | None


def parse_options(given: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Validate the options, and name each as `Settings` or `Access` names it."""
    parsed = {}
    for name, value in given.items():
        if name in _ONLY_IN_A_FILE:
            raise OptionError(name, "set it in constlint.yaml, or name the files to check")
        if name not in known and name in _PARSERS:
            raise OptionError(name, "give it to the Session, not to one call")
        if name not in known:
            raise ConstlintError(f"unknown option {name!r}{suggestion(name, sorted(known))}")
        if value is not None:
            parsed["judges" if name == "judge" else name] = parse(name, value, _PARSERS[name])
    return parsed


def take_access(options: dict[str, Any]) -> Access:
    """Remove the options that say how judges are reached. The environment has their defaults."""
    # Of two addresses for one judge the later counts, so a flag's come last.
    urls = (*os.environ.get("CONSTLINT_BASE_URL", "").split(), *options.get("base_url", ()))
    options["base_url"] = urls
    environment = {
        "cache_dir": os.environ.get("CONSTLINT_CACHE_DIR"),
        "encoder": os.environ.get("CONSTLINT_ENCODER"),
    }
    unset = {name: value or None for name, value in environment.items() if name not in options}
    names = {field.name for field in fields(Access)} & options.keys()
    return Access(**parse_options(unset, unset), **{name: options.pop(name) for name in names})


def parse(name: str, value: Any, parser: Callable[[Any], Value]) -> Value | None:
    """Parse one option, unless it is None, and name it in any error."""
    try:
        return None if value is None else parser(value)
    except ValueError as error:
        raise OptionError(name, str(error)) from None


def whole_number(least: int | None = None, most: int | None = None) -> Callable[[Any], int]:
    def parser(value: Any) -> int:
        number = int(_of_type(value, Integral, "a whole number"))
        if least is not None and number < least:
            raise ValueError(f"{number} is less than {least}")
        if most is not None and number > most:
            raise ValueError(f"{number} is more than {most:,}")
        return number

    return parser


def one_of(choices: Collection[str]) -> Callable[[Any], str]:
    def parser(value: Any) -> str:
        if text(value) not in choices:
            raise ValueError(f"it cannot be {value!r}{suggestion(value, choices)}")
        return str(value)

    return parser


def text(value: Any) -> str:
    return str(_of_type(value, str, "text"))


def texts(value: Any) -> tuple[str, ...]:
    """Parse one text, or several."""
    several = [value] if isinstance(value, str) else _of_type(value, Iterable, "text or a list")
    return tuple(map(text, several))


def path(value: Any) -> Path:
    """Parse a path, and expand `~` as a shell would have."""
    typed = os.fsdecode(_of_type(value, (str, os.PathLike), "a path"))
    if not typed or "\0" in typed:
        raise ValueError(f"{typed!r} is not a path")
    return Path(typed if os.path.lexists(typed) else os.path.expanduser(typed))


def existing_file(value: Any) -> Path:
    """Parse the path of a file or a pipe, which a link may not lead out of its repository."""
    file = path(value)
    if file.is_dir() or not file.exists():
        raise ValueError(f"{file} {'is a folder' if file.is_dir() else 'does not exist'}")
    return require_all_inside(file)


def folder(value: Any) -> Path:
    """Parse the path of a folder, which need not exist yet."""
    if (place := path(value)).is_file():
        raise ValueError(f"{place} is a file")
    return require_all_inside(place)


def judge(value: Any) -> JudgeSpec:
    return _judges(text(value))[0]


def bits(value: Any) -> float:
    return parse_threshold(_of_type(value, Real, "a number"))


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"it must be True or False, not {type(value).__name__}")
    return value


def _of_type(value: Any, kind: Any, in_words: str) -> Any:
    if isinstance(value, bool) or not isinstance(value, kind):
        raise ValueError(f"it must be {in_words}, not {type(value).__name__}")
    return value


def _judges(value: Any) -> tuple[JudgeSpec, ...]:
    if not (judges := parse_judges(texts(value), Path())):
        raise ValueError("name at least one")
    return tuple(replace(judge, is_users_own=True) for judge in judges)


def _names(value: Any) -> tuple[str, ...]:
    """Parse a list of names, or one text with commas between them."""
    return tuple(dict.fromkeys(name.strip() for part in texts(value) for name in part.split(",")))


def _strategies(value: Any) -> tuple[str, ...]:
    names = _names(value)
    if names == ("all",):
        return tuple(STRATEGIES)
    for name in names:
        if name not in STRATEGIES:
            raise ValueError(f"unknown strategy {name!r}{suggestion(name, STRATEGIES)}")
    if len(names) < 2:
        raise ValueError("a panel needs at least two strategies")
    return names


def _selected(value: Any) -> tuple[str, ...]:
    if not (codes := _names(value)):
        raise ValueError("name at least one check")
    return tuple(map(known_code, codes))


def _severities(value: Any) -> tuple[tuple[str, str], ...]:
    pairs, severity = _of_type(value, Mapping, "a mapping").items(), one_of(get_args(Severity))
    return tuple((known_code(text(code)), severity(level)) for code, level in pairs)


def _seconds(value: Any) -> float:
    if not 0 < _of_type(value, Real, "a number") <= 86_400:
        raise ValueError(f"{value} is not above 0 and at most 86,400")
    return float(value)


def _json_object(value: Any) -> dict[str, Any]:
    try:
        spelled = value if isinstance(value, str) else json.dumps(dict(value))
        if isinstance(parsed := json.loads(spelled), dict):
            return parsed
    except (TypeError, ValueError):
        pass
    raise ValueError('write a JSON object, such as {"name": 1}')


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "judge": _judges,
    "preset": one_of(PRESETS),
    "probes": existing_file,
    "strategies": _strategies,
    "threshold": bits,
    "seed": whole_number(),
    "min_probes": whole_number(6, 10_000),
    "max_probes": whole_number(6, 10_000),
    "boundary": switch,
    "procedure": one_of(get_args(Procedure)),
    "rules_at": text,
    "select": _selected,
    "ignore": lambda value: tuple(map(known_code, _names(value))),
    "severity": _severities,
    "offline": switch,
    "show_conversations": switch,
    "base_url": texts,
    "concurrency": whole_number(1, 1024),
    "timeout": _seconds,
    "extra_body": _json_object,
    "engine_args": _json_object,
    "device": one_of(get_args(Device)),
    "precision": one_of(get_args(Precision)),
    "max_tokens": whole_number(1),
    "cache_dir": folder,
    "encoder": folder,
}
