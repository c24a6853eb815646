"""From patchworks to pixels, in integers alone.

This is version 1 of the format. It shares no code with the synthesizers, so that work on them
cannot change an old file's picture, and it must itself never give other pixels.
"""

from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import cv2
import numpy as np

from texsight.coding.txs.plan import CELL_PX, FEATHER_PX, UNIT_GAIN, Patchwork, blocks_of
from texsight.imaging.arrays import Image

_SOFT = 4  # A seam's blend, in steps.
_FULL = FEATHER_PX + 1
_SQUARE_PX, _REMEMBERED = 64, 1024


def paint(canvas: Image, picture: Image, work: Patchwork, noise: Image | None) -> None:
    """Lay a patchwork on `canvas`. Its patches come from `picture`, or from the signed `noise`."""
    block, overlap, side = work.block_px, work.overlap_px, work.patch_px
    blocks = blocks_of(work.cells, block)
    first, last = blocks.min(axis=0), blocks.max(axis=0)
    layer = np.zeros((*((last - first) * block + side), canvas.shape[2]), np.uint8)
    above: dict[int, Image] = {}
    listed = zip(blocks.tolist(), work.corners.tolist(), work.gains.tolist(), strict=True)
    previous, (top, left) = None, (first * block - overlap).tolist()

    @lru_cache(_REMEMBERED)
    def details(row: int, column: int) -> Image:
        """Of every patch that starts in this square of the picture."""
        y, x = row * _SQUARE_PX, column * _SQUARE_PX
        part = picture[y : y + _SQUARE_PX + side, x : x + _SQUARE_PX + side]
        return np.subtract(part, tones(work, y, x, *part.shape[:2]), dtype=np.int16)

    for row, group in groupby(listed, key=lambda each: each[0][0]):
        ground, patches = tones(work, row * block - overlap, left, side, layer.shape[1]), {}
        for (_, column), (y, x), gain in group:
            if noise is None:
                detail = details(y // _SQUARE_PX, x // _SQUARE_PX)[
                    y % _SQUARE_PX :, x % _SQUARE_PX :
                ]
            else:
                detail = noise[y:, x:]
            patch = (gain * detail[:side, :side].astype(np.int32) + UNIT_GAIN // 2) // UNIT_GAIN
            patch += ground[:, (column - first[1]) * block :][:, :side]
            patches[column] = patch.clip(0, 255)
        weights = _seam_weights(patches, above if previous == row - 1 else {}, 2 * overlap)
        for (column, patch), weight in zip(patches.items(), weights, strict=True):
            part = layer[(row - first[0]) * block :, (column - first[1]) * block :][:side, :side]
            part[:] = _mixed(part, patch, weight, _SOFT)
        above, previous = patches, row
    layer = layer[max(-top, 0) : len(canvas) - top, max(-left, 0) : canvas.shape[1] - left]
    window = np.s_[max(top, 0) :, max(left, 0) :]
    under = canvas[window][: len(layer), : layer.shape[1]]
    weight = coverage(work.cells, canvas.shape)[window][: len(layer), : layer.shape[1]]
    for start in range(0, len(layer), block):
        old, new, share = map(itemgetter(slice(start, start + block)), (under, layer, weight))
        old[:] = _mixed(old, new, share, _FULL)


def tones(work: Patchwork, top: int, left: int, height: int, width: int) -> Image:
    """The guide within a window, interpolated between its nodes and held at the last ones."""
    span = 2 * work.guide_px
    places = []
    for start, length, count in zip((top, left), (height, width), work.guide.shape, strict=False):
        halves = np.clip(
            2 * np.arange(start, start + length) + 1 - work.guide_px, 0, span * (count - 1)
        )
        before, beyond = np.divmod(halves, span)
        places.append((before, np.minimum(before + 1, count - 1), beyond.astype(np.int32)))
    (up, down, below), (near, far, beside) = places
    nodes = work.guide[up[0] : down[-1] + 1]
    rows = nodes[:, near] * (span - beside)[:, None] + nodes[:, far] * beside[:, None]
    total = (rows * span + span * span // 2)[up - up[0]]
    total += np.diff(rows, axis=0, append=rows[-1:])[up - up[0]] * below[:, None, None]
    return np.asarray(total // (span * span))


def coverage(cells: Image, shape: tuple[int, ...]) -> Image:
    """A patchwork's weight at each pixel: full in its cells, and 1 less at each step outside."""
    inside: Image = cells.view(np.uint8).repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)
    weight = inside.copy()
    for _ in range(FEATHER_PX):
        inside = cv2.dilate(inside, np.ones((3, 3), np.uint8))
        weight += inside
    return weight[: shape[0], : shape[1]]


def _mixed(old: Image, new: Image, weight: Image, full: int) -> Image:
    share = weight.astype(np.int16)[..., None].repeat(old.shape[2], axis=2)
    mixed: Image = (old * (full - share) + new.astype(np.int16) * share + full // 2) // full
    return mixed


def _seam_weights(patches: dict[int, Image], above: dict[int, Image], zone: int) -> Image:
    """For each patch of a row, how far it replaces what is there, from 0 to `_SOFT`."""
    side = len(next(iter(patches.values())))
    weights = np.full((len(patches), side, side), _SOFT, np.int32)
    errors, views = [], []
    for weight, (column, patch) in zip(weights, patches.items(), strict=True):
        if column - 1 in patches:
            errors.append(patch[:, :zone] - patches[column - 1][:, -zone:])
            views.append(weight[:, :zone])
        if column in above:
            errors.append((patch[:zone] - above[column][-zone:]).swapaxes(0, 1))
            views.append(weight[:zone].T)
    if errors:
        steps = np.stack(errors)[:, :, 1:-1]
        seams = 1 + _cheapest_paths(np.einsum("nyxc,nyxc->nyx", steps, steps))
        for view, seam in zip(views, seams, strict=True):
            np.minimum(view, (np.arange(zone) - seam[:, None] + 2).clip(0, _SOFT), out=view)
    return weights


def _cheapest_paths(errors: Image) -> Image:
    """Down each (length, width) plane, by steps of at most one column. Ties go to the lowest."""
    count, length, _ = errors.shape
    totals = np.pad(errors.astype(np.int64), ((0, 0), (0, 0), (1, 1)), constant_values=2**62)
    for row in range(1, length):
        before = totals[:, row - 1]
        totals[:, row, 1:-1] += np.minimum(
            np.minimum(before[:, :-2], before[:, 1:-1]), before[:, 2:]
        )
    paths, each = np.empty((count, length), np.intp), np.arange(count)[:, None]
    paths[:, -1] = totals[:, -1].argmin(axis=1)
    for row in range(length - 2, -1, -1):
        near = paths[:, row + 1, None] + (-1, 0, 1)
        paths[:, row] = near[:, 0] + totals[each, row, near].argmin(axis=1)
    return paths - 1
