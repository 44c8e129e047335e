"""The refiner that ships, which was trained on from the default judge's adapter for writing."""

from functools import cache
from pathlib import Path

from constlint.backends.embedded.adapter import Adapter


@cache
def shipped_refiner() -> Adapter:
    return Adapter.read(Path(__file__).with_name("trained"))
