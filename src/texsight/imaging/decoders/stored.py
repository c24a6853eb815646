"""What a decoder hands back, and what decoders share."""

import logging
import struct
from dataclasses import dataclass
from typing import Literal

import numpy as np

from texsight.imaging.arrays import Image
from texsight.imaging.strips import map_strips

Model = Literal["grey", "rgb", "cmyk", "lab"]
COLOUR_CHANNELS: dict[Model, int] = {"grey": 1, "rgb": 3, "cmyk": 4, "lab": 3}

ENDS_EARLY = "it ends before its pixels do"

log = logging.getLogger("texsight.imaging")

_ORIENTATION_TAG = 274


@dataclass(frozen=True)
class Stored:
    """A file's samples, and what the file says about them."""

    pixels: Image
    """(H, W) or (H, W, C), writable. The channels of the colour model come first."""
    model: Model | None = None
    """None for grey or RGB, whichever the number of channels implies."""
    alpha: bool = True
    """Whether the next channel, if there is one, is alpha."""
    profile: bytes | None = None
    code_points: tuple[int, int] | None = None
    """The primaries and the transfer function of ITU-T H.273, which then count for the profile."""
    orientation: int = 1
    """As in Exif and TIFF."""
    linear: bool = False
    premultiplied: bool = False


def to_full_range(pixels: Image, bits: int) -> Image:
    """Unsigned samples of fewer bits than their type, scaled in place to fill the type."""
    if pixels.dtype.kind != "u" or bits == 8 * pixels.itemsize:
        return pixels
    scale = np.iinfo(pixels.dtype).max / (2**bits - 1)
    return map_strips(lambda strip: np.rint(strip * scale).astype(strip.dtype), pixels, reuse=True)


def from_palette(indices: Image, palette: Image) -> Image:
    """The row of `palette` that each of the (H, W) indices names."""
    return map_strips(lambda strip: palette.take(strip, axis=0, mode="clip"), indices)


def exif_orientation(exif: bytes) -> int:
    """The orientation in an Exif block; 1 if there is none, or the block is damaged."""
    if not exif:
        return 1
    exif = exif.removeprefix(b"Exif\0\0")
    order = "<" if exif.startswith(b"II") else ">"
    try:
        (directory,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, directory)
        for entry in range(directory + 2, directory + 2 + 12 * count, 12):
            tag, _, _, value = struct.unpack_from(f"{order}HHIH", exif, entry)
            if tag == _ORIENTATION_TAG:
                return int(value)
    except struct.error:
        log.info("ignored a damaged Exif block")
    return 1
