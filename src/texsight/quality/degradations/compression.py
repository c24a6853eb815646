"""JPEG and JPEG 2000 as degradations: there and back, at a quality or at a rate.

Only the visible colours are coded. Alpha, and what lies under alpha 0, stay as they are.
"""

import bisect
import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import imagecodecs
import numpy as np
import PIL.Image

from texsight.errors import ImageError, OptionError
from texsight.imaging.arrays import Image, has_alpha, to_float, to_unsigned
from texsight.imaging.strips import map_strips
from texsight.imaging.writing import encode_image
from texsight.options import check_positive
from texsight.quality.repainting import colour_of, is_grey, repainted, visible_colours

_QUALITY = 30
_QUALITIES = range(1, 101)
_JPEG2000_MAX_PIXELS = 2**26  # Its encoder holds some 40 bytes for each.
_RATE_ATTEMPTS = 6
_HALF_A_DEEP_LEVEL = 0.5 / 65535


@dataclass(frozen=True)
class Coded:
    """An image, and its colours as a file."""

    original: Image
    data: bytes
    decode: Callable[[bytes], Image]
    quality: int | None

    @property
    def bpp(self) -> float:
        """The whole file's bits for each pixel."""
        return 8 * len(self.data) / math.prod(self.original.shape[:2])

    def image(self) -> Image:
        """The original with the file's colours."""
        colours = np.atleast_3d(self.decode(self.data))
        if (colours.dtype, colours.size) == (self.original.dtype, self.original.size):
            return colours.reshape(self.original.shape)
        return repainted(self.original, lambda window: to_float(colours[window]))


def jpeg(image: Image, *, quality: int | None = None, bpp: float | None = None) -> Image:
    """Through JPEG at a quality (30 by default), or at the best that takes at most `bpp`."""
    return as_jpeg(image, quality=quality, bpp=bpp).image()


def jpeg2000(image: Image, *, quality: int | None = None, bpp: float | None = None) -> Image:
    """Through JPEG 2000 at a quality (30 by default), or in at most `bpp` bits a pixel."""
    return as_jpeg2000(image, quality=quality, bpp=bpp).image()


def as_jpeg(image: Image, *, quality: int | None = None, bpp: float | None = None) -> Coded:
    """The file behind `jpeg`."""
    quality = _checked(quality, bpp)
    pixels = _to_code(image, deep=False)
    encode = lru_cache(8)(lambda level: encode_image(pixels, "jpeg", quality=level))
    if bpp is not None:
        quality = bisect.bisect(
            _QUALITIES, _bytes(image, bpp), key=lambda level: len(encode(level))
        )
        if quality == 0:
            raise _out_of_reach("JPEG", image, bpp, len(encode(1)))
    return Coded(image, encode(quality), imagecodecs.jpeg8_decode, quality)


def as_jpeg2000(image: Image, *, quality: int | None = None, bpp: float | None = None) -> Coded:
    """The file behind `jpeg2000`."""
    quality = _checked(quality, bpp)
    if math.prod(image.shape[:2]) > _JPEG2000_MAX_PIXELS:
        raise ImageError(
            f"the image is {image.shape[1]}x{image.shape[0]} px, over JPEG 2000's limit here of "
            f"{_JPEG2000_MAX_PIXELS:,} pixels (8192x8192); crop it, or use jpeg"
        )
    # The one encoder that takes a rate takes 16 bits only in grey.
    pixels = _to_code(image, deep=(bpp is None or is_grey(image)) and _needs_16_bits(image))
    if bpp is None:
        data = encode_image(pixels, "jpeg2000", quality=quality)
    else:
        data = _jpeg2000_within(pixels, bpp)
    return Coded(image, data, lambda data: imagecodecs.jpeg2k_decode(data, planar=False), quality)


CODERS: dict[str, Callable[..., Coded]] = {"jpeg": as_jpeg, "jpeg2000": as_jpeg2000}
"""By the name that the degradation and its format share."""


def _checked(quality: int | None, bpp: float | None) -> int | None:
    """The quality to use, or None at a rate."""
    if bpp is not None:
        check_positive("bpp", bpp)
        if quality is not None:
            raise OptionError(f"quality is {quality!r} and bpp is {bpp}; pass only one of them")
        return None
    if quality is not None and not (isinstance(quality, int | np.integer) and 1 <= quality <= 100):
        raise OptionError(
            f"quality is {quality!r}; pass a whole number from 1 to 100, or a rate as bpp"
        )
    return quality or _QUALITY


def _bytes(image: Image, bpp: float) -> float:
    return float(bpp) * math.prod(image.shape[:2]) / 8


def _out_of_reach(codec: str, image: Image, bpp: float, fewest_bytes: int) -> ImageError:
    lowest = math.ceil(1000 * fewest_bytes / _bytes(image, 1)) / 1000
    return ImageError(
        f"{codec} cannot reach {bpp:g} bpp on this image: its smallest file has {fewest_bytes:,} "
        f"bytes; pass a bpp of at least {lowest:g}"
    )


def _jpeg2000_within(pixels: Image, bpp: float) -> bytes:
    """The encoder's rate leaves out some headers, so what it overshoots is taken off its aim."""
    budget = aim = _bytes(pixels, bpp)
    for attempt in range(1, _RATE_ATTEMPTS + 1):
        buffer = io.BytesIO()
        PIL.Image.fromarray(pixels).save(
            buffer,
            "JPEG2000",
            quality_layers=[max(1.0, pixels.nbytes / max(1.0, 0.999 * aim - 20))],
            irreversible=True,
            mct=int(pixels.ndim == 3),
        )
        if buffer.tell() <= budget:
            return buffer.getvalue()
        if aim <= 0:
            break
        aim = 0 if attempt == _RATE_ATTEMPTS - 1 else aim - attempt * (buffer.tell() - budget)
    raise _out_of_reach("JPEG 2000", pixels, bpp, buffer.tell())


def _needs_16_bits(image: Image) -> bool:
    return image.itemsize > 1 and any(
        np.abs(to_float(colours) - to_float(to_unsigned(colours, np.uint8))).max(initial=0)
        > _HALF_A_DEEP_LEVEL
        for colours in visible_colours(image)
    )


def _to_code(image: Image, *, deep: bool) -> Image:
    """The picture as (H, W) or (H, W, 3) integers, with its mean colour where it is hidden."""
    channels = 0 if is_grey(image) else slice(3)
    fill = _mean_colour(image) if has_alpha(image) and image[..., -1].min() <= 0 else None

    def levels(strip: Image) -> Image:
        colour = colour_of(strip)
        if fill is not None:
            colour = np.where(strip[..., -1:] > 0, to_float(colour), fill)
        return to_unsigned(colour[..., channels], np.uint16 if deep else np.uint8)

    return map_strips(levels, image)


def _mean_colour(image: Image) -> Image:
    total, count = np.zeros(colour_of(image).shape[2]), 0
    for colours in visible_colours(image):
        rows = to_float(colours).reshape(-1, len(total))
        total, count = total + rows.sum(axis=0, dtype=np.float64), count + len(rows)
    return (total / max(count, 1)).astype(np.float32)
