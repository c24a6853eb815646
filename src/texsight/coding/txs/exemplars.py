"""Which parts of a region are sent as they are, for its patches to be cut from."""

import math

import cv2
import numpy as np

from texsight.imaging.masks import Mask
from texsight.segmentation.stationarity import Cells


def exemplar_cells(cells: Cells, region: Mask, share: float, least: int, most: int) -> Mask:
    """About `share` of the region, in squares of `least` to `most` cells a side.

    Each next square is the one that brings the statistics of all nearest to the region's.
    """
    traits = np.dstack([np.log(cells.energies + 1e-5), cells.extremes])
    traits = (traits - traits[region].mean(axis=0)) / (traits[region].std(axis=0) + 1e-3)
    traits = np.dstack([traits, (np.abs(traits) - np.abs(traits[region]).mean(axis=0))])
    chosen, wanted = np.zeros_like(region), share * region.sum()
    while (lacking := wanted - chosen.sum()) > (least**2 / 2 if chosen.any() else 0):
        for side in range(int(np.clip(round(math.sqrt(lacking)), least, most)), least - 1, -1):
            square = np.ones((side, side), np.uint8)
            free = (region & ~chosen).view(np.uint8)
            fits = cv2.erode(free, square, anchor=(0, 0), borderValue=(0,)) > 0
            if fits.any():
                break
        else:
            break
        sums = cv2.boxFilter(traits, -1, (side, side), anchor=(0, 0), normalize=False)
        misses = np.square(sums[fits] + traits[chosen].sum(axis=0)).sum(axis=1)
        top, left = np.argwhere(fits)[misses.argmin()]
        chosen[top : top + side, left : left + side] = True
    return chosen
