"""Ojala, Pietikäinen and Mäenpää's local binary patterns (LBP)."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from texsight.descriptors.pieces import (
    Channels,
    Flags,
    as_pairs,
    by_channel,
    eroded,
    pieces,
    too_small,
)
from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.entry import ImageSource
from texsight.options import check_choice, check_positive, check_whole
from texsight.transforms.compiling import compiled

Variant = Literal["plain", "u2", "riu2"]
Circle = tuple[int, float]
"""The number of points, and the radius in pixels."""
Codes = NDArray[np.uint32]

_CIRCLES: dict[str, tuple[Circle, ...]] = {
    "plain": ((8, 1), (8, 3)),
    "u2": ((16, 2),),
    "riu2": ((8, 1), (24, 3)),
}
_MAX_POINTS = {"plain": 16, "u2": 32, "riu2": 32}
_MAX_RADIUS_PX = 64
_TILE_PX = 256


def lbp(
    image: Image,
    *,
    variant: Variant = "plain",
    circles: Sequence[Circle] | None = None,
    tie_levels: float = 0.001,
    channels: Channels = "auto",
    mask: ImageSource | None = None,
) -> Doubles:
    """For each channel and each circle, a histogram of patterns that adds up to 1."""
    check_choice("variant", variant, list(_CIRCLES))
    check_positive("tie_levels", tie_levels)
    rings = _CIRCLES[variant] if circles is None else _checked(circles, _MAX_POINTS[variant])
    margin = max(math.ceil(radius) for _, radius in rings)
    totals = [np.zeros((1, 1), np.int64) for _ in rings]
    for piece in pieces(image, mask, channels, side=_TILE_PX, margin=margin):
        for index, circle in enumerate(rings):
            reach = math.ceil(circle[1])
            counted = np.zeros_like(piece.inside)
            square = np.ones((2 * reach + 1,) * 2, np.uint8)
            counted[piece.own] = eroded(piece.inside, square)[piece.own]
            counts = [_histogram(p, counted, circle, variant, tie_levels) for p in piece.planes]
            totals[index] = totals[index] + counts
    if not all(counts.any() for counts in totals):
        raise too_small(mask, f"square of {2 * margin + 1} px", "'lbp'", "circles")
    shares = np.hstack([counts / counts.sum(axis=1, keepdims=True) for counts in totals])
    return by_channel(shares, channels)


def patterns(plane: Floats, circle: Circle, tie_levels: float) -> Codes:
    """Each pixel's code. Bit p is set if point p, anticlockwise from the right, is not darker.

    Codes are of no meaning where the circle leaves the plane.
    """
    corners, weights = _stencil(*circle)
    width = plane.shape[1]
    codes = np.zeros(plane.shape, np.uint32)
    reach, tie = math.ceil(circle[1]) * (width + 1), np.float32(min(tie_levels, 256))
    _set_bits(plane.ravel(), corners @ (width, 1), weights, reach, tie, codes.ravel())
    return codes


@lru_cache(maxsize=32)
def _stencil(points: int, radius: float) -> tuple[NDArray[np.intp], Floats]:
    """The (dy, dx) of the four pixels around each point, and their bilinear weights."""
    turns = 2 * np.pi * np.arange(points) / points
    places = np.round(radius * np.stack([-np.sin(turns), np.cos(turns)], 1), 9)[:, None]
    beyond = np.array([(0, 0), (0, 1), (1, 0), (1, 1)], bool)
    corners = np.where(beyond, np.ceil(places), np.floor(places))
    weights = np.where(beyond, places % 1, 1 - places % 1).prod(axis=2)
    return corners.astype(np.intp), weights.astype(np.float32)


def _histogram(
    plane: Floats, counted: Flags, circle: Circle, variant: Variant, tie_levels: float
) -> NDArray[np.int64]:
    codes, points = patterns(plane, circle, tie_levels).ravel(), circle[0]
    if variant == "plain":
        return _counts(codes, counted.ravel(), 2**points)
    _label_uniform(codes, points)
    counts = _counts(codes, counted.ravel(), points * (points - 1) + 3)
    if variant == "u2":
        return counts
    return np.concatenate([counts[:1], counts[1:-2].reshape(-1, points).sum(axis=1), counts[-2:]])


def _checked(circles: Sequence[Circle], max_points: int) -> tuple[Circle, ...]:
    pairs = as_pairs("circles", circles, "points and radius, such as [(8, 1), (8, 3)]")
    for points, radius in pairs:
        check_whole("a circle's number of points", points, 4, max_points)
        check_positive("a circle's radius", radius)
        if radius > _MAX_RADIUS_PX:
            raise OptionError(f"a circle's radius is {radius!r}; pass at most {_MAX_RADIUS_PX} px")
    return tuple((int(points), float(radius)) for points, radius in pairs)


@compiled
def _set_bits(
    values: Floats,
    steps: NDArray[np.intp],
    weights: Floats,
    reach: int,
    tie: np.float32,
    codes: Codes,
) -> None:
    """Works through the flattened plane in runs that stay in the processor's nearest cache."""
    run = 1024
    for start in range(reach, len(values) - reach, run):
        found = codes[start : min(start + run, len(values) - reach)]
        centres = values[start:]
        for point in range(len(steps)):
            bit, none = np.uint32(1 << point), np.uint32(0)
            a, b = values[start + steps[point, 0] :], values[start + steps[point, 1] :]
            c, d = values[start + steps[point, 2] :], values[start + steps[point, 3] :]
            wa, wb, wc, wd = weights[point]
            if wa == 1:
                for x in range(len(found)):
                    found[x] |= bit if a[x] - centres[x] >= -tie else none
                continue
            for x in range(len(found)):
                # Differences are interpolated, not values, so a flat patch gives exactly 0.
                v = centres[x]
                rise = wa * (a[x] - v) + wb * (b[x] - v) + wc * (c[x] - v) + wd * (d[x] - v)
                found[x] |= bit if rise >= -tie else none


@compiled
def _label_uniform(codes: Codes, points: int) -> None:
    """Numbers the patterns of at most one run of ones, by length and then turn; the rest last."""
    every = (1 << points) - 1
    for x in range(len(codes)):
        code = int(codes[x] & every)
        starts = code & ~((code << 1) | (code >> (points - 1)))
        turn = 0 if starts == 1 else points - _ones((starts - 1) & every)
        label = 1 + (_ones(code) - 1) * points + turn
        label = points * (points - 1) + 2 if starts & (starts - 1) else label
        codes[x] = 0 if code == 0 else points * (points - 1) + 1 if code == every else label


@compiled
def _ones(bits: int) -> int:
    bits -= (bits >> 1) & 0x55555555
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F
    bits += bits >> 8
    return (bits + (bits >> 16)) & 0x3F


@compiled
def _counts(labels: Codes, counted: Flags, bins: int) -> NDArray[np.int64]:
    counts = np.zeros(bins, np.int64)
    for x in range(len(labels)):
        counts[labels[x]] += counted[x]
    return counts
