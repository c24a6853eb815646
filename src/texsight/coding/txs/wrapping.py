"""Keeping a tile a tile: what lies along one edge must go on along the opposite one."""

from typing import NamedTuple

import numpy as np

from texsight.coding.txs.plan import CELL_PX
from texsight.imaging.arrays import Image
from texsight.imaging.masks import Mask

Wraps = tuple[bool, bool]
"""Whether a picture tiles downwards, and across."""

_NEAR_PX = 16
_JUMP = 1.5  # Times the largest step between lines near the edges.


class Span(NamedTuple):
    """Blocks along one axis that share one long patch."""

    start_px: int
    """Negative if it begins at the far edge."""
    length_px: int
    offsets: dict[int, int]
    """Where each block starts in it."""


def wraps_of(pixels: Image) -> Wraps:
    def tiles(lines: Image) -> bool:
        around = np.concatenate([lines[-_NEAR_PX:], lines[:_NEAR_PX]]).astype(np.int16)
        steps = np.abs(np.diff(around, axis=0)).mean(axis=(1, 2))
        return bool(steps[_NEAR_PX - 1] <= _JUMP * np.delete(steps, _NEAR_PX - 1).max())

    return tiles(pixels), tiles(pixels.swapaxes(0, 1))


def paired(cells: Mask, wraps: Wraps) -> Mask:
    """Less the cells on an edge that have none opposite."""
    cells = cells.copy()
    for lines, wrap in zip((cells, cells.T), wraps, strict=True):
        if wrap:
            lines[[0, -1]] = lines[0] & lines[-1]
    return cells


def joinable(cells: Mask, wraps: Wraps, shape: tuple[int, ...], block: int, overlap: int) -> Mask:
    """Less the rim, where the last block is too thin to hide the patch before it."""
    cells = cells.copy()
    for lines, wrap, length in zip((cells, cells.T), wraps, shape, strict=False):
        if wrap and 0 < length % block < overlap:
            lines[0] = lines[(length - overlap) // CELL_PX :] = False
    return paired(cells, wraps)


def spans_of(length: int, block_px: int, *, wrap: bool) -> list[Span]:
    last = (length - 1) // block_px
    spans = [Span(index * block_px, block_px, {index: 0}) for index in range(last + 1)]
    if not (wrap and last):
        return spans
    rest = length - last * block_px
    return [Span(-rest, rest + block_px, {last: 0, 0: rest}), *spans[1:-1]]


def joined(guide: Image, wraps: Wraps) -> Image:
    """With the same tones along opposite edges."""
    guide = guide.copy()
    for lines, wrap in zip((guide, guide.swapaxes(0, 1)), wraps, strict=True):
        if wrap:
            lines[[0, -1]] = np.rint(lines[[0, -1]].mean(axis=0))
    return guide
