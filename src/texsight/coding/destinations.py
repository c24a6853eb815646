"""Where outputs are stored: a mirrored folder that remembers its work, or one named file."""

import hashlib
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from texsight.batch.inputs import find_images, outside
from texsight.batch.naming import places_of, stems_of, without_suffix
from texsight.batch.outcomes import Failure, Record
from texsight.coding.manifest import Line, Manifest, sha256_of
from texsight.coding.results import Compressed
from texsight.errors import FileError, OptionError
from texsight.imaging.outputs import (
    OutputGuard,
    check_output,
    make_folder,
    sweep_drafts,
    write_errors,
    write_whole,
)


class Origin(NamedTuple):
    """What an output was made from."""

    source_sha256: str
    settings_sha256: str


class Destination(ABC):
    """Only the calling process writes, so workers need no more than to read the sources."""

    places: dict[Path, str]
    """Each source's place in the mirrored tree."""
    failures: list[Failure]

    @abstractmethod
    def store(self, file: Path, origin: Origin, made: Compressed, record: Record) -> Path:
        """Write a source's output, and return its path."""

    def prepare(self) -> None:  # noqa: B027
        """Called once every option is known to be sound."""

    def check(self, file: Path, likely_suffix: str | None) -> None:  # noqa: B027
        """Refuse, before the work, a source whose output could not be written."""

    def finished(self, file: Path, settings_sha256: str) -> tuple[Path, Record] | None:
        """The output and the record of an earlier run, if nothing has changed since."""
        return None

    def made_report(self, path: Path) -> bool:
        """Whether a file is the report of an earlier run."""
        return False

    def store_report(self, path: Path, page: bytes) -> None:
        write_whole(path, page)

    def close(self) -> None:  # noqa: B027
        """Called however the run ends."""


class OneFile(Destination):
    def __init__(self, file: Path, output: Path, *, force: bool) -> None:
        check_output(output, force=force, inputs=[file])
        self.places, self.failures, self._output = {file: file.name}, [], output

    def store(self, file: Path, origin: Origin, made: Compressed, record: Record) -> Path:
        made.save(self._output)
        return self._output


class Folder(Destination):
    def __init__(self, named: Sequence[Path], folder: Path, *, force: bool) -> None:
        self._folder, self._force, self._manifest = folder, force, Manifest(folder)
        root = folder.resolve()
        tops = [top for top in named if top.resolve() != root]  # As when the shell expands art/*.
        if named and not tops:
            raise OptionError(f"{folder} holds the sources; name another folder as the output")
        found, self.failures = places_of(tops)
        outputs = {
            line.output: source
            for source in self._manifest.sources()
            for line in self._manifest.lines_of(source)
        }
        # What an earlier run wrote is no source, unless it is named as one.
        ours, files = {os.path.join(root, output) for output in outputs}, list(found)  # noqa: PTH118
        real = cache(os.path.realpath)
        mine = {f for f in files if os.path.join(real(f.parent), f.name) in ours} - set(tops)  # noqa: PTH118
        for top in filter(Path.is_dir, tops):
            files = outside(files, top, folder)
        self.places = {file: found[file] for file in files if file not in mine}
        beside = find_images([folder])[0] if len(tops) < len(named) else []
        strangers = (f for f in beside if f.relative_to(folder).as_posix() not in outputs)
        self._guard = OutputGuard([*(found.keys() - mine), *strangers])
        earlier = {source: without_suffix(output) for output, source in outputs.items()}
        self._stems = stems_of(self.places.values(), earlier)

    def prepare(self) -> None:
        make_folder(self._folder)
        self._manifest.tidy()
        now = time.time_ns()
        for parent in {(self._folder / stem).parent for stem in [".draft", *self._stems.values()]}:
            sweep_drafts(parent, before_ns=now)

    def check(self, file: Path, likely_suffix: str | None) -> None:
        for line in [] if self._force else self._manifest.lines_of(self.places[file]):
            if line.home_sha256 != _home_of(file) and line.source_sha256 != sha256_of(file):
                raise FileError(
                    f"{self._folder / line.output} was made from another file of this name; "
                    "choose another output folder, or delete it"
                )
        if likely_suffix:
            self._checked(file, likely_suffix)

    def finished(self, file: Path, settings_sha256: str) -> tuple[Path, Record] | None:
        for line in [] if self._force else self._manifest.lines_of(self.places[file]):
            if (
                line.settings_sha256 == settings_sha256
                and line.source_sha256 == sha256_of(file)
                and line.output_sha256 == sha256_of(self._folder / line.output)
            ):
                if line.home_sha256 != _home_of(file):  # The sources have moved.
                    self._manifest.add(line._replace(home_sha256=_home_of(file)))
                self._remove_others(line)
                return self._folder / line.output, line.record
        return None

    def store(self, file: Path, origin: Origin, made: Compressed, record: Record) -> Path:
        output = self._checked(file, made.suffix)
        digest = hashlib.sha256(made.data).hexdigest()
        line = Line(self.places[file], output, _home_of(file), *origin, digest, record)
        path = self._folder / output
        make_folder(path.parent)
        self._manifest.add(line)
        write_whole(path, made.data)
        self._remove_others(line)
        return path

    def made_report(self, path: Path) -> bool:
        return (self._manifest.report_sha256 or "") == sha256_of(path)

    def store_report(self, path: Path, page: bytes) -> None:
        write_whole(path, page)
        self._manifest.report_sha256 = hashlib.sha256(page).hexdigest()
        self._manifest.tidy()

    def close(self) -> None:
        with suppress(FileError):  # An untidy list is as good, and a full disk has been told of.
            self._manifest.tidy()

    def _checked(self, file: Path, suffix: str) -> str:
        place = self.places[file]
        output = self._stems[place] + suffix
        is_ours = any(line.output == output for line in self._manifest.lines_of(place))
        self._guard.check(self._folder / output, force=self._force or is_ours)
        return output

    def _remove_others(self, current: Line) -> None:
        """A source's output in another format goes, unless it has been changed or is a source."""
        for line in self._manifest.lines_of(current.source):
            path = self._folder / line.output
            if (
                line.output != current.output
                and not self._guard.is_input(path)
                and sha256_of(path) == line.output_sha256
            ):
                with write_errors(path):
                    path.unlink()


def _home_of(file: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.abspath(file))).hexdigest()  # noqa: PTH100
