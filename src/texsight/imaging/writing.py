"""Arrays to image files, on disk or in memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path

import numpy as np

from texsight.errors import FileError, ImageError, OptionError
from texsight.imaging.arrays import Image, check_layout, check_values, has_alpha, to_float
from texsight.imaging.encoders import ENCODERS, Encoding
from texsight.imaging.entry import as_array
from texsight.imaging.formats import (
    BARE_CODESTREAMS,
    DRAWING_MARK,
    DRAWING_MARK_AT,
    FORMATS,
    Format,
)
from texsight.imaging.linear import srgb_to_linear
from texsight.imaging.outputs import FilePath, check_output, make_folder, write_whole
from texsight.imaging.strips import map_strips

WRITTEN_SUFFIXES = {suffix: name for name in ENCODERS for suffix in FORMATS[name].suffixes}


def write_image(
    path: FilePath,
    image: Image,
    *,
    quality: int | None = None,
    subsampling: str | None = None,
    bits: int | None = None,
    data: bool = False,
    overwrite: bool = True,
) -> None:
    """Write an image, whole or not at all, in the format that the path's suffix names.

    It is lossless, except as JPEG, unless a `quality` is given.

    Parameters
    ----------
    quality
        1 to 100, for JPEG (95 if not given), WebP, AVIF, JPEG 2000 and JPEG XL.
    subsampling
        Of chroma, with a quality: "4:4:4" (the default) or "4:2:0", for JPEG and AVIF.
    bits
        Round to integers of this depth. Without it, integers keep their depth or are refused, and
        floats stay floats or take the format's deepest integers.
    data
        The values are not colours (normals, heights). TIFF and EXR then store any floats just as
        they are.
    overwrite
        Whether to replace an existing file.
    """
    format = written_format(path)
    check_output(path, force=True)
    if not overwrite and os.path.lexists(path):
        raise FileError(f"cannot write {path}: it exists; pass overwrite=True to replace it")
    with _errors_named(path):
        encoded = encode_image(
            image, format, quality=quality, subsampling=subsampling, bits=bits, data=data
        )
    if Path(path).suffix.lower() in BARE_CODESTREAMS:
        encoded = encoded.partition(b"jp2c")[2]  # The content of a JP2 file's last box.
    write_whole(path, encoded)


def write_drawing(path: Path, image: Image | bytes) -> None:
    """Write a map or an overlay, given as pixels or as a PNG file's bytes, and make its folder.

    It is marked, so that no later search of that folder takes it for a texture.
    """
    content = image if isinstance(image, bytes) else encode_image(image, "png")
    make_folder(path.parent)
    write_whole(path, content[:DRAWING_MARK_AT] + DRAWING_MARK + content[DRAWING_MARK_AT:])


def check_writable(
    path: FilePath, like: Image, size: tuple[int, int] | None, *, data: bool = False
) -> None:
    """Refuse, before it is made, an image of `size` with the depth and transparency of `like`."""
    format = written_format(path)
    with _errors_named(path):
        pixel = like.min(axis=(0, 1), keepdims=True)
        encode_image(pixel, format, data=data)
        _fitted(np.broadcast_to(False, size or (1, 1)), FORMATS[format])


def written_format(path: FilePath) -> str:
    """The format that the suffix names. Refuses one that cannot be written."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITTEN_SUFFIXES:
        choices = ", ".join(FORMATS[name].suffixes[0] for name in ENCODERS)
        raise FileError(f"cannot write {path}: its name must end in one of {choices}")
    return WRITTEN_SUFFIXES[suffix]


