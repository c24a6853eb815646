"""Image files to arrays."""

import io
import logging
import os
import stat
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pkgutil import resolve_name
from typing import BinaryIO

import numpy as np

from texsight.errors import FileError, ImageError
from texsight.imaging.arrays import Image
from texsight.imaging.color import interpret
from texsight.imaging.decoders.stored import ENDS_EARLY, log
from texsight.imaging.formats import FORMATS, SIGNATURE_BYTES, Format, identify
from texsight.imaging.orientation import upright
from texsight.imaging.outputs import FilePath
from texsight.imaging.places import located

# Decoders log harmless remarks, which Python would print. Only those about our reads are dropped.
_reading = ContextVar("reading", default=False)
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addFilter(lambda record: not _reading.get())


def read_image(path: FilePath, *, data: bool = False, orient: bool = True) -> Image:
    """The first image in a file, at its stored depth: (H, W) if grey, else (H, W, C).

    Colours are sRGB, in RGB order, and alpha is last and straight. Floats are in 0..1: linear
    files such as EXR are exposed and encoded. The content decides the format, not the suffix.

    Parameters
    ----------
    data
        The values are not colours (normals, heights), or are wanted as stored. No profile, curve,
        exposure or division by alpha is applied.
    orient
        Turn the image as its orientation tag says.

    Raises
    ------
    FileError
        The file is missing, empty, truncated, damaged or in an unknown format.
    ImageError
        Its header states more than 2**28 pixels.
    """
    with open_image(path) as file:
        return _decoded(path, file, data=data, orient=orient)


def decode_image(content: bytes, *, data: bool = False, name: str = "the encoder's file") -> Image:
    """`read_image` for the bytes of a file."""
    return _decoded(name, io.BytesIO(content), data=data, orient=True)


def _decoded(path: FilePath, file: BinaryIO, *, data: bool, orient: bool) -> Image:
    entry = _format_of(path, file)
    decode = resolve_name(f"texsight.imaging.decoders.{entry.decoder}")
    with _decoding(path, entry):
        stored = decode(file)
        pixels, orientation = interpret(stored, data=data), stored.orientation
    del stored  # Its pixels may be a second copy of the image.
    if orient and orientation > 1:
        log.info("%s: applied orientation %d", path, orientation)
    pixels = upright(pixels, orientation if orient else 1)
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels


def open_image(path: FilePath) -> BinaryIO:
    """The open file, or an error that says why there is none."""
    try:
        status = located(path).stat()
        if stat.S_ISDIR(status.st_mode):
            cause = "it is a folder; name an image file"
        elif not stat.S_ISREG(status.st_mode):
            cause = "it is a device or a pipe; name an image file"
        elif status.st_size == 0:
            cause = "the file is empty"
        else:
            return located(path).open("rb")
    except FileNotFoundError:
        cause = "there is no such file"
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise FileError(f"cannot read {os.fspath(path)}: {cause}")


def _format_of(path: FilePath, file: BinaryIO) -> Format:
    name = identify(file.read(SIGNATURE_BYTES))
    if name is None and os.fspath(path).lower().endswith(".txs"):
        raise FileError(f"cannot read {os.fspath(path)}: it is packed; unpack it first")
    if name is None:
        known = ", ".join(entry.label for entry in FORMATS.values())
        raise FileError(
            f"cannot read {os.fspath(path)}: unknown format; convert it to one of {known}"
        )
    file.seek(0)
    return FORMATS[name]


@contextmanager
def _decoding(path: FilePath, entry: Format) -> Iterator[None]:
    """Keep libraries quiet, and turn whatever they raise into one line."""
    prefix = f"cannot read {os.fspath(path)}:"
    token = _reading.set(True)
    try:
        with np.errstate(over="ignore", invalid="ignore"):  # Files may hold any float at all.
            yield
    except ImageError as error:
        raise ImageError(f"{prefix} {error}") from None
    except MemoryError as error:
        raise ImageError(f"{prefix} there is not enough memory for it") from error
    except Exception as error:  # On a damaged file, libraries raise errors of every kind.
        state = (
            "not supported" if isinstance(error, NotImplementedError) else "truncated or damaged"
        )
        cause = ENDS_EARLY if isinstance(error, struct.error) else str(error).strip()
        detail = cause.splitlines()[0] if cause else type(error).__name__
        raise FileError(f"{prefix} this {entry.label} file is {state} ({detail})") from error
    finally:
        _reading.reset(token)
