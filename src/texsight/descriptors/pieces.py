"""What a descriptor reads: the chosen channels of the masked part of an image, a tile at a time.

A piece with no colour in it has one plane. Sums over pieces therefore broadcast: they have one
channel while the picture is grey, and three from the first coloured piece on.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.errors import ImageError, OptionError
from texsight.imaging.appearance import appearance, luma
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.entry import ImageSource
from texsight.imaging.masks import as_mask
from texsight.options import check_choice
from texsight.transforms.tiling import Window, appearance_tiles, with_margin

Channels = Literal["auto", "grey", "rgb"]
Flags = NDArray[np.uint8]

DIRECTIONS = (0, 1), (1, 1), (1, 0), (1, -1)
"""(dy, dx): to the right, and then clockwise."""

# glibc returns freed memory to the system once it is twice the largest block freed so far. Freeing
# one large, untouched block first saves every tile from faulting its pages in again.
np.empty(2**24, np.uint8)


@dataclass(frozen=True, eq=False)
class Piece:
    """A tile, with as much of its margin as the image has."""

    planes: Floats
    """(1 or 3, H, W) in grey levels of 0..255, and 0 outside the mask."""
    inside: Flags
    """(H, W): 1 in the mask, else 0."""
    own: Window
    """The tile itself. Every pixel is one piece's own."""
    origin: tuple[int, int]
    """The (y, x) of the piece's first pixel, from the corner of the mask's bounding box."""

    @property
    def box(self) -> tuple[int, ...]:
        """`own` as top, bottom, left and right, for compiled loops."""
        return tuple(end for each in self.own for end in (each.start, each.stop))


def pieces(
    image: Image, mask: ImageSource | None, channels: Channels, *, side: int, margin: int
) -> Iterator[Piece]:
    """The pieces that cover the mask. A rectangular mask gives the same as a crop."""
    check_choice("channels", channels, get_args(Channels))
    chosen = None
    if mask is not None:
        chosen = as_mask(mask, image.shape)
        rows, columns = (np.flatnonzero(chosen.any(axis=axis)) for axis in (1, 0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        image, chosen = image[box], chosen[box]
    for window, own, pixels in appearance_tiles(image, side, margin):
        if chosen is None:
            inside = np.ones(pixels.shape[:2], np.uint8)
        elif (inside := with_margin(chosen, window, margin)[1].astype(np.uint8)).any():
            # What is left may be grey, though colour lay beside it.
            pixels = appearance(cv2.copyTo(pixels, inside))
        else:
            continue
        # The name is reused so that no earlier stage is held while the piece is in use.
        pixels = np.atleast_3d(luma(pixels) if channels == "grey" else pixels)
        pixels = np.multiply(pixels.transpose(2, 0, 1), 255, order="C")
        origin = window[0].start - own[0].start, window[1].start - own[1].start
        yield Piece(pixels, inside, own, origin)


def as_pairs(name: str, given: Iterable[tuple[Any, Any]], wanted: str) -> list[tuple[Any, Any]]:
    """Refuses an option that is not one or more pairs."""
    try:
        pairs = [(first, second) for first, second in given]
    except (TypeError, ValueError):
        pairs = []
    if not pairs:
        raise OptionError(f"{name} is {given!r}; pass pairs of {wanted}")
    return pairs


def too_small(mask: ImageSource | None, lacking: str, name: str, option: str = "") -> ImageError:
    """The refusal of a region in which nothing can be counted."""
    return ImageError(
        f"the {'image' if mask is None else 'mask'} holds no {lacking}, which {name} needs; "
        f"use a larger one{f', or smaller {option}' if option else ''}"
    )


def channel_count(channels: Channels, found: int) -> int:
    """How many channels a vector describes, when its pieces had at most `found` planes."""
    return 3 if channels == "rgb" else found


def by_channel(features: Doubles, channels: Channels) -> Doubles:
    """(1 or 3, ...) features as one vector, a channel after another."""
    count = channel_count(channels, len(features))
    return np.broadcast_to(features, (count, *features.shape[1:])).flatten()


def eroded(inside: Flags, shape: Flags) -> Flags:
    """1 where `shape`, laid with its middle on the pixel, covers only pixels that are inside."""
    return np.asarray(
        cv2.erode(inside, shape, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)), np.uint8
    )
