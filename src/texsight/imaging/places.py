"""Where a relative path leads, for work done on behalf of another process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_folder = ContextVar("folder", default=Path())


def located(path: str | os.PathLike[str]) -> Path:
    """The absolute path to open. Messages and records keep the path as the user gave it."""
    return (_folder.get() / path).absolute()


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Start this thread's relative paths at `folder`.

    A worker has a working folder of its own, which its other threads and users share.
    """
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)
