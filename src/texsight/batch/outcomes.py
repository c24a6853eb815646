"""What becomes of the files in a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

Record = dict[str, Any]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """A file or folder that could not be used."""

    path: Path
    message: str
    """One line that names the path and the cause."""

    @classmethod
    def of(cls, path: Path, cause: str) -> "Failure":
        """From a cause that may name the path already."""
        is_named = f" {path}: " in cause or cause.startswith((f"{path}:", f"{path},", f"{path} "))
        return cls(path, cause if is_named else f"{path}: {cause}")


@dataclass(frozen=True)
class Partial(Generic[Result]):
    """What a job returns if it can fail in part."""

    result: Result | None
    failures: list[Failure]

    @classmethod
    def of(cls, outcome: "Result | Partial[Result] | Failure") -> "Partial[Result]":
        """Any outcome in this form."""
        if isinstance(outcome, Failure):
            return cls(None, [outcome])
        return outcome if isinstance(outcome, Partial) else cls(outcome, [])


OnRecord = Callable[[Record], None]
"""Takes each record while the run goes on, in the order of the files."""

Progress = Callable[[int, int, Failure | None], None]
"""Takes the number of files done, the number in all, and the failure if one has just happened."""


@dataclass(frozen=True)
class Survey:
    """What became of each file."""

    records: list[Record]
    """Plain numbers and text, in the order of the files."""
    failures: list[Failure]
    """The files that could not be used."""
