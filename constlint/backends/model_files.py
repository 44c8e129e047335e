"""Find a model's files, download them if need be, and digest them, without importing torch."""

import hashlib
import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils.tqdm import disable_progress_bars

from constlint.backends.backend import Setup
from constlint.backends.cache import digest_of
from constlint.backends.cache_key import CacheKey
from constlint.backends.shipped import expected_key
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.measurement import JudgeIdentity

RECORDED_REVISIONS = {"HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79"}
# No pickles and no Python: a model is data, and never code to run.
_WANTED = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
_UNWANTED = ["*/*", "consolidated*"]
# The files that each part of the cache key covers. A README or a log changes no answer.
_PARTS = {
    "weights": ["*.safetensors"],
    "config": ["config.json", "generation_config.json", "adapter_config.json", "*.index.json"],
    "tokenizer": ["tokenizer*", "*token*.json", "vocab*", "merges.txt", "tekken.json", "*.model"],
    "chat_template": ["chat_template*"],
}
_HUB_BLOB = re.compile(r"(?:.*/)?blobs/([0-9a-f]{64})")


@frozen
class ModelFiles:
    """A local model: where it is, and what it holds."""

    folder: Path
    revision: str  # the hub's commit, or a digest of a folder's contents
    key: CacheKey  # with the parts that the files decide
    weights: str = ""  # their digest, as a lock records it
    aliases: tuple[str, ...] = ()  # see JudgeIdentity

    def identity(self, name: str, precision: str, token_limit: int) -> JudgeIdentity:
        return JudgeIdentity(
            name, self.revision, precision, token_limit, self.weights, aliases=self.aliases
        )


def find_model(model: str | Path, setup: Setup) -> ModelFiles:
    """Find a folder, or a hub name in the hub's cache. A rehearsal downloads nothing."""
    if isinstance(model, Path):
        if not (model / "config.json").is_file() or not any(model.glob("*.safetensors")):
            raise ConstlintError(
                f"{model}: no model here; it needs config.json and .safetensors files"
            )
        return describe(model, setup)
    if folder := hub_folder(model, setup.say, download=not setup.is_rehearsal):
        return describe(folder, setup, commit=folder.name)
    setup.say(f"{model} would be downloaded first")
    absent = Path(constants.HF_HUB_CACHE, "absent")
    return ModelFiles(absent, RECORDED_REVISIONS.get(model, "main"), expected_key(model))


def describe(folder: Path, setup: Setup, commit: str = "") -> ModelFiles:
    """Digest a model's files by their contents, so that every copy is the same judge."""
    try:
        files = [file for file in sorted(folder.iterdir()) if file.is_file()]
        loaded = [file for file in files if not _matches(file, _UNWANTED)]
        hashes = {
            part: {file.name: _sha256(file, setup) for file in loaded if _matches(file, patterns)}
            for part, patterns in _PARTS.items()
        }
        # Locks of earlier releases knew a folder by its files' times, and a download by where its
        # links end, which for Xet is not the SHA-256.
        times = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        link_ends = sorted((folder / name).resolve().name for name in hashes["weights"])
    except OSError as error:
        raise ConstlintError(f"{error.filename}: cannot be read: {error.strerror}") from error
    key = CacheKey(
        weights=digest_of(hashes["weights"]),
        config=digest_of(hashes["config"]),
        tokenizer=digest_of(hashes["tokenizer"]),
        chat_template=digest_of(hashes["chat_template"]),
    )
    weights = _lock_digest(sorted(hashes["weights"].values()))
    alias = _lock_digest(link_ends if commit else times)
    return ModelFiles(folder, commit or _lock_digest(hashes), key, weights, (alias,))


def hub_folder(name: str, say: Callable[[str], None], *, download: bool = True) -> Path | None:
    """Return the model's snapshot in the hub's cache, or None if it is absent and must stay so."""
    # Some mirrors serve only the main branch. The revision that is used is the one reported.
    revisions = [RECORDED_REVISIONS[name], "main"] if name in RECORDED_REVISIONS else ["main"]
    try:
        return _on_disk(name, revisions) or (_download(name, revisions, say) if download else None)
    except HFValidationError as error:
        raise ConstlintError(f"judge {name}: neither a folder nor a hub name") from error


def _matches(file: Path, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(file.name, pattern) for pattern in patterns)


def _sha256(file: Path, setup: Setup) -> str:
    # The hub's cache names a file's first link after its SHA-256. Elsewhere a link could lie.
    is_in_hub = file.parent.resolve().is_relative_to(Path(constants.HF_HUB_CACHE).resolve())
    if (
        is_in_hub
        and file.is_symlink()
        and (blob := _HUB_BLOB.fullmatch(file.readlink().as_posix()))
    ):
        return blob[1]
    return setup.cache.sha256_of(file)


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


def _lock_digest(facts: object) -> str:
    """Locks hold these digests, so the recipe must not change."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:40]
