"""A folder of LoRA weights, as a trained refiner and the default judge each have."""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen

if TYPE_CHECKING:
    from torch import Tensor, nn

WEIGHTS = "adapter_model.safetensors"
RECORD = "refiner.json"
VERSION = 1
CONFIG = "adapter_config.json"


@frozen
class Adapter:
    """LoRA weights for one base model."""

    folder: Path
    base: str  # a hub name or a folder
    rank: int
    scale: float
    digest: str

    @classmethod
    def of(cls, folder: Path, base: str) -> "Adapter":
        config = json.loads((folder / CONFIG).read_bytes())
        scale = config["lora_alpha"] / config["r"]
        return cls(folder, base, config["r"], scale, file_digest(folder / WEIGHTS))

    @classmethod
    def read(cls, folder: Path) -> "Adapter":
        """Read a refiner that `constlint train` wrote."""
        try:
            record = json.loads((folder / RECORD).read_bytes())
            if record["version"] > VERSION:
                raise ConstlintError(f"{folder}: a later constlint trained it; upgrade to use it")
            return cls.of(folder, str(record["base"]["model"]))
        except (OSError, ValueError, LookupError, TypeError, ZeroDivisionError) as error:
            raise ConstlintError(
                f"{folder}: no refiner here; it needs the {RECORD}, {CONFIG} and {WEIGHTS} "
                "that `constlint train` writes"
            ) from error

    def attach(self, model: "nn.Module", is_on: Callable[[], bool]) -> None:
        """Add the adapter beside the model's weights, so that several can take turns."""
        for layer, down, up in self._factors(model):
            _add_product(layer, down, up, is_on)

    def merge(self, model: "nn.Module") -> None:
        for layer, down, up in self._factors(model):
            layer.get_parameter("weight").data += up @ down

    def _factors(self, model: "nn.Module") -> Iterator[tuple["nn.Module", "Tensor", "Tensor"]]:
        from safetensors.torch import load_file

        weights, layers = load_file(self.folder / WEIGHTS), dict(model.named_modules())
        for key in (key for key in weights if key.endswith(".lora_A.weight")):
            layer = layers.get(key.removeprefix("base_model.model.").removesuffix(".lora_A.weight"))
            down, up = weights[key], weights[key.replace("lora_A", "lora_B")]
            if not layer or (own := layer.get_parameter("weight")).shape != (
                len(up),
                down.shape[1],
            ):
                raise RuntimeError("the adapter was trained on another model")
            yield layer, down.float().to(own.device), self.scale * up.float().to(own.device)


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _add_product(
    layer: "nn.Module", down: "Tensor", up: "Tensor", is_on: Callable[[], bool]
) -> None:
    def add(_layer: "nn.Module", inputs: tuple["Tensor"], output: "Tensor") -> "Tensor":
        return output + (inputs[0].float() @ down.T @ up.T).to(output.dtype) if is_on() else output

    layer.register_forward_hook(add)
