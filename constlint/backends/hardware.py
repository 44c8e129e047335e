"""Where the embedded judge runs, and in what arithmetic."""

from shutil import which


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def best_precision() -> str:
    """Cached answers are filed by it, so with no NVIDIA driver it is known without torch."""
    if not which("nvidia-smi"):
        return "float32"
    import torch

    is_native = torch.cuda.is_available() and torch.cuda.is_bf16_supported(
        including_emulation=False
    )
    return "bfloat16" if is_native else "float32"
