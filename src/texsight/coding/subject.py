"""An image made ready to be compressed: its pixels, its role, and what a format must hold."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image

from texsight.coding.roles import role_of
from texsight.coding.settings import Settings
from texsight.errors import ImageError
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image, has_alpha, is_opaque, to_float, to_unsigned
from texsight.imaging.entry import ImageSource, as_image
from texsight.imaging.formats import SIGNATURE_BYTES, identify
from texsight.imaging.reading import open_image, read_image
from texsight.imaging.strips import map_strips, strips
from texsight.quality.repainting import colour_of

_MAY_MOVE = "png", "gif", "webp", "avif"


@dataclass(frozen=True, eq=False)
class Subject:
    """What is to be stored."""

    pixels: Image
    """(H, W, C) at 8 or 16 bits, without an opaque alpha, and with one channel if grey."""
    role: str
    alpha_is_opacity: bool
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
        stored = read_image(image, data=role != "colour")
        with open_image(image) as file:
            format = identify(file.read(SIGNATURE_BYTES))
            if format in _MAY_MOVE and _is_animated(file, format):
                raise ImageError("it is an animation, of which only the first frame would be kept")
            file.seek(0)
            source = (format, file.read()) if format in settings.formats else None
        image = stored
    role = "colour" if role == "auto" else role
    pixels = np.atleast_3d(as_image(image, min_side=1))
    bits = _bits(pixels, settings.bits, role, is_file=is_file)
    if bits < 8 * pixels.itemsize:
        source = None
    pixels = _simplest(
        map_strips(lambda s: to_unsigned(s, np.uint8 if bits == 8 else np.uint16), pixels)
    )
    is_opacity = has_alpha(pixels) and role == "colour" and settings.alpha == "opacity"
    return Subject(_bled(pixels) if is_opacity else pixels, role, is_opacity, source)


def _is_animated(file: BinaryIO, format: str) -> bool:
    PIL.Image.init()
    file.seek(0)
    return bool(getattr(PIL.Image.OPEN[format.upper()][0](file, ""), "is_animated", False))


def _bits(pixels: Image, most: int | None, role: str, *, is_file: bool) -> int:
    """Integers keep their depth. An array of floats states none, so it gets what its role needs."""
    stored = 8 * int(pixels.itemsize)
    if most is not None:
        return min(stored, most)
    if pixels.dtype.kind != "f" and stored <= 16:
        return stored
    if pixels.dtype.kind == "f" and not is_file:
        off = (
            np.abs(to_float(s) - to_float(to_unsigned(s, np.uint8))).max() for s in strips(pixels)
        )
        return 8 if role == "colour" or all(each < 0.5 / 65535 for each in off) else 16
    kind = "floating-point" if pixels.dtype.kind == "f" else f"{stored}-bit"
    raise ImageError(f"no output can hold its {kind} values; set bits to 16 or 8 to round them")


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
    fill = cv2.resize(to_unsigned(_spread(small), pixels.dtype.type), (width, height))
    fill[..., -1] = 0
    return np.where(seen, pixels, fill)


def _spread(weighted: Floats) -> Floats:
    """Premultiplied colours, with what each place lacks taken from a coarser copy."""
    height, width = weighted.shape[:2]
    weight = weighted[..., -1:]
    if height * width == 1:
        return np.asarray(weighted / np.maximum(weight, 1e-12), np.float32)
    coarser = _spread(resized(weighted, (-(-height // 2), -(-width // 2))))
    return np.asarray(weighted + (1 - weight) * resized(coarser, (height, width)), np.float32)
