"""The one family of errors. Each message is one line: the value, the limit and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class TexsightError(Exception):
    """Base of every error that texsight raises on purpose."""


class ImageError(TexsightError, ValueError):
    """An image's shape, size, type or values cannot be used."""


class FileError(TexsightError, OSError):
    """A file is missing, damaged, in an unknown format, or cannot be written."""


class OptionError(TexsightError, ValueError):
    """An option has a value outside its choices or range."""


class ClusterError(TexsightError, ConnectionError):
    """A Dask scheduler cannot be reached, or its workers cannot do the job."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C stays a `KeyboardInterrupt`, though Numba wraps it in errors as a loop returns."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
