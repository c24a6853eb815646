"""A large image in pieces that are each small enough for a steerable pyramid."""

from collections.abc import Iterator

import numpy as np

from texsight.imaging.appearance import appearance
from texsight.imaging.arrays import Floats, Image
from texsight.transforms.steerable import grid
from texsight.transforms.tiling import Window, appearance_within, tiles

_TILE_PX = 1024
_WIDEST_MARGIN_PX = 256


def steerable_tiles(
    image: Image, scales: int, whole_px: int = 1536
) -> Iterator[tuple[Window, Window, Floats]]:
    """Each tile's window, its place in a piece, and that piece of `appearance(image)`.

    An image of at most `whole_px` squared pixels is one piece. Otherwise margins hold the filters
    of up to five scales, and wrap around the image as its whole pyramid would.
    """
    height, width = image.shape[:2]
    if height * width <= whole_px**2:
        whole = slice(0, height), slice(0, width)
        yield whole, whole, appearance(image)
        return
    margin, seen = min(8 << scales, _WIDEST_MARGIN_PX), appearance_within(image, _TILE_PX)
    for window in tiles(image.shape, _TILE_PX):
        (rows, down), (columns, across) = map(_widened, window, (height, width), (margin, margin))
        piece = np.concatenate([np.hstack([image[y, x] for x in across]) for y in down])
        yield window, (rows, columns), seen(piece)


def on_grid(window: Window, scale: int) -> Window:
    """A window of pixels, on the grid of a scale."""
    rows, columns = window
    top, left = grid((rows.start, columns.start), scale)
    bottom, right = grid((rows.stop, columns.stop), scale)
    return slice(top, bottom), slice(left, right)


def _widened(span: slice, side: int, margin: int) -> tuple[slice, list[slice]]:
    """A span's place among its margins, and the runs of pixels that make up the three."""
    if span.stop - span.start == side:
        return span, [span]
    start, stop = span.start - margin, span.stop + margin
    runs = [slice(max(start - k, 0), max(stop - k, 0)) for k in (-side, 0, side)]
    return slice(margin, margin + span.stop - span.start), runs
