"""Find a model's files, downloading them if need be, without importing torch."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils.tqdm import disable_progress_bars

from constlint.records.errors import ConstlintError

RECORDED_REVISIONS = {"HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79"}
# No pickles and no Python: a model is data, and never code to run.
_WANTED = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
_UNWANTED = ["*/*", "consolidated*"]


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    revision: str
    weights: str = ""


def find_model(model: str | Path, say: Callable[[str], None], *, download: bool) -> ModelFiles:
    """A string is a hub name, and a path is a folder."""
    return in_folder(model) if isinstance(model, Path) else from_hub(model, say, download=download)


def in_folder(folder: Path) -> ModelFiles:
    if not (folder / "config.json").is_file() or not any(folder.glob("*.safetensors")):
        raise ConstlintError(
            f"{folder}: no model here; it needs config.json and .safetensors files"
        )
    stats = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
    return ModelFiles(folder, _digest([(name, s.st_size, s.st_mtime_ns) for name, s in stats]))


def from_hub(name: str, say: Callable[[str], None], *, download: bool = True) -> ModelFiles:
    # Some mirrors serve only the main branch. The revision that is used is the one reported.
    revisions = [RECORDED_REVISIONS[name], "main"] if name in RECORDED_REVISIONS else ["main"]
    try:
        folder = _on_disk(name, revisions)
        if not folder and not download:
            say(f"{name} would be downloaded first")
            return ModelFiles(Path(constants.HF_HUB_CACHE, "absent"), revisions[0])
        folder = folder or _download(name, revisions, say)
    except HFValidationError as error:
        raise ConstlintError(f"judge {name}: neither a folder nor a hub name") from error
    # The hub's cache links each file to a blob that is named after the hash of its content.
    blobs = sorted(
        file.resolve().name for file in folder.glob("*.safetensors") if file.is_symlink()
    )
    return ModelFiles(folder, revision=folder.name, weights=_digest(blobs) if blobs else "")


def _on_disk(name: str, revisions: list[str]) -> Path | None:
    for revision in revisions:
        with suppress(OSError):
            folder = _snapshot(name, revision, local_files_only=True)
            if any(folder.glob("*.safetensors")):
                return folder
    return None


def _download(name: str, revisions: list[str], say: Callable[[str], None]) -> Path:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    for revision in revisions:
        try:
            size = _download_size(name, revision)
        except OSError as error:
            failure = error
            continue
        say(f"Downloading {name}: {size / 1e9:.2f} GB, once, to {constants.HF_HUB_CACHE}")
        try:
            return _snapshot(name, revision, local_files_only=False)
        except Exception as error:  # the hub's transports share no base class
            raise ConstlintError(f"judge {name}: the download failed: {error}") from error
    raise ConstlintError(
        f"judge {name}: no such folder, and the Hugging Face hub did not serve it "
        f"({_refusal(failure)}); check the name, your access and the connection"
    ) from failure


def _refusal(error: BaseException) -> str:
    for candidate in (error, error.__cause__):
        if isinstance(candidate, HfHubHTTPError):
            return f"HTTP {candidate.response.status_code}"
    return "offline"


def _download_size(name: str, revision: str) -> int:
    with disable_progress_bars():
        files = huggingface_hub.snapshot_download(
            name, revision=revision, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, dry_run=True
        )
    if not any(file.filename.endswith(".safetensors") for file in files):
        raise ConstlintError(f"judge {name}: the model has no .safetensors weights")
    return sum(file.file_size or 0 for file in files if file.will_download)


def _snapshot(name: str, revision: str, *, local_files_only: bool) -> Path:
    return Path(
        huggingface_hub.snapshot_download(
            name,
            revision=revision,
            allow_patterns=_WANTED,
            ignore_patterns=_UNWANTED,
            local_files_only=local_files_only,
        )
    )


def _digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:40]
