"""Two images of one size side by side, a tile at a time, for the metrics that compare pixels."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import luma
from texsight.imaging.arrays import Floats, Image
from texsight.options import check_choice
from texsight.transforms.tiling import Window, appearance_tiles

_TILE_PX = 256  # A tile's planes stay in the processor's cache.

Levels = NDArray[np.uint16]
"""A map with 0..1 stored as 0..65535: half the memory of floats, which few callers ask for."""


def paired_planes(
    reference: Image, test: Image, channels: str, margin: int = 0
) -> Iterator[tuple[Window, Window, list[tuple[Floats, Floats]]]]:
    """What `appearance_tiles` gives, with a pair of planes for each channel.

    There are three pairs, or one for `"grey"` and wherever both pieces are grey.
    """
    check_choice("channels", channels, ("rgb", "grey"))
    pieces = (appearance_tiles(image, _TILE_PX, margin) for image in (reference, test))
    for (window, inner, first), (_, _, second) in zip(*pieces, strict=True):
        if channels == "grey" or first.ndim == second.ndim == 2:
            yield window, inner, [(luma(first), luma(second))]
        else:
            yield window, inner, list(zip(_rgb(first), _rgb(second), strict=True))


def store(part: Levels, values: Floats, gain: float = 1.0) -> None:
    """Write `gain` times the values, clipped to 0..1, into a part of a map."""
    cv2.addWeighted(values, 65535 * gain, values, 0, 0, part, cv2.CV_16U)


def _rgb(pixels: Floats) -> list[Floats]:
    if pixels.ndim == 2:
        return [pixels] * 3
    return [np.asarray(plane, np.float32) for plane in cv2.split(pixels)]
