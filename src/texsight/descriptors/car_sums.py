"""The sums of products that a causal autoregressive model is estimated from.

Over a whole plane that is 0 outside the mask, the sum of products of two neighbours depends only
on the lag between them. So one table of lagged sums serves every pair in every scan direction,
less the rim: the few positions whose neighbourhood lies partly outside. All sums are in double
precision, which is exact for an 8-bit picture.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.descriptors.pieces import Flags, Piece, eroded
from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.compiling import compiled

Indices = NDArray[np.intp]

REACH = 3
_STEPS = range(-REACH, REACH + 1)
NEIGHBOURS = sorted(
    ((dy, dx) for dy in _STEPS for dx in _STEPS if (dy, dx) < (0, 0) and dy**2 + dx**2 <= REACH**2),
    key=lambda step: (step[0] ** 2 + step[1] ** 2, -step[0], step[1]),
)
"""The 14 (dy, dx) that a scan by rows has passed, nearest first."""

# From a scan's (line, place in the line) to (y, x): rows, columns downwards, columns upwards.
_SCANS = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, 1], [-1, 0]]])
_OFFSETS = np.array([*NEIGHBOURS, (0, 0)]) @ _SCANS
MARGIN = 2 * REACH
"""How far beyond a piece's own pixels its sums reach."""
_GROUP = 8  # Lags that share one pass over the pixels.
_BATCH = 264  # Not a power of two, so that the rows of a batch do not evict one another.


@dataclass(frozen=True, eq=False)
class Sums:
    """One scan's sums over the pixels whose whole neighbourhood is inside.

    There are M models of C channels each. Of the 15 positions, the pixel itself is the last.
    """

    count: int
    total: Doubles
    """(M, C): of the pixels."""
    products: Doubles
    """(M, 15, C, 15, C)."""
    last_place: tuple[int, ...]
    last: Doubles
    """(M, 15, C): the values around the pixel that is scanned last."""

    def __add__(self, other: "Sums") -> "Sums":
        later = max(self, other, key=lambda sums: sums.last_place)
        totals = self.total + other.total, self.products + other.products
        return Sums(self.count + other.count, *totals, later.last_place, later.last)


def scan_sums(piece: Piece, *, joint: bool) -> list[Sums]:
    """The piece's part of each scan's sums, for one `joint` model or for one a channel.

    A part means nothing alone: those of all pieces add up to the image's sums.
    """
    inside = np.pad(piece.inside, MARGIN)
    width = inside.shape[1]
    frame = _framed(piece.planes).reshape(1 if joint else len(piece.planes), -1, inside.size)
    rows, columns = (slice(own.start + MARGIN, own.stop + MARGIN) for own in piece.own)
    lags, lag_index, forwards = _lags(width)
    starts = np.arange(rows.start, rows.stop) * width + columns.start
    table, total = _lagged_sums(frame, starts, columns.stop - columns.start, lags)
    # Where the image ends, the piece also answers for the positions just beyond it.
    share = tuple(
        slice(own.start if own.start > MARGIN else 0, own.stop if own.stop < end - MARGIN else end)
        for own, end in zip((rows, columns), inside.shape, strict=True)
    )
    near = np.zeros_like(inside)
    near[share] = cv2.dilate(inside, np.ones((len(_STEPS),) * 2, np.uint8))[share]

    found = []
    for scan, offsets in enumerate(_OFFSETS):
        shape = np.zeros((len(_STEPS),) * 2, np.uint8)
        shape[tuple((offsets + REACH).T)] = 1
        whole = eroded(inside, shape) & near
        steps = offsets @ (width, 1)
        rim, rim_total = _neighbourhood_sums(frame, np.flatnonzero(near > whole), steps)
        pairs = table[..., lag_index[scan]]
        products = np.where(forwards[scan], pairs, pairs.swapaxes(1, 2)).transpose(0, 3, 1, 4, 2)
        products = products - (np.tril(rim) + np.tril(rim, -1).mT).reshape(products.shape)
        count = cv2.countNonZero(whole)
        last = _scanned_last(whole, scan) if count else np.array([MARGIN, MARGIN])
        place = tuple(_SCANS[scan] @ (last + piece.origin)) if count else ()
        around = frame[..., last @ (width, 1) + steps].mT
        found.append(Sums(count, total - rim_total, products, place, around))
    return found


