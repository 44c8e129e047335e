"""A frozen dataclass that is quick to define.

`dataclass` compiles six methods for each class, which took a fifth of an offline check.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Class) -> Class:
    """As `dataclass(frozen=True)`, but it is mypy that forbids assignment."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass would inspect the signature for one
    made: Any = dataclass(repr=False, eq=False)(cls)
    identity = attrgetter("__class__", *(part.name for part in fields(made) if part.compare))
    shown = [part.name for part in fields(made) if part.repr]

    def is_equal(self: object, other: object) -> bool:
        return type(other) is type(self) and identity(self) == identity(other)

    def describe(self: object) -> str:
        parts = ", ".join(f"{name}={getattr(self, name)!r}" for name in shown)
        return f"{type(self).__qualname__}({parts})"

    made.__eq__, made.__hash__ = is_equal, lambda self: hash(identity(self))
    made.__repr__ = vars(cls).get("__repr__", describe)
    return cls
