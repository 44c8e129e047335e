"""The errors that the API raises, and that the command line reports with exit code 2."""

from typing import Any


class ConstlintError(Exception):
    """The job could not be done. The message names the cause and, if there is one, the place."""

    result: Any = None  # the part of the job that was done, if any was


class OptionError(ConstlintError):
    """A flag or a keyword argument has a value that cannot be used."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name, self.cause = name, cause

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


class NoRulesError(ConstlintError):
    """A file can be read, and holds no rule."""


class UnansweredError(ConstlintError):
    """A judge's server is out of reach, or will not take a request."""


class EncoderError(ConstlintError):
    """The encoder that `--quick` runs cannot be had."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the part of the job that was done."""

    def __init__(self, result: Any) -> None:
        self.result = result