def _framed(planes: Floats) -> Doubles:
    frame = np.empty((len(planes), *(side + 2 * MARGIN for side in planes.shape[1:])))
    frame[:, :MARGIN] = frame[:, -MARGIN:] = frame[..., :MARGIN] = frame[..., -MARGIN:] = 0
    frame[:, MARGIN:-MARGIN, MARGIN:-MARGIN] = planes
    return frame


def _scanned_last(whole: Flags, scan: int) -> Indices:
    left, top, width, height = cv2.boundingRect(whole)
    if scan == 0:
        return np.array([top + height - 1, np.flatnonzero(whole[top + height - 1])[-1]])
    ys = np.flatnonzero(whole[:, left + width - 1])
    return np.array([ys[-1 if scan == 1 else 0], left + width - 1])


@lru_cache(maxsize=32)
def _lags(width: int) -> tuple[Indices, Indices, NDArray[np.bool_]]:
    """The lags needed, as steps through flattened rows; each pair's lag; and if it is forwards."""
    steps = _OFFSETS @ (width, 1)
    between = steps[:, None, :] - steps[:, :, None]
    lags, index = np.unique(np.abs(between), return_inverse=True)
    return np.pad(lags, (0, -len(lags) % _GROUP)), index.reshape(between.shape), between >= 0


@compiled
def _lagged_sums(
    frame: Doubles, starts: Indices, length: int, lags: Indices
) -> tuple[Doubles, Doubles]:
    """Over the runs of `length` from each start: (M, C, C, lags) products, and (M, C) values."""
    models, channels, _ = frame.shape
    table = np.zeros((models, channels, channels, len(lags)))
    totals = np.zeros((models, channels))
    for model in range(models):
        for start in starts:
            for first in range(channels):
                here = frame[model, first, start : start + length]
                total = 0.0
                for x in range(length):
                    total += here[x]
                totals[model, first] += total
                for second in range(channels):
                    there = frame[model, second, start:]
                    sums = table[model, first, second]
                    for at in range(0, len(lags), _GROUP):
                        _add_group(here, there, lags, at, sums)
    return table, totals


@compiled
def _add_group(here: Doubles, there: Doubles, lags: Indices, at: int, sums: Doubles) -> None:
    """Adds to `sums` the products of `here` with `there`, moved by each of a group of lags."""
    a, b = there[lags[at] :], there[lags[at + 1] :]
    c, d = there[lags[at + 2] :], there[lags[at + 3] :]
    e, f = there[lags[at + 4] :], there[lags[at + 5] :]
    g, h = there[lags[at + 6] :], there[lags[at + 7] :]
    sa = sb = sc = sd = se = sf = sg = sh = 0.0
    for x in range(len(here)):
        value = here[x]
        sa, sb, sc, sd = sa + value * a[x], sb + value * b[x], sc + value * c[x], sd + value * d[x]
        se, sf, sg, sh = se + value * e[x], sf + value * f[x], sg + value * g[x], sh + value * h[x]
    for index, found in enumerate((sa, sb, sc, sd, se, sf, sg, sh)):
        sums[at + index] += found


@compiled
def _neighbourhood_sums(frame: Doubles, places: Indices, steps: Indices) -> tuple[Doubles, Doubles]:
    """Over the places: the lower triangle of (M, 15·C, 15·C) products, and (M, C) values."""
    models, channels, _ = frame.shape
    size = len(steps) * channels
    rows = np.arange(size + _GROUP) * _BATCH
    products, totals = np.zeros((models, size, len(rows))), np.zeros((models, channels))
    batch = np.zeros(len(rows) * _BATCH)
    for model in range(models):
        for start in range(0, len(places), _BATCH):
            count = min(_BATCH, len(places) - start)
            for row in range(size):
                plane, step = frame[model, row % channels], steps[row // channels]
                here, total = batch[rows[row] : rows[row] + count], 0.0
                for index in range(count):
                    here[index] = plane[np.uint64(places[start + index] + step)]
                    total += here[index]
                if step == 0:
                    totals[model, row % channels] += total
                for at in range(0, row + 1, _GROUP):
                    _add_group(here, batch, rows, at, products[model, row])
    return products[:, :, :size], totals
