"""Lettering and drawn lines, which can be as even as a texture but must not be taken for one."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from texsight.imaging.arrays import Floats, Image, to_unsigned
from texsight.imaging.masks import Mask
from texsight.segmentation.cells import CELL_PX, by_cell, grid_of
from texsight.transforms.filters import blur

_BIN_BITS = 4
_BINS, _PLACES = 2 ** (3 * _BIN_BITS), 2 ** (_BIN_BITS * np.arange(3))
_PRESENT, _STROKE = 2, 7  # Pixels of one colour in a cell.
_RARE = 0.06  # Of all cells.
_REACH, _RUN, _RUN_PX = 2, 3, 36  # Within so many cells: this many strokes, of this many pixels.
_STANDS_OUT = 0.18  # From the cell's mean luma.
_LINE, _UNEVEN = np.ones((1, 9), np.uint8), 2.0
_TWO_TONED = 0.62
_INKED = 0.04  # The least RMS contrast of writing.


class Ink:
    """Finds the cells with a stroke of one colour that stands out, and that other cells lack."""

    def __init__(self, grid: tuple[int, int]) -> None:
        self._grid, self._presence = grid, np.zeros(_BINS)
        self._strokes: list[Image] = []  # Each has a row, a column, a colour and a size.

    def add(self, pixels: Floats, luma: Floats, top: int, left: int) -> None:
        """A tile, which starts at this cell."""
        rows, columns = grid_of(luma.shape)
        levels = np.atleast_3d(to_unsigned(pixels, np.uint8) >> (8 - _BIN_BITS))
        y, x = np.arange(len(luma))[:, None] // CELL_PX, np.arange(luma.shape[1]) // CELL_PX
        keys = (y * columns + x) * _BINS + np.broadcast_to(levels, (*luma.shape, 3)) @ _PLACES
        counts = np.bincount(keys.ravel(), minlength=rows * columns * _BINS).reshape(-1, _BINS)
        self._presence += np.count_nonzero(counts >= _PRESENT, axis=0)
        apart = np.abs(luma - by_cell(luma)[y, x]) > _STANDS_OUT
        found, sizes = np.unique(keys[apart], return_counts=True)
        places = np.unravel_index(found[sizes >= _STROKE], (rows, columns, _BINS))
        self._strokes.append(
            np.column_stack([places[0] + top, places[1] + left, places[2], sizes[sizes >= _STROKE]])
        )

    def cells(self) -> Mask:
        """Specks of several colours are part of a texture. Writing and lines go on in one."""
        strokes, inked = np.concatenate(self._strokes), np.zeros(self._grid, bool)
        strokes = strokes[self._presence[strokes[:, 2]] < _RARE * inked.size]
        # Strokes of other colours are set far apart.
        places = KDTree(strokes[:, :3] * (1, 1, 2 * _REACH))
        for near in places.query_ball_tree(places, _REACH, p=np.inf):
            if len(near) >= _RUN and strokes[near, 3].sum() >= _RUN_PX:
                inked[strokes[near, 0], strokes[near, 1]] = True
        return inked


def print_contrast(luma: Floats) -> Floats:
    """For each cell, the contrast around it if that is ink on a ground, and else 0.

    Two tones give a bimodality coefficient, (skewness² + 1)/kurtosis, near 1; noise gives a third.
    """
    detail = luma - blur(luma, 8)
    squares = detail * detail
    powers = squares, squares * detail, squares * squares
    second, third, fourth = (cv2.blur(by_cell(each), (5, 5)).astype(np.float64) for each in powers)
    second = np.maximum(second, 1e-12)
    is_print = third**2 / second + second**2 > _TWO_TONED * fourth
    return np.asarray(np.sqrt(second) * (is_print & (second > _INKED**2)), np.float32)


def stroke_energy(luma: Floats) -> Floats:
    """For each cell, the mean square contrast of thin lines of one tone, upright or level.

    Letters have them even where their tone is one of the texture's own.
    """
    total = np.zeros_like(luma)
    if min(luma.shape) < _LINE.size:  # A speck would pass for a line, or have no flank at all.
        return by_cell(total)
    flanks = np.array([[1], [0], [0], [0], [1]], np.uint8)
    for line, sides in ((_LINE, flanks), (_LINE.T, flanks.T)):
        low, high = cv2.erode(luma, line), cv2.dilate(luma, line)
        mean = cv2.blur(luma, line.shape[::-1])
        apart = np.maximum(low - cv2.dilate(mean, sides), cv2.erode(mean, sides) - high)
        total += np.square(np.maximum(apart - _UNEVEN * (high - low), 0))
    return by_cell(total)
