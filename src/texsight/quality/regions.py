"""Pooling an error over an image so that a large plain area cannot hide local damage."""

import cv2
import numpy as np

from texsight.imaging.arrays import Floats
from texsight.transforms.tiling import Window

CELL_PX = 16


def cell_grid(shape: tuple[int, ...]) -> Floats:
    """Zeros, one for each cell of an image. A part of a cell at the border counts as a whole."""
    return np.zeros((-(-shape[0] // CELL_PX), -(-shape[1] // CELL_PX)), np.float32)


def cells_in(grid: Floats, window: Window) -> Floats:
    """A view of the cells of a window that starts at a multiple of their size."""
    rows, columns = (slice(part.start // CELL_PX, -(-part.stop // CELL_PX)) for part in window)
    return grid[rows, columns]


def busy_mean(squares: Floats) -> float:
    """The mean of the cells, each weighed by its own error, so that flawless ones do not count."""
    cells = squares.astype(np.float64)
    return float(np.square(cells).sum() / max(cells.sum(), 1e-30))


def worst_mean(squares: Floats) -> float:
    """The mean of the worst 32 px region."""
    return float(cv2.blur(squares, (2, 2), borderType=cv2.BORDER_REPLICATE).max())
