"""The repository and commit that this constlint was installed from, for `init` to pin."""

import json
import re
import subprocess
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from shutil import which
from urllib.parse import urlsplit
from urllib.request import url2pathname

_GITHUB = re.compile(r"(?:\w+://)?(?:git@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_CREDENTIALS = re.compile(r"(?<=://)(?!git@)[^/]*@")


@dataclass(frozen=True)
class Origin:
    url: str
    revision: str

    @property
    def is_remote(self) -> bool:
        return bool(re.match(r"(?!file:)\w+://|[\w.-]+@[\w.-]+:", self.url))

    @property
    def on_github(self) -> str | None:
        """OWNER/NAME"""
        return match[1] if (match := _GITHUB.fullmatch(self.url)) else None


def installed_from() -> Origin | None:
    """None for a wheel, which does not say where it came from."""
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
