"""A picture, or a part of one, as the encoder knows it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from texsight.coding.txs.guarding import Cover, cover_of
from texsight.coding.txs.guides import thinned
from texsight.coding.txs.plan import CELL_PX, Patchwork
from texsight.coding.txs.wrapping import Wraps, wraps_of
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.segmentation.cells import grid_of
from texsight.segmentation.stationarity import Cells
from texsight.transforms.tiling import Window

EVEN = 0.8
"""The stationarity of a material."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Scene:
    pixels: Image
    plain: Image
    """The decoded file of `compress`, which stands for the exemplars as they will be decoded."""
    cells: Cells
    cover: Cover
    costs: Floats
    """An estimate of each cell's bytes."""
    wraps: Wraps
    is_even: bool
    """Whether all of the picture seems to be one material."""

    @classmethod
    def of(cls, pixels: Image, plain: Image, plain_size: int) -> "Scene":
        cells = Cells.of(pixels)
        bits = np.log2(1 + cells.energies[..., :2].mean(axis=2) / 0.006**2) + 0.2
        return cls(
            pixels=pixels,
            plain=plain,
            cells=cells,
            cover=cover_of(pixels),
            costs=np.asarray(bits * plain_size / bits.sum(), np.float32),
            wraps=wraps_of(pixels),
            is_even=cells.stationarity(np.ones_like(cells.inked)) >= EVEN,
        )

    def part(self, box: Window) -> "Scene":
        """`box` is in cells."""
        window = tuple(slice(each.start * CELL_PX, each.stop * CELL_PX) for each in box)
        costs = self.costs[box]
        down, across = np.equal(costs.shape, self.costs.shape) & self.wraps
        return replace(
            self,
            pixels=self.pixels[window],
            plain=self.plain[window],
            cells=Cells(*(each[box] for each in vars(self.cells).values())),
            cover=Cover(*(each[box] for each in self.cover)),
            costs=costs,
            wraps=(bool(down), bool(across)),
        )


def box_of(region: Mask, alignment_px: int) -> Window:
    """The cells of a region and their neighbours, from a multiple of `alignment_px`."""
    left, top, width, height = cv2.boundingRect(region.astype(np.uint8))
    step = alignment_px // CELL_PX
    rows, columns = (
        slice(max(start - 1, 0) // step * step, start + length + 1)
        for start, length in ((top, height), (left, width))
    )
    return rows, columns


def placed(work: Patchwork, box: Window, shape: tuple[int, ...]) -> Patchwork:
    """A patchwork of a part, in the whole picture."""
    cells = np.zeros(grid_of(shape), bool)
    cells[box] = work.cells
    origin = np.array([each.start * CELL_PX for each in box])
    before = origin // work.guide_px
    after = -(-np.array(shape[:2]) // work.guide_px) - before - work.guide.shape[:2]
    guide = np.pad(work.guide, [*zip(before, after, strict=True), (0, 0)], "edge")
    work = replace(work, cells=cells, guide=guide, corners=work.corners + origin * (not work.noise))
    return replace(work, guide=thinned(work))
