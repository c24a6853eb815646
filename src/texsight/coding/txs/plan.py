"""What a packed file holds. docs/txs-format.md is its specification."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.imaging.arrays import Image
from texsight.imaging.masks import Mask

CELL_PX = 16  # The format's own, which stays if segmentation's changes.
FEATHER_PX = 4
TILE_PX = 256
UNIT_GAIN = 16
UNIT_TINT = 64


@dataclass(frozen=True, eq=False)
class Noise:
    """A texture without pixels."""

    statistics: PortillaStatistics
    """Of its luma's detail, around one half."""
    tint: tuple[int, ...]
    """How far each channel follows that, in parts of `UNIT_TINT`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Patchwork:
    """One synthesized region: a guide's tones, plus the detail of patches."""

    cells: Mask
    """Which squares of `CELL_PX` it fills."""
    block_px: int
    overlap_px: int
    """How far a patch reaches past its block on every side."""
    guide_px: int
    guide: Image
    """(rows, columns, C) bytes: the tone at the middle of each square of `guide_px`."""
    corners: NDArray[np.int64]
    """For each block, the (y, x) at which its patch starts in the picture, or in the noise."""
    gains: NDArray[np.uint8]
    """For each block, its patch's contrast, in parts of `UNIT_GAIN`."""
    noise: Noise | None = None

    @property
    def patch_px(self) -> int:
        return self.block_px + 2 * self.overlap_px


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """A whole file."""

    size: tuple[int, int]
    picture: bytes
    """A standard image file, blank where a patchwork goes."""
    is_data: bool = False
    """Whether the picture is a map to which its colour profile, if any, does not apply."""
    is_grey: bool = False
    """Whether it is grey, though its format may store it as colour."""
    tqm: tuple[float, ...]
    """The original's regularity and granularity, as in the thesis; none if it is tiny."""
    patchworks: tuple[Patchwork, ...] = ()


def blocks_of(cells: Mask, block_px: int) -> NDArray[np.intp]:
    """The (row, column) of each block that holds any of the cells, in reading order."""
    step = block_px // CELL_PX
    rows, columns = (np.arange(0, length, step) for length in cells.shape)
    return np.argwhere(np.logical_or.reduceat(np.logical_or.reduceat(cells, rows), columns, axis=1))
