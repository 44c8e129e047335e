"""Keep a model's packed weights on disk, so that only its first run converts them."""

import ctypes
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from shutil import disk_usage

import torch
from filelock import FileLock
from torch import Tensor

from constlint.atomic import replacing
from constlint.backends.cache import digest_of
from constlint.backends.embedded.int8 import PackedMatrix, Product
from constlint.backends.embedded.kernels import packed

_RECIPE = 2  # raised by any change to how weights are rounded
_SPARE_BYTES = 500_000_000  # the answers, and other programs, need the disk too
_ODD_SHAPE = 3 * 64, 5 * 64


class PackedFile:
    """One model's file, for one precision and for the layout that this machine's kernel reads."""

    def __init__(
        self, folder: Path, model: str, precision: str, say: Callable[[str], None]
    ) -> None:
        pattern = torch.arange(_ODD_SHAPE[0] * _ODD_SHAPE[1]).remainder(113).char()
        sample = packed(pattern.view(_ODD_SHAPE), precision)
        layout = torch.__version__, zlib.crc32(_bytes_of(sample).numpy().data)
        self._stem = f"{digest_of(model)}-{precision}"
        self.path = folder / "weights" / f"{self._stem}-{digest_of([_RECIPE, layout])[:8]}"
        self._precision, self._say = precision, say

    def fill(self, products: Mapping[str, Product], convert: Callable[[], object]) -> None:
        """Give each product its matrix: from the file, or else by `convert`, to be saved."""
        if self._read(products):
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_name("lock")):
                if self._read(products):  # another run has just written it
                    return
                self._say(f"Converting its weights, once, into {self.path.parent}")
                convert()
                self._write(products)
        except OSError as error:
            self._say(f"The converted weights were not saved, so runs will start slowly: {error}")
            convert()

    def _read(self, products: Mapping[str, Product]) -> bool:
        """Not by mapping it: the kernel needs the weights in memory that torch owns."""
        if not self.path.is_file():
            return False
        blanks: dict[tuple[int, int], Tensor] = {}
        matrices = []
        for shape in (product.shape for product in products.values()):
            # Packing is slow, and a copy has the same layout.
            if shape in blanks:
                blanks[shape] = blanks[shape].clone()
            else:
                blanks[shape] = packed(torch.zeros(shape, dtype=torch.int8), self._precision)
            matrices.append(PackedMatrix(blanks[shape], *map(torch.empty, shape)))
        parts = _parts(matrices)
        with self.path.open("rb", buffering=0) as file:
            if any(file.readinto(part) != part.nbytes for part in parts) or file.read(1):
                return False
        for product, matrix in zip(products.values(), matrices, strict=True):
            product.matrix = matrix
        return True

    def _write(self, products: Mapping[str, Product]) -> None:
        # Under the lock, a draft is a killed run's. Another layout is an earlier torch's.
        for pattern in (".*", f"{self._stem}-*"):
            for stale in self.path.parent.glob(pattern):
                stale.unlink()
        parts = _parts(product.matrix for product in products.values() if product.matrix)
        size = sum(part.nbytes for part in parts)
        if disk_usage(self.path.parent).free < size + _SPARE_BYTES:
            raise OSError(f"they need {size / 1e9:.1f} GB, and the disk is nearly full")
        with replacing(self.path) as draft, draft.open("wb") as file:
            file.writelines(parts)


def _parts(matrices: Iterable[PackedMatrix]) -> list[memoryview]:
    """The file is these, end to end."""
    return [
        part.numpy().data
        for matrix in matrices
        for part in (_bytes_of(matrix.levels), matrix.steps, matrix.evening)
        if part is not None
    ]


def _bytes_of(levels: Tensor) -> Tensor:
    """A view of packed weights, which torch can otherwise only unpack."""
    kind = ctypes.c_uint8 * torch.ops.mkldnn._nbytes(levels)
    return torch.frombuffer(kind.from_address(torch.ops.mkldnn.data_ptr(levels)), dtype=torch.uint8)
