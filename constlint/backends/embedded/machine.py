"""What this machine lets a model use: its device, its arithmetic, its cores and its memory."""

import ctypes
import os
import platform
from pathlib import Path
from shutil import which

from constlint.records.errors import ConstlintError

_PROCESSOR = Path("/proc/cpuinfo")
_GROUP = Path("/sys/fs/cgroup")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGEST_REUSED = 1 << 25  # bytes: a verdict's states fit, and larger ones would leave holes
_MOST_KEPT_FREE = 1 << 29
_WORKING_BYTES = 1_200_000_000  # libraries, keys and states


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision(device: str | None = None) -> str:
    """Choose the device's precision. Torch is imported only if there is a GPU driver."""
    if device in (None, "cuda") and (which("nvidia-smi") or which("rocm-smi")):
        import torch

        if torch.cuda.is_available():
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
            return "bfloat16" if is_native else "float32"
    is_x86 = device in (None, "cpu") and _PROCESSOR.exists()
    flags = set(_PROCESSOR.read_text().split()) if is_x86 else set()
    if flags & {"avx512_vnni", "avx_vnni"}:
        return "int8"
    return "int7" if "avx2" in flags else "float32"


def has_bfloat16(precision: str) -> bool:
    """Whether a machine whose best precision this is multiplies in bfloat16 natively."""
    import torch

    return precision == "bfloat16" or (
        precision == "int8" and torch.cpu._is_avx512_bf16_supported()
    )


def prepare_torch() -> None:
    """Set what torch reads when it is imported."""
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # large pages save a million faults
    # A thread that spins keeps the core from the one that it waits for.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    os.environ.setdefault("KMP_BLOCKTIME", "0")


def keep_to_our_cores() -> None:
    """Torch counts the machine's cores, whatever a container's quota."""
    import torch
    from joblib import cpu_count

    torch.set_num_threads(min(torch.get_num_threads(), cpu_count()))


def reuse_freed_memory() -> None:
    """glibc gives each layer's states back to the kernel, and clearing them anew costs a sixth."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT_FREE)


def release_freed_memory() -> None:
    """The next job's states may not fit the holes that the last one's left."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def require_memory(name: str, weights: int) -> None:
    """Refuse to load what would be killed halfway, or would swap for hours."""
    import psutil

    free, needed = psutil.virtual_memory().available, weights + _WORKING_BYTES
    limit = _GROUP / "memory.max"
    if limit.exists() and (cap := limit.read_text().strip()).isdigit():
        # Not `memory.current`, which counts files that the kernel would drop.
        used = dict(map(str.split, (_GROUP / "memory.stat").read_text().splitlines()))["anon"]
        free = min(free, int(cap) - int(used))
    if free < needed:
        raise ConstlintError(
            f"judge {name} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is "
            "free; close other programs, or choose a smaller or a hosted --judge"
        )
