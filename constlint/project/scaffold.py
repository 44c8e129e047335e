"""The text of the files that `init` writes, and the copy of constlint that they pin."""

import json
import re
import subprocess
import textwrap
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from shutil import which
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import yaml

from constlint.records.frozen import frozen

UNKNOWN_ACTION = "OWNER/constlint@REV"
_SETTINGS = """\
# constlint's settings. `constlint explain CODE` describes a check.
# exclude: [tests/fixtures/]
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
_GITHUB = re.compile(r"(?:\w+://)?(?:git@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_CREDENTIALS = re.compile(r"(?<=://)(?!git@)[^/]*@")
_HAS_THE_HOOK = re.compile(rb"^[^#\n]*\bid: *[\"']?constlint(?![\w-])", re.MULTILINE)


@frozen
class Origin:
    """A repository of constlint's, and a tag or a commit in it."""

    url: str
    revision: str

    @property
    def is_remote(self) -> bool:
        return bool(re.match(r"(?!file:)\w+://|[\w.-]+@[\w.-]+:", self.url))

    @property
    def on_github(self) -> str | None:
        """The repository as OWNER/NAME, if GitHub hosts it."""
        return match[1] if (match := _GITHUB.fullmatch(self.url)) else None


def installed_from() -> Origin | None:
    """Find where this constlint was installed from. A wheel does not say."""
    record = json.loads(distribution("constlint").read_text("direct_url.json") or "{}")
    url, revision = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if "dir_info" in record:
        clone = Path(url2pathname(urlsplit(url).path))
        if (clone / ".git").exists() and which("git"):
            url = _git(clone, "remote", "get-url", "origin") or url
            revision = _git(clone, "rev-parse", "HEAD")
    # The address goes into files that are committed.
    return Origin(_CREDENTIALS.sub("", url), revision) if revision else None


def _git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True, text=True)
    return "" if done.returncode else done.stdout.strip()


def settings(names: Sequence[str]) -> str:
    return _SETTINGS + (f"constitutions:\n{items(names)}" if names else "")


def items(names: Sequence[str]) -> str:
    return _dumped(list(names))


def hook(origin: Origin | None) -> str:
    """Write an item of `repos`. With no repository to name, it runs the constlint on the PATH."""
    # Any commit may rename or delete a constitution, so no pattern of names would do.
    own = {"id": "constlint", "args": ["--quick"], "always_run": True, "pass_filenames": False}
    if origin:
        return _dumped([{"repo": origin.url, "rev": origin.revision, "hooks": [own]}])
    command = {"name": "constlint", "entry": "constlint check", "language": "system"}
    return _dumped([{"repo": "local", "hooks": [own | command]}])


def has_hook(config: bytes) -> bool:
    return bool(_HAS_THE_HOOK.search(config))


def with_items(content: bytes, key: str, items: str) -> bytes | None:
    """Append items to a YAML file's list under `key`, which is added if it is missing.

    None if appending would do anything else to what the file says.
    """
    first_item = rf"^{key}:.*\n(?:[ \t]*(?:#.*|\r)?\n)*( *)-".encode()
    first = re.search(first_item, content, re.MULTILINE)
    text = textwrap.indent(items, first[1].decode()) if first else f"{key}:\n{items}"
    addition = (b"\n" if content and not content.endswith(b"\n") else b"") + text.encode()
    if b"\r\n" in content:
        addition = addition.replace(b"\n", b"\r\n")
    try:
        before, after = yaml.safe_load(content) or {}, yaml.safe_load(content + addition)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    if not isinstance(before, dict) or (key in before and not first):
        return None
    old = before.get(key, [])
    is_as_meant = isinstance(old, list) and after == before | {key: old + yaml.safe_load(items)}
    return content + addition if is_as_meant else None


def workflow(origin: Origin | None) -> str:
    steps: list[dict[str, Any]] = [{"uses": UNKNOWN_ACTION}]
    if origin and origin.on_github:
        steps = [{"uses": f"{origin.on_github}@{origin.revision}"}]
    elif origin and origin.is_remote:
        # `uses` reaches only GitHub, or a folder.
        fetch = 'git clone -q -- "$URL" .constlint && git -C .constlint checkout -q "$REV"'
        steps = [{"env": {"URL": origin.url, "REV": origin.revision}, "run": fetch}]
        steps += [{"uses": "./.constlint"}]
    quick = "  with:\n    quick: true  # runs `constlint check --quick`\n"
    return _WORKFLOW + textwrap.indent(_dumped(steps) + quick, " " * 6)


def _dumped(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=1000)
