"""The text of the files that `init` writes."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import yaml

from constlint.cli.origin import Origin

UNKNOWN_ACTION = "OWNER/constlint@REV"
_SETTINGS = """\
# constlint's settings. `constlint explain CODE` describes a check.
# ignore: [several-duties]
# severity: {undefined-term: warning}
"""
_WORKFLOW = """\
name: constlint
on:
  pull_request:
  push:
permissions:
  contents: read
jobs:
  constlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
"""
_HAS_THE_HOOK = re.compile(rb"^[^#\n]*\bid: *[\"']?constlint(?![\w-])", re.MULTILINE)
_FIRST_REPO = re.compile(rb"^repos:.*\n(?:[ \t]*(?:#.*|\r)?\n)*( *)-", re.MULTILINE)


def settings(names: Sequence[str]) -> str:
    return _SETTINGS + (listing(names) if names else "")


def listing(names: Sequence[str]) -> str:
    return _dumped({"constitutions": list(names)})


def hook(origin: Origin | None, names: Sequence[str]) -> str:
    """An item of `repos`. With no repository to name, it runs the constlint on the PATH."""
    # Given no file names, the hook checks what the workflow does, and after a new lock too.
    triggers = "|".join(["(?i)constitution|constlint|pyproject", *map(re.escape, names)])
    own = {"id": "constlint", "files": triggers, "pass_filenames": False}
    if origin:
        return _dumped([{"repo": origin.url, "rev": origin.revision, "hooks": [own]}])
    command = {"name": "constlint", "entry": "constlint check --offline", "language": "system"}
    return _dumped([{"repo": "local", "hooks": [own | command]}])


def hook_addition(config: bytes, entry: str) -> bytes | None:
    """What to append to a pre-commit config. None if that would do anything but add the entry."""
    if _HAS_THE_HOOK.search(config):
        return b""
    first = _FIRST_REPO.search(config)
    if not first:
        return None
    addition = b"\n" * (not config.endswith(b"\n"))
    addition += textwrap.indent(entry, first[1].decode()).encode()
    if b"\r\n" in config:
        addition = addition.replace(b"\n", b"\r\n")
    try:
        before, after = yaml.safe_load(config), yaml.safe_load(config + addition)
    except yaml.YAMLError:
        return None
    expected = before | {"repos": before["repos"] + yaml.safe_load(entry)}
    return addition if after == expected else None


def workflow(origin: Origin | None) -> str:
    steps: list[dict[str, Any]] = [{"uses": UNKNOWN_ACTION}]
    if origin and origin.on_github:
        steps = [{"uses": f"{origin.on_github}@{origin.revision}"}]
    elif origin and origin.is_remote:
        # `uses` reaches only GitHub, or a folder.
        fetch = 'git clone -q -- "$URL" .constlint && git -C .constlint checkout -q "$REV"'
        steps = [{"env": {"URL": origin.url, "REV": origin.revision}, "run": fetch}]
        steps += [{"uses": "./.constlint"}]
    return _WORKFLOW + textwrap.indent(_dumped(steps), " " * 6)


def _dumped(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=1000)
