"""The grid of squares in which textures are checked and replaced."""

from collections.abc import Callable

import cv2
import numpy as np

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.imaging.masks import Mask
from texsight.transforms.rectangles import largest_window
from texsight.transforms.tiling import Window, tiles, with_margin

CELL_PX = 16
_TILE_PX, _MARGIN_PX = 512, 4 * CELL_PX


def grid_of(shape: tuple[int, ...]) -> tuple[int, int]:
    """Rows and columns of cells. The last of each may reach past the picture."""
    return -(-shape[0] // CELL_PX), -(-shape[1] // CELL_PX)


def by_cell(plane: Image) -> Floats:
    """Each cell's mean."""
    rows, columns = grid_of(plane.shape)
    below, beside = rows * CELL_PX - plane.shape[0], columns * CELL_PX - plane.shape[1]
    whole = cv2.copyMakeBorder(plane, 0, below, 0, beside, cv2.BORDER_REFLECT)
    return resized(np.asarray(whole, np.float32), (rows, columns))


def by_tiles(measure: Callable[..., list[Floats]], *images: Image) -> Floats:
    """(N, rows, columns): planes of cells, measured on one piece of the images at a time."""
    found = None
    for window in tiles(images[0].shape, _TILE_PX):
        pieces = [with_margin(image, window, _MARGIN_PX) for image in images]
        planes = np.stack(measure(*(piece for _, piece in pieces)))
        if found is None:
            found = np.zeros((len(planes), *grid_of(images[0].shape)), np.float32)
        there, here = (
            [slice(part.start // CELL_PX, -(-part.stop // CELL_PX)) for part in each]
            for each in (window, pieces[0][0])
        )
        found[:, *there] = planes[:, *here]
    return np.asarray(found)


def by_pixel(cells: Image, shape: tuple[int, ...]) -> Image:
    """Each cell's value at each of its pixels."""
    return cells.repeat(CELL_PX, axis=0)[: shape[0]].repeat(CELL_PX, axis=1)[:, : shape[1]]


def cells_within(labels: Image) -> Image:
    """The label of each cell that has only one, and −1 for the others."""
    square = np.ones((CELL_PX, CELL_PX), np.uint8)
    low, high = (
        f(labels, square, anchor=(0, 0))[::CELL_PX, ::CELL_PX] for f in (cv2.erode, cv2.dilate)
    )
    return np.where(low == high, low.astype(np.int16), -1)


def window_in(region: Mask, shape: tuple[int, ...]) -> Window | None:
    """The pixels of the largest rectangle of cells, if that is large enough to measure."""
    whole = region[: shape[0] // CELL_PX, : shape[1] // CELL_PX]
    found = largest_window(whole, MIN_SIDE_PX // CELL_PX)
    if found is None:
        return None
    rows, columns = (slice(int(part.start) * CELL_PX, int(part.stop) * CELL_PX) for part in found)
    return rows, columns
