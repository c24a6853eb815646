"""An image made ready to be compressed: its pixels, its role, and what a format must hold."""

import os
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image

from texsight.coding.roles import role_of
from texsight.coding.settings import Settings
from texsight.errors import ImageError
from texsight.imaging.appearance import spread
from texsight.imaging.arrays import Image, has_alpha, is_opaque, to_float, to_unsigned
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.formats import SIGNATURE_BYTES, identify
from texsight.imaging.outputs import FilePath
from texsight.imaging.reading import open_image, read_image
from texsight.imaging.strips import map_strips, strips
from texsight.quality.repainting import colour_of

_MAY_MOVE = "png", "gif", "webp", "avif"


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    """What is to be stored."""

    pixels: Image
    """(H, W, C) at 8 or 16 bits, without an opaque alpha, and with one channel if grey."""
    role: str
    alpha_is_opacity: bool
    rounded: bool
    """Whether the pixels differ from the source's, which were deeper."""
    source: tuple[str, bytes] | None
    """The format and the bytes of its file, if that could be the output as it is."""

    @property
    def bits(self) -> int:
        return 8 * int(self.pixels.itemsize)

    @property
    def is_grey(self) -> bool:
        return bool(self.pixels.shape[2] < 3)

    @cached_property
    def hides_colour(self) -> bool:
        """Whether there is colour under alpha 0 that must be kept."""
        return (
            has_alpha(self.pixels) and not self.alpha_is_opacity and not self.pixels[..., -1].all()
        )


def subject_of(image: ImageSource, role: str, settings: Settings) -> Subject:
    """A role of "auto" goes by a file's name, and is "colour" for an array."""
    is_file, source = isinstance(image, str | os.PathLike), None
    if isinstance(image, str | os.PathLike):
        role = role_of(Path(image)) if role == "auto" else role
        image, source = _read(image, role, settings.formats)
    role = "colour" if role == "auto" else role
    given = np.atleast_3d(as_image(image, min_side=1))
    if (
        role != "colour"
        and given.dtype.kind == "f"
        and not -1e-4 < given.min() <= given.max() < 1.0001
    ):
        raise ImageError(
            f"its values run from {given.min():.4g} to {given.max():.4g}, but an output holds only "
            "0 to 1; rescale them"
        )
    bits = _bits(given, settings, role, is_file=is_file)
    depth = np.uint8 if bits == 8 else np.uint16
    pixels = _simplest(map_strips(lambda strip: to_unsigned(strip, depth), given))
    is_shallower = bits < 8 * given.itemsize
    if role == "normal" and pixels.shape[2] < 3:  # A bump map, whatever it is called.
        role = "data"
    is_opacity = has_alpha(pixels) and role == "colour" and settings.alpha == "opacity"
    return Subject(
        pixels=_bled(pixels) if is_opacity else pixels,
        role=role,
        alpha_is_opacity=is_opacity,
        rounded=(is_shallower or given.dtype.kind == "f") and not _fits(given, depth),
        source=None if is_shallower else source,
    )


def _read(
    path: FilePath, role: str, formats: tuple[str, ...]
) -> tuple[Image, tuple[str, bytes] | None]:
    pixels = read_image(path, data=role != "colour")
    with open_image(path) as file:
        format = str(identify(file.read(SIGNATURE_BYTES)))
        file.seek(0)
        if _has_several(file, format):
            raise ImageError("it is an animation or has several pages; save each as a file")
        file.seek(0)
        return pixels, (format, file.read()) if format in formats else None


def _has_several(file: BinaryIO, format: str) -> bool:
    if format == "tiff":
        import tifffile

        with tifffile.TiffFile(file) as tiff:  # Thumbnails, mip levels and masks are not pages.
            return sum(not page.aspage().subfiletype & 5 for page in islice(tiff.pages, 32)) > 1
    if format not in _MAY_MOVE:
        return False
    PIL.Image.init()
    return bool(getattr(PIL.Image.OPEN[format.upper()][0](file, ""), "is_animated", False))


def _bits(pixels: Image, settings: Settings, role: str, *, is_file: bool) -> int:
    """Integers keep their depth. An array of floats states none, so it gets what its use needs."""
    stored = 8 * int(pixels.itemsize)
    if settings.bits is not None:
        return min(stored, settings.bits)
    if pixels.dtype.kind != "f" and stored <= 16:
        return stored
    if pixels.dtype.kind == "f" and not is_file:
        is_seen = role == "colour" and settings.target != "lossless"
        return 8 if is_seen or _fits(pixels, np.uint8) else 16
    kind = "floating-point" if pixels.dtype.kind == "f" else f"{stored}-bit"
    raise ImageError(f"no output can hold its {kind} values; set bits to 16 or 8 to round them")


def _fits(pixels: Image, depth: type[np.uint8] | type[np.uint16]) -> bool:
    errors = (to_float(strip) - to_float(to_unsigned(strip, depth)) for strip in strips(pixels))
    return all(np.abs(error).max() < 1e-6 for error in errors)


def _simplest(pixels: Image) -> Image:
    count = colour_of(pixels).shape[2]
    is_grey = count == 1 or all((s[..., 1:3] == s[..., :1]).all() for s in strips(pixels))
    channels = [0] if is_grey else [0, 1, 2]
    if not is_opaque(pixels):
        channels.append(count)
    return pixels if len(channels) == pixels.shape[2] else pixels.take(channels, axis=2)


def _bled(pixels: Image) -> Image:
    """With the visible colours spread smoothly under alpha 0: cheap to code, and free of halos."""
    seen = pixels[..., -1:] > 0
    if seen.all():
        return pixels
    height, width = pixels.shape[:2]
    weighted = pixels * seen
    weighted[..., -1:] = seen * pixels.dtype.type(np.iinfo(pixels.dtype).max)
    quarter = -(-width // 4), -(-height // 4)
    small = to_float(cv2.resize(weighted, quarter, interpolation=cv2.INTER_AREA))
    fill = cv2.resize(to_unsigned(spread(small), pixels.dtype.type), (width, height))
    fill[..., -1] = 0
    return np.where(seen, pixels, fill)
