"""The list of what `compress` has put in a folder. docs/compressing.md gives its format.

A line is added before its file is written, so no kill leaves an output that the list does not own.
A line counts as finished work only while its file has the content that it states.
"""

import hashlib
import json
import os
import sys
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePath
from typing import NamedTuple

from texsight.batch.outcomes import Record
from texsight.imaging.documents import DocumentFormat
from texsight.imaging.outputs import write_errors, write_whole

NAME = ".texsight-compress.jsonl"
_FORMAT = DocumentFormat("texsight-compress-manifest", 1, "manifest")


class Line(NamedTuple):
    source: str
    """Its place in the mirrored tree."""
    output: str
    home_sha256: str
    """Of the source's whole path, which tells it from a namesake without showing the path."""
    source_sha256: str
    settings_sha256: str
    output_sha256: str
    record: Record


def sha256_of(path: Path) -> str | None:
    """None for what is not a readable file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


class Manifest:
    """The lines of one folder's list. They are held as text, which is a third of the size."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / NAME
        self._texts: dict[str, dict[str, bytes]] = defaultdict(dict)  # By source, then by output.
        self.report_sha256: str | None = None
        self._read()

    def sources(self) -> list[str]:
        return list(self._texts)

    def lines_of(self, source: str) -> list[Line]:
        texts = self._texts.get(source, {}).values()
        return [Line(**json.loads(text, object_pairs_hook=_sharing_keys)) for text in texts]

    def add(self, line: Line) -> None:
        text = json.dumps(line._asdict()).encode()
        with write_errors(self._path), self._path.open("ab") as file:
            file.write(text + b"\n")
        self._texts[line.source][line.output] = text

    def tidy(self) -> None:
        """Leave one line for each output that exists, in an order that no run's timing changes."""
        self._read()
        header = _FORMAT.text({"report_sha256": self.report_sha256} if self.report_sha256 else {})
        texts = sorted(text for each in self._texts.values() for text in each.values())
        content = b"\n".join([header.encode(), *texts, b""])
        if hashlib.sha256(content).hexdigest() != sha256_of(self._path):
            write_whole(self._path, content)

    def _read(self) -> None:
        self._texts.clear()
        if not os.path.exists(self._path):  # noqa: PTH110
            return
        header = _FORMAT.load(self._path, dict, first_line=True)
        self.report_sha256 = self.report_sha256 or header.get("report_sha256")
        with self._path.open("rb") as file:
            for text in islice(file, 1, None):
                with suppress(TypeError, ValueError):  # A kill or a full disk may cut the last one.
                    line = Line(**json.loads(text))
                    if _stays_inside(line.output) and os.path.exists(self._folder / line.output):  # noqa: PTH110
                        self._texts[line.source][line.output] = text.rstrip()


def _sharing_keys(pairs: list[tuple[str, object]]) -> Record:
    return {sys.intern(key): value for key, value in pairs}


def _stays_inside(output: str) -> bool:
    return not PurePath(output).anchor and ".." not in PurePath(output).parts
