"""Bring an index up to date with its folder."""

import os
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from texsight.batch.inputs import find_images
from texsight.batch.outcomes import Failure, Progress
from texsight.batch.running import Batch, Outcomes
from texsight.errors import FileError
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import FilePath, check_output
from texsight.imaging.places import located
from texsight.retrieval.database import FILE, Entry, folder_of, opened, set_folder
from texsight.retrieval.likeness import points_of
from texsight.structure.scale import granularity_of
from texsight.structure.structural import score_of
from texsight.structure.views import Views

_COMMIT_S = 1.0


@dataclass(frozen=True)
class Indexed:
    """What `index` did, in numbers of images."""

    path: Path
    added: int
    updated: int
    unchanged: int
    removed: int
    failures: list[Failure]


def index(
    folder: FilePath,
    output: FilePath | None = None,
    *,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Indexed:
    """Index a folder's images, at any depth, for `Index`. Only new and changed files are read.

    The index is `output`, or else a file in the folder. `force` gives another folder's index to
    this one. The other options are those of every function over many files.
    """
    top, batch = Path(folder), Batch(workers, scheduler, progress)
    path = top / FILE if output is None else Path(output)
    if not top.is_dir():
        raise FileError(f"there is no folder {top}; name one that holds textures")
    files, failures = find_images([top])
    if not files:  # It may be a drive that is not mounted, so its index stays whole.
        raise FileError(failures[0].message)
    check_output(path, force=True, inputs=files)
    with opened(path, create=True) as connection:
        with connection:
            known = _adopted(connection, path, top, force)
            present = {_name(top, file): file for file in files}
            due = {name: file for name, file in present.items() if _is_due(file, known.get(name))}
            unread = tuple(_name(top, failure.path) + b"/" for failure in failures)
            gone = [e for e in known.keys() - present.keys() if not e.startswith(unread)]
            stale = ((name,) for name in (*gone, *due))
            connection.executemany("DELETE FROM images WHERE name = ?", stale)
        outcomes = batch.stream(partial(_entry, top), list(due.values()))
        names = batch.gather(_stored(connection, outcomes), len(due), failures)
    updated = sum(name in known for name in names)
    return Indexed(path, len(names) - updated, updated, len(files) - len(due), len(gone), failures)


def _adopted(
    connection: sqlite3.Connection, path: Path, top: Path, force: bool
) -> dict[bytes, tuple[int, int]]:
    """Each indexed file's size and time. An archive that has moved keeps its entries."""
    rows = connection.execute("SELECT name, bytes, modified_ns FROM images").fetchall()
    former = folder_of(connection, path)
    if rows and not force and former.is_dir() and not former.samefile(top):
        raise FileError(
            f"cannot write {path}: it is the index of {former}; name another file, or pass --force"
        )
    set_folder(connection, path, top)
    return {name: (size, modified) for name, size, modified in rows}


def _name(top: Path, file: Path) -> bytes:
    return os.fsencode(file.relative_to(top).as_posix())


def _stamp(file: Path) -> tuple[int, int]:
    try:
        status = located(file).stat()
    except OSError:  # Reading it will tell the cause.
        return -1, -1
    return status.st_size, status.st_mtime_ns


def _is_due(file: Path, known: tuple[int, int] | None) -> bool:
    return known is None or known != _stamp(file)


def _entry(top: Path, file: Path) -> Entry:
    stamp = _stamp(file)  # Taken first, so that a change during the reading is seen next time.
    image = as_image(file)
    views, points = Views(image), points_of(image).astype("<f4").tobytes()
    return Entry(_name(top, file), *stamp, score_of(views), granularity_of(views).score, points)


def _stored(connection: sqlite3.Connection, outcomes: Outcomes[Entry]) -> Outcomes[bytes]:
    """Passes on the entries' names. The file is locked only while a batch of them is written."""
    entries, written = list[Entry](), time.monotonic()

    def write() -> None:
        with connection:
            connection.executemany("REPLACE INTO images VALUES (?, ?, ?, ?, ?, ?)", entries)
        entries.clear()

    try:
        with closing(outcomes):
            for place, outcome in outcomes:
                if not isinstance(outcome, Failure):
                    entries.append(outcome)
                if time.monotonic() > written + _COMMIT_S:
                    write()
                    written = time.monotonic()
                yield place, outcome if isinstance(outcome, Failure) else outcome.name
    finally:
        write()
