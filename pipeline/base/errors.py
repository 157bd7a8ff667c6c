"""The one error that the command line turns into a message."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

# Why a file is refused:
#   unreadable      it cannot be opened or unpacked, or is no text
#   too-large       it is past a limit
#   unknown-format  it is in no format that is read
#   ambiguous       it can be read in two ways
#   malformed       it breaks the rules of its format
#   unsupported     it is well formed, but asks for what cannot be done
Cause = Literal[
    "unreadable", "too-large", "unknown-format", "ambiguous", "malformed", "unsupported"
]


class PipelineError(ValueError):
    """Bad input or a refused size. The message names the cause and any way out."""

    cause: Cause = "malformed"
    source = ""  # The file, where one of many is refused.

    def because(self, cause: Cause) -> "PipelineError":
        """This error, filed under a cause by which programs can sort refused files."""
        self.cause = cause
        return self


@dataclass(frozen=True)
class Refusal:
    """One input of many that could not be used."""

    source: str
    cause: Cause
    message: str

    @classmethod
    def of(cls, error: PipelineError) -> "Refusal":
        return cls(error.source, error.cause, str(error))


@contextmanager
def in_file(name: str, line: int | None = None) -> Iterator[None]:
    """Put a file's name before any error in the block."""
    try:
        yield
    except PipelineError as error:
        raise fault(name, line, str(error)).because(error.cause) from None


def fault(name: str, line: int | None, message: str, column: int | None = None) -> PipelineError:
    """An error at a place in a file. Lines and columns count from 1."""
    place = (f", line {line}" if line else "") + (f", column {column}" if column else "")
    return PipelineError(f"{name}{place}: {message}")


def excerpt(text: str, limit: int = 40) -> str:
    """Quote a user's text for a message, shortened and with control characters escaped."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def reason_of(error: Exception) -> str:
    """For a message about one item of many, which must not hold up the rest."""
    return str(error) if isinstance(error, PipelineError) else f"{type(error).__name__}: {error}"
