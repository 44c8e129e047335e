"""Where the embedded judge runs, and in what arithmetic."""

from pathlib import Path
from shutil import which

_PROCESSOR = Path("/proc/cpuinfo")


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision() -> str:
    """Cached answers are filed by it, so with no NVIDIA driver it is known without torch."""
    if which("nvidia-smi"):
        import torch

        if torch.cuda.is_available():
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
            return "bfloat16" if is_native else "float32"
    flags = _PROCESSOR.read_text().split() if _PROCESSOR.exists() else []
    return "mixed" if "avx512_bf16" in flags else "float32"
