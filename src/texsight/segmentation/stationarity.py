"""Whether a region is one texture throughout, and which of its cells hold something else."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from texsight.imaging.appearance import opponent_planes
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.segmentation.cells import CELL_PX, by_cell, grid_of
from texsight.segmentation.marks import Ink, stroke_energy
from texsight.transforms.filters import blur
from texsight.transforms.tiling import appearance_tiles

STATIONARY = 0.5
"""From this stationarity up, a region with some grain is a texture."""

_TILE_PX, _MARGIN_PX = 512, 32
_NOISE = 0.002
_FAINTEST, _SMOOTH = 0.004, 0.01  # A band's RMS contrast, of full scale.
_HALF_VARIATION = 0.3  # In the logarithm of contrast, from part to part of a region.
_FAINTEST_LINES = 0.0005
_PARTS = 16
_STRANGE = 6.0  # Robust standard deviations.
_LEAST_CELLS = 12


@dataclass(frozen=True, eq=False)
class Cells:
    """A picture's statistics in squares of `CELL_PX`."""

    energies: Floats
    """(rows, columns, 6): the mean square of slopes down and across, at three scales."""
    extremes: Floats
    """(rows, columns, 6): the least and the most of luma and two chromas, lightly smoothed."""
    strokes: Floats
    """As `stroke_energy`."""
    inked: Mask

    @classmethod
    def of(cls, image: Image) -> "Cells":
        found = np.zeros((*grid_of(image.shape), 13), np.float32)
        ink = Ink(grid_of(image.shape))
        for window, inner, piece in appearance_tiles(image, _TILE_PX, _MARGIN_PX):
            top, left = (part.start // CELL_PX for part in window)
            luma, *chromas = opponent_planes(piece)
            planes = []
            for sigma in (0.7, 1.6, 3.6):
                soft = blur(luma, sigma)
                slopes = (cv2.Sobel(soft, -1, dx, 1 - dx, scale=sigma / 4) for dx in (0, 1))
                planes += [by_cell(np.square(slope[inner])) for slope in slopes]
            square = np.ones((CELL_PX, CELL_PX), np.uint8)
            for plane in (luma, *chromas):
                soft = blur(plane, 1)[inner]
                both = (bound(soft, square, anchor=(0, 0)) for bound in (cv2.erode, cv2.dilate))
                planes += [np.asarray(each[::CELL_PX, ::CELL_PX], np.float32) for each in both]
            place = found[top:, left:][: len(planes[0]), : planes[0].shape[1]]
            place[..., : len(planes)] = np.dstack(planes)  # A grey piece has no chromas.
            place[..., -1] = stroke_energy(luma[inner])
            ink.add(piece[inner], luma[inner], top, left)
        return cls(found[..., :6], found[..., 6:12], found[..., 12], ink.cells())

    def contrast(self, region: Mask) -> float:
        """The typical RMS contrast at the two finer scales."""
        return float(np.sqrt(np.median(self.energies[region][:, :4].mean(axis=1))))

    def strangers(self, region: Mask) -> Mask:
        """The cells that stand out from the region: more contrast or less, or another colour."""
        traits = np.dstack([np.log(self.energies + _NOISE**2) / 2, self.extremes])
        weight = _local(region.astype(np.float32)[..., None])
        # Against their surroundings, so that lighting is no stranger.
        traits[..., 6:] -= _local(traits[..., 6:] * region[..., None]) / np.maximum(weight, 1e-6)
        low, middle, high = np.quantile(traits[region], [0.1, 0.5, 0.9], axis=0)
        floor = np.repeat([0.1, 0.004], 6)
        above, below = (np.maximum(gap / 1.28, floor) for gap in (high - middle, middle - low))
        scores = np.maximum((traits - middle) / above, (middle - traits) / below)
        worst = scores.max(axis=2) * region
        # An object's faint edge may lie in the next cell.
        beside = cv2.dilate((worst > _STRANGE).view(np.uint8), np.ones((3, 3), np.uint8))
        lines = cv2.blur(np.sqrt(self.strokes) * region, (3, 3))
        usual, most = np.quantile(lines[region], [0.5, 0.9])
        lettered = lines - usual > _STRANGE * max((most - usual) / 1.28, _FAINTEST_LINES)
        written = cv2.dilate((self.inked | lettered).view(np.uint8), np.ones((3, 3), np.uint8))
        return np.asarray((worst * beside > _STRANGE / 2) | (region & (written > 0)))

    def stationarity(self, region: Mask) -> float:
        """From 0 to 1: how alike some sixteen parts of the region are in their contrasts."""
        if region.sum() < _LEAST_CELLS:
            return 0.0
        side = max(2, round(math.sqrt(region.sum() / _PARTS)))
        weight = cv2.blur(region.astype(np.float32), (side, side))
        sums = cv2.blur(self.energies * region[..., None], (side, side))
        counted = region & (weight >= min(0.5, weight[region].max()))
        levels = np.log(np.maximum(sums[counted], 0) / weight[counted][:, None] + _NOISE**2) / 2
        return float(0.5 ** (levels.var(axis=0).mean() / _HALF_VARIATION**2))

    def is_hazy(self, region: Mask) -> bool:
        """Whether it has little grain beside its soft shading, as clouds do."""
        fine, _, coarse = np.sqrt(np.median(self.energies[region].reshape(-1, 3, 2).mean(2), 0))
        return bool(fine < _SMOOTH and coarse > 2 * fine)

    def verdict(self, region: Mask, *, is_pattern: bool = False) -> tuple[float, Mask]:
        """The region's stationarity, and its cells of texture; none if it is not one.

        The parts of a pattern differ if they are smaller than its primitive.
        """
        if not region.any():
            return 0.0, region
        usual = region & ~self.strangers(region)
        stationarity = self.stationarity(usual)
        is_even = stationarity >= STATIONARY or (is_pattern and bool(usual.any()))
        is_texture = is_even and self.contrast(usual) >= _FAINTEST
        return stationarity, usual & is_texture


def _local(planes: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(planes, (0, 0), 5), np.float32).reshape(planes.shape)
