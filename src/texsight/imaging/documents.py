"""Small JSON files that name their format and its version."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from texsight.errors import FileError, OptionError
from texsight.imaging.outputs import FilePath, write_whole
from texsight.imaging.places import located

Stored = TypeVar("Stored")


def is_document(path: FilePath) -> bool:
    """Whether a file is named as a document is."""
    return Path(path).suffix.lower() == ".json"


@dataclass(frozen=True)
class DocumentFormat:
    """One kind of document."""

    name: str
    version: int
    noun: str
    """What errors call it."""
    max_bytes: int = 2**20

    def text(self, fields: Mapping[str, object]) -> str:
        """The fields as JSON, after the format and its version."""
        return json.dumps({"format": self.name, "version": self.version, **fields})

    def save(self, path: FilePath, fields: Mapping[str, object]) -> None:
        """Write or replace a file."""
        if not is_document(path):
            raise FileError(f"cannot write {path}: a {self.noun}'s name must end in .json")
        write_whole(path, f"{self.text(fields)}\n".encode())

    def load(
        self, path: FilePath, build: Callable[[dict[str, Any]], Stored], *, first_line: bool = False
    ) -> Stored:
        """What `build` makes of a file's fields. Its `OptionError` is passed on as the cause."""
        try:
            with located(path).open("rb") as file:
                stored = json.loads((file.readline if first_line else file.read)(self.max_bytes))
            if stored["format"] != self.name:
                cause = f"it is of another format, {stored['format']!r:.40}; pass a {self.noun}"
            elif stored["version"] != self.version:
                cause = "it is from a later texsight; upgrade texsight"
            else:
                return build(stored)
        except OSError as error:
            cause = error.strerror or str(error)
        except OptionError as error:
            cause = str(error)
        except (KeyError, OverflowError, RecursionError, TypeError, ValueError):
            cause = f"it is not a texsight {self.noun}, or is damaged"
        raise FileError(f"cannot read {path}: {cause}")
