"""A region's lighting and large-scale colour."""

import cv2
import numpy as np

from texsight.coding.txs.plan import CELL_PX, Patchwork, blocks_of
from texsight.imaging.appearance import spread
from texsight.imaging.arrays import Image, to_unsigned
from texsight.imaging.masks import Mask

STEP_PX = CELL_PX // 2
_COARSE_PX = 16


def means_of(pixels: Image, region: Mask) -> Image:
    """For each square of `STEP_PX`, the region's colour times its share of it, and that share."""
    rows, columns = (2 * length for length in region.shape)
    below, beside = rows * STEP_PX - len(pixels), columns * STEP_PX - pixels.shape[1]
    whole = cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_REFLECT)
    means = cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA) / np.float32(255)
    own = region.repeat(2, axis=0).repeat(2, axis=1)
    return np.asarray(np.dstack([means, own]) * own[..., None])


def guide_of(means: Image, shape: tuple[int, ...], guide_px: int) -> Image:
    """The mean of the region's own pixels around each node, carried on smoothly past its edge."""
    rows, columns = (-(-length // guide_px) for length in shape[:2])
    step = guide_px // STEP_PX
    means = np.pad(means, ((0, step), (0, step), (0, 0)))[: rows * step, : columns * step]
    nodes = means.reshape(rows, step, columns, step, -1).mean(axis=(1, 3))
    nodes *= np.minimum(4, 1 / np.maximum(nodes[..., -1:], 1e-6))  # A quarter speaks for a square.
    guide = to_unsigned(spread(nodes)[..., :-1], np.uint8)
    if guide_px < _COARSE_PX:  # Under so much detail, fewer levels are not seen.
        green = guide[..., guide.shape[2] // 2, None].astype(np.int16)
        coarse = (green + 2) // 4 * 4 + (guide - green + 2) // 4 * 4
        guide = coarse.clip(0, 252).astype(np.uint8)
    return guide


def thinned(work: Patchwork) -> Image:
    """Its guide, in which each node that no patch reads repeats the last: that costs nothing."""
    starts = blocks_of(work.cells, work.block_px) * work.block_px - work.overlap_px
    if not work.noise:
        starts = np.concatenate([starts, work.corners])
    needed, half = np.zeros(work.guide.shape[:2], bool), work.guide_px // 2
    firsts = np.maximum(starts - half, 0) // work.guide_px
    ends = (starts + work.patch_px - 1 - half) // work.guide_px + 2
    for top, left, bottom, right in np.hstack([firsts, ends]).tolist():
        needed[top:bottom, left:right] = True
    latest = np.maximum.accumulate(np.where(needed.ravel(), np.arange(needed.size), 0))
    return work.guide.reshape(needed.size, -1)[latest].reshape(work.guide.shape)
