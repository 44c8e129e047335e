"""A constitution that is held in memory."""

from dataclasses import field
from os import PathLike

from constlint.records.frozen import frozen


@frozen
class Document:
    """Text that stands in for the file called `name`, which need not exist and is never written.

    The name decides the format, and which settings, lock and baseline apply. Bytes are decoded
    as a file's would be.
    """

    text: str | bytes = field(repr=False)
    name: str | PathLike[str]