@contextmanager
def _errors_named(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (FileError, ImageError, OptionError) as error:
        raise type(error)(f"cannot write {path}: {error}") from error


def encode_image(
    image: Image,
    format: str,
    *,
    quality: int | None = None,
    subsampling: str | None = None,
    bits: int | None = None,
    data: bool = False,
    smallest: bool = False,
) -> bytes:
    """The bytes of a file, as `write_image` makes them. `smallest` spends more time on a PNG."""
    if format not in ENCODERS:
        raise OptionError(f"cannot write the format {format!r}; choose from {', '.join(ENCODERS)}")
    entry = FORMATS[format]
    _check_options(entry, quality, subsampling, bits)
    pixels = _fitted(as_array(image), entry)
    bits = bits or _default_bits(pixels, entry)
    if bits or not data:
        check_values(pixels)
    if bits:
        pixels = _as_integers(pixels, bits)
    elif format == "exr":
        pixels = _for_exr(pixels, data=data)
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    how = Encoding(
        bits or 8 * pixels.itemsize,
        quality and int(quality),
        subsampling or "4:4:4",
        data,
        smallest,
    )
    try:
        return ENCODERS[format](pixels, how)
    except (OSError, RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise FileError(f"the {entry.label} encoder failed ({cause})") from error


def _check_options(
    entry: Format, quality: int | None, subsampling: str | None, bits: int | None
) -> None:
    if subsampling is not None and (quality is None or subsampling not in entry.subsampling):
        takes = " or ".join(entry.subsampling) + ", with a quality" if entry.subsampling else "none"
        raise OptionError(f"subsampling is {subsampling!r}, but {entry.label} takes {takes}")
    if quality is not None and not entry.lossy:
        lossy = ", ".join(other.label for other in FORMATS.values() if other.lossy)
        raise OptionError(f"{entry.label} takes no quality; leave it out, or use one of {lossy}")
    if quality is not None and not (isinstance(quality, Integral) and 1 <= int(quality) <= 100):
        raise OptionError(f"quality is {quality!r}, but must be a whole number from 1 to 100")
    if bits is not None and bits not in entry.bits:
        holds = f"{' or '.join(map(str, entry.bits))} bits" if entry.bits else "only floats"
        raise OptionError(f"bits is {bits!r}, but {entry.label} holds {holds}")


def _fitted(image: Image, entry: Format) -> Image:
    """A view of the channels to be written, once their size and alpha are known to fit."""
    check_layout(image)
    height, width = image.shape[:2]
    if max(height, width) > entry.max_side:
        raise ImageError(
            f"the image is {width}x{height} px, but {entry.label} holds at most "
            f"{entry.max_side} px a side; use TIFF"
        )
    if has_alpha(image) and not entry.alpha:
        if image[..., -1].min() < (np.iinfo(image.dtype).max if image.dtype.kind == "u" else 1):
            raise ImageError(
                f"{entry.label} cannot hold transparency; use PNG or WebP, "
                "or drop the alpha channel (image[..., :-1])"
            )
        image = image[..., :-1]
    return image[..., 0] if image.shape[2:] == (1,) else image


def _default_bits(image: Image, entry: Format) -> int | None:
    """The integer depth to write, or None for floats."""
    if image.dtype.kind == "f":
        return None if entry.floats else entry.bits[-1]
    bits = 8 * image.itemsize
    if bits in entry.bits:
        return bits
    if not entry.bits and bits <= 16:  # A 32-bit float holds every such level.
        return None
    holders = " or ".join(other.label for other in FORMATS.values() if bits in other.bits)
    remedies = [f"use {holders}"] if holders else []
    remedies.append(f"pass bits={entry.bits[-1]} to round them" if entry.bits else "pass floats")
    raise ImageError(f"{entry.label} cannot hold {bits}-bit values; {', or '.join(remedies)}")


def _as_integers(image: Image, bits: int) -> Image:
    if image.dtype.kind == "u" and 8 * image.itemsize == bits:
        return image
    top = 2**bits - 1
    scale = top / (np.iinfo(image.dtype).max if image.dtype.kind == "u" else 1)

    def rounded(strip: Image) -> Image:
        levels: Image = np.rint(strip.astype(np.float64) * scale).clip(0, top)
        return levels.astype(np.min_scalar_type(top))

    return map_strips(rounded, image)


def _for_exr(image: Image, *, data: bool) -> Image:
    if not data:
        return map_strips(_premultiplied_light, image)
    if image.dtype.kind != "f":
        return to_float(image)
    return image if image.itemsize == 2 else image.astype(np.float32, copy=False)


def _premultiplied_light(strip: Image) -> Image:
    values = to_float(strip)
    if not has_alpha(values):
        return srgb_to_linear(values)
    alpha = values[..., -1:]
    values[..., :-1] = srgb_to_linear(values[..., :-1]) * np.where(alpha > 0, alpha, 1)
    return values
