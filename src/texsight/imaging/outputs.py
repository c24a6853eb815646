"""Output files: checked before long work, and written whole or not at all."""

import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NoReturn

from texsight.errors import FileError
from texsight.imaging.places import located

FilePath = str | os.PathLike[str]

_drafts: set[Path] = set()
_drafting = threading.Lock()  # Held while a draft comes to be.


def check_output(path: FilePath, *, force: bool, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a path that cannot be written, is an input, or exists and `force` is not set."""
    target = Path(os.path.realpath(located(path)))
    with write_errors(path):
        if not target.parent.is_dir():
            raise FileError(f"cannot write {path}: there is no folder {target.parent}; create it")
        if target.is_dir():
            raise FileError(f"cannot write {path}: it is a folder; name a file")
        if not os.access(target.parent, os.W_OK | os.X_OK):
            raise FileError(f"cannot write {path}: its folder is read-only; choose another")
        if not target.exists():
            return
        if not target.is_file():
            raise FileError(f"cannot write {path}: it is a device or a pipe; name a file")
        if _identity(target) in map(_identity, inputs):
            raise FileError(f"cannot write {path}: it is one of the inputs; choose another name")
        if not force:
            raise FileError(f"cannot write {path}: it exists; pass --force to replace it")


def check_outputs(paths: Iterable[Path], *, force: bool, inputs: Iterable[Path]) -> None:
    """`check_output` for many files, whose folders `make_folder` will make where missing."""
    guard = OutputGuard(inputs)
    for path in paths:
        guard.check(path, force=force)


class OutputGuard:
    """`check_outputs` for one file at a time."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        self._sources = {_identity(source): source for source in inputs}
        self._sources.pop(None, None)

    def is_input(self, path: Path) -> bool:
        return _identity(path) in self._sources

    def check(self, path: Path, *, force: bool) -> None:
        while not os.path.lexists(path.parent):
            path = path.parent
        check_output(path, force=force, inputs=[path] if self.is_input(path) else [])


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, unless it exists."""
    with write_errors(folder):
        located(folder).mkdir(parents=True, exist_ok=True)


def write_whole(path: FilePath, data: bytes) -> None:
    """Write or replace a file in one step. After a failure the folder is as it was."""
    with writing_whole(path) as file:
        file.write(data)


@contextmanager
def writing_whole(path: FilePath) -> Iterator[BinaryIO]:
    """`write_whole` for what is made a part at a time."""
    check_output(path, force=True)
    target = Path(os.path.realpath(located(path)))  # A link stays a link, to the new content.
    with write_errors(path), _draft_in(target.parent) as draft:
        with _drafting:
            file = draft.open("xb")
        with file:
            yield file
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def draft_folder(beside: Path) -> Iterator[Path]:
    """A hidden folder in `beside`, for outputs that count only together. It is removed after."""
    with write_errors(beside), _draft_in(beside.absolute()) as draft:
        with _drafting:
            draft.mkdir()
        yield draft


def abandon(status: int) -> NoReturn:
    """End the process at once, from any thread, and leave no draft."""
    with _drafting:
        for draft in list(_drafts):
            _discard(draft)
        os._exit(status)


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    draft = folder / f".texsight-{os.urandom(8).hex()}.tmp"
    try:
        _drafts.add(draft)
        yield draft
    finally:
        _discard(draft)
        _drafts.discard(draft)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def sweep_drafts(folder: Path, *, before_ns: int) -> None:
    """Remove what `write_whole` left in a folder when it was killed."""
    for draft in folder.glob(".texsight-" + 16 * "[0-9a-f]" + ".tmp"):
        with suppress(OSError):
            if draft.stat().st_mtime_ns < before_ns:
                draft.unlink()


def _identity(path: FilePath) -> tuple[int, int] | None:
    """What all names of one file share. A missing input is reported when it is read."""
    try:
        status = located(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


@contextmanager
def write_errors(path: FilePath) -> Iterator[None]:
    """Turn the system's error into one that names the path, and has the other as its cause."""
    try:
        yield
    except FileError:
        raise
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error
