"""From the cues' departures to one map, in which 1 is the threshold of a flaw."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats
from texsight.transforms.compiling import compiled

OUTLINE = 0.7
"""A flaw extends as far as its heat is above this."""

_HALO = np.ones((11, 11), np.uint8)


class Limits(NamedTuple):
    """A cue's usual value, and how far below and above it a flaw begins."""

    centre: float
    below: float
    above: float


def heat_of(judged: Iterable[tuple[Floats, Limits]], shape: tuple[int, ...]) -> Floats:
    """The furthest departure at each pixel."""
    by_size: dict[tuple[int, ...], Floats] = {}
    for values, limits in judged:
        if values.shape not in by_size:
            by_size[values.shape] = np.zeros_like(values)
        _heat_up(by_size[values.shape].ravel(), values.ravel(), np.array(limits, np.float32))
    finest_first = sorted(by_size.values(), key=np.size, reverse=True)
    return resized(reduce(_joined, finest_first), (shape[0], shape[1]))


def ranges_of(values: Floats, count: int) -> Floats:
    """(3, blocks): the least, mean and greatest in up to `count` by `count` blocks."""
    return _ranges(values, min(count, values.shape[0]), min(count, values.shape[1]))


def _joined(fine: Floats, coarse: Floats) -> Floats:
    """The greater. But a coarse statistic's halo is cooled around what a finer one has outlined."""
    wide = resized(coarse, fine.shape)
    if fine.max() > 1:
        is_found = resized((fine > 1).astype(np.float32), coarse.shape) > 0
        near = np.asarray(cv2.dilate(is_found.astype(np.float32), _HALO), np.float32)
        wide = np.where((resized(near, fine.shape) > 0) & (fine <= 1), np.minimum(wide, 0.6), wide)
    return np.maximum(fine, wide)


@compiled
def _heat_up(heat: Floats, values: Floats, limits: Floats) -> None:
    centre, below, above = limits[0], -np.float32(1) / limits[1], np.float32(1) / limits[2]
    for index in range(len(heat)):
        gap = values[index] - centre
        heat[index] = max(heat[index], gap * below, gap * above)


@compiled
def _ranges(values: Floats, rows: int, columns: int) -> Floats:
    (height, width), ranges = values.shape, np.empty((3, rows * columns), np.float32)
    for row in range(rows):
        band = values[row * height // rows : (row + 1) * height // rows]
        lows, sums, highs = band[0].copy(), band[0].copy(), band[0].copy()
        for y in range(1, len(band)):
            for x in range(width):
                value = band[y, x]
                lows[x], sums[x], highs[x] = (
                    min(lows[x], value),
                    sums[x] + value,
                    max(highs[x], value),
                )
        for column in range(columns):
            left, right = column * width // columns, (column + 1) * width // columns
            low, total, high = lows[left], 0.0, highs[left]
            for x in range(left, right):
                low, total, high = min(low, lows[x]), total + sums[x], max(high, highs[x])
            block = row * columns + column
            ranges[0, block], ranges[2, block] = low, high
            ranges[1, block] = total / (len(band) * (right - left))
    return ranges
