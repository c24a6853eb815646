"""A region's lighting and large-scale colour."""

import cv2
import numpy as np

from texsight.imaging.appearance import resized, spread
from texsight.imaging.arrays import Image, to_float, to_unsigned
from texsight.imaging.masks import Mask
from texsight.segmentation.cells import by_pixel

_COARSE_PX = 16


def guide_of(pixels: Image, region: Mask, guide_px: int) -> Image:
    """The mean of the region's own pixels around each node, carried on smoothly past its edge."""
    rows, columns = (-(-length // guide_px) for length in pixels.shape[:2])
    own = by_pixel(region, pixels.shape).view(np.uint8)
    planes = [*(pixels[..., channel] * own for channel in range(pixels.shape[2])), 255 * own]
    margins = (0, rows * guide_px - len(own)), (0, columns * guide_px - own.shape[1])
    nodes = np.dstack(
        [resized(to_float(np.pad(each, margins)), (rows, columns)) for each in planes]
    )
    seen = nodes[..., -1:].copy()
    nodes *= np.minimum(4, 1 / np.maximum(seen, 1e-6))  # A quarter of a square speaks for it.
    guide = to_unsigned(spread(nodes)[..., :-1], np.uint8)
    if guide_px < _COARSE_PX:  # Under so much detail, fewer levels are not seen.
        green = guide[..., guide.shape[2] // 2, None].astype(np.int16)
        coarse = (green + 2) // 4 * 4 + (guide - green + 2) // 4 * 4
        guide = coarse.clip(0, 252).astype(np.uint8)
    # Far from the region, each node repeats its left neighbour, which costs nothing to store.
    needed = cv2.dilate((seen[..., 0] > 0).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    latest = np.maximum.accumulate(np.where(needed.ravel(), np.arange(needed.size), 0))
    return guide.reshape(needed.size, -1)[latest].reshape(guide.shape)
