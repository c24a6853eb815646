"""Full-resolution work on a large image, a tile at a time."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import appearance
from texsight.imaging.arrays import Floats, Image, is_opaque, to_float

Window = tuple[slice, slice]
"""Rows and columns."""


def tiles(shape: tuple[int, ...], side: int) -> Iterator[Window]:
    """Windows of at most `side` squared pixels that cover `shape`, each from a multiple of `side`.

    They are longer than `side` where the shape is thinner than it.
    """
    height, width = shape[:2]
    rows, columns = side * max(1, side // width), side * max(1, side // height)
    for top in range(0, height, rows):
        for left in range(0, width, columns):
            yield slice(top, min(top + rows, height)), slice(left, min(left + columns, width))


def area(window: Window) -> int:
    """The number of pixels in a window."""
    rows, columns = window
    return int((rows.stop - rows.start) * (columns.stop - columns.start))


def centre(planes: Floats, window: Window) -> NDArray[np.float64]:
    """Takes from each plane its mean in the window, in place, and returns the means.

    Products of centred planes keep their digits; the means are put back in float64.
    """
    means = np.array([cv2.mean(plane[window])[0] for plane in planes], np.float32)
    planes -= means[:, None, None]
    return means.astype(np.float64)


def with_margin(image: Image, window: Window, margin: int) -> tuple[Window, Image]:
    """The window's place in a piece, and that piece: a view with up to `margin` pixels more."""
    rows, columns = window
    top, left = max(rows.start - margin, 0), max(columns.start - margin, 0)
    inner = (
        slice(rows.start - top, rows.stop - top),
        slice(columns.start - left, columns.stop - left),
    )
    return inner, image[top : rows.stop + margin, left : columns.stop + margin]


def lacking_margin(inner: Window, shape: tuple[int, ...], margin: int) -> list[tuple[int, int]]:
    """What a piece from `with_margin` lacks before and after each axis, where the image ended."""
    sides = zip(inner, shape, strict=False)
    return [(margin - span.start, margin - (side - span.stop)) for span, side in sides]


def middle(image: Image, side: int) -> Image:
    """A view of the central square, cut short where the image is smaller."""
    top, left = (max(length - side, 0) // 2 for length in image.shape[:2])
    return image[top : top + side, left : left + side]


def appearance_tiles(
    image: Image, side: int, margin: int
) -> Iterator[tuple[Window, Window, Floats]]:
    """`appearance(image)` in overlapping pieces, without ever holding the whole.

    Yields a tile's window, then what `with_margin` gives. A piece with no colour in it is (H, W).
    """
    seen = appearance_within(image, side)
    for window in tiles(image.shape, side):
        inner, piece = with_margin(image, window, margin)
        yield window, inner, seen(piece)


def appearance_within(image: Image, side: int) -> Callable[[Image], Floats]:
    """`appearance` for pieces of this image, with the backdrop that the whole image has."""
    backdrop = _backdrop(image, side)

    def seen(piece: Image) -> Floats:
        if backdrop is not None:
            piece = to_float(piece)
            alpha = piece[..., -1:]
            piece = piece[..., :-1] * alpha + (1 - alpha) * backdrop
        return appearance(piece)

    return seen


def _backdrop(image: Image, side: int) -> Floats | None:
    """What shows through transparent parts, if there are any. It depends on the whole image."""
    if is_opaque(image):
        return None
    totals = np.zeros(image.shape[2])
    for window in tiles(image.shape, side):
        tile = to_float(image[window]).astype(np.float64)
        alpha = tile[..., -1].copy()
        tile[..., -1] = 1
        totals += np.tensordot(alpha, tile)
    # One pixel of the mean visible colour beside a transparent one has the same backdrop.
    probe = np.array([[totals / max(totals[-1], 1e-12), np.zeros_like(totals)]])
    return np.asarray(appearance(probe)[0, 1])
