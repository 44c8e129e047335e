"""The pinned encoder: find its files, download them once, and make sure that they are its own."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

from constlint.backends.cache import AnswerCache
from constlint.records.errors import EncoderError

NAME = "sentence-transformers/all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_SHA256 = {
    WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
}
_MEGABYTES = 91
_WAY_OUT = (
    f"put {WEIGHTS} and {TOKENIZER} from {NAME} in a folder, and name it with "
    "CONSTLINT_ENCODER, or with --encoder where the command has that"
)
_REMEMBERED = f"folder of {NAME} at {_REVISION}"


def find_encoder(
    given: Path | None, cache: AnswerCache, say: Callable[[str], None], *, download: bool
) -> Path:
    """Return the `given` folder, or else the one in the hub's cache, with its files verified."""
    if given:
        return _verified(given, cache)
    # The hub's client takes longer to import than the encoder takes to run.
    known = cache.get([_REMEMBERED]).get(_REMEMBERED)
    if known and all(os.path.exists(Path(known, name)) for name in _SHA256):
        return _verified(Path(known), cache)
    folder = _verified(_from_the_hub(say, download=download), cache)
    cache.replace(_REMEMBERED, str(folder))
    return folder


def _verified(folder: Path, cache: AnswerCache) -> Path:
    for name, expected in _SHA256.items():
        if not (folder / name).is_file():
            raise EncoderError(f"{folder}: the encoder's {name} is not here; {_WAY_OUT}")
        if cache.sha256_of(folder / name) != expected:
            raise EncoderError(f"{folder / name}: damaged, or another model's; {_WAY_OUT}")
    return folder


def _from_the_hub(say: Callable[[str], None], *, download: bool) -> Path:
    import huggingface_hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    def fetch(revision: str, *, is_local: bool) -> Path:
        paths = [
            huggingface_hub.hf_hub_download(
                NAME, name, revision=revision, local_files_only=is_local
            )
            for name in _SHA256
        ]
        return Path(paths[0]).parent

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    cause = "it is not downloaded, and this run touches no network"
    for is_local in (True, False) if download else (True,):
        if not is_local:
            place = huggingface_hub.constants.HF_HUB_CACHE
            say(f"Downloading {NAME}: {_MEGABYTES} MB, once, to {place}")
        for revision in (_REVISION, "main"):  # some mirrors serve only main
            try:
                with disable_progress_bars():
                    return fetch(revision, is_local=is_local)
            except Exception as error:  # the hub's transports share no base class
                if not is_local:
                    cause = f"the Hugging Face hub did not serve it ({type(error).__name__})"
    raise EncoderError(f"the small encoder is needed, but {cause}; {_WAY_OUT}")
