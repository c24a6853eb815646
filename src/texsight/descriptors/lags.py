"""How a texture differs from itself as it is shifted: coarseness, and binary periodicity."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from texsight.descriptors.pieces import DIRECTIONS, Channels, Piece, by_channel, pieces, too_small
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.entry import ImageSource
from texsight.options import check_whole
from texsight.transforms.compiling import compiled

_DIRECTIONS = np.array(DIRECTIONS)
_MAX_REACH_PX = 1024
_TILE_PX = 512
_LEAST_OVERLAP = 0.25  # Of the pixels, this share must have a partner for a shift to count.
_FLAT_VARIANCE = 1e-6
_NEARLY_DEEPEST = 0.1


def coarseness(
    image: Image,
    *,
    reach_px: int = 128,
    channels: Channels = "auto",
    mask: ImageSource | None = None,
) -> Doubles:
    """For each channel and four directions, the distance at which correlation falls to 1/e."""
    check_whole("reach_px", reach_px, 2, _MAX_REACH_PX)
    lags = np.unique(np.rint(np.minimum(1.15 ** np.arange(52), reach_px))).astype(np.int64)
    parts = partial(pieces, image, mask, channels, side=_TILE_PX)
    variances = _variances(parts(margin=0))
    curves = _differences(parts(margin=reach_px), _DIRECTIONS, lags, mask, "'coarseness'")
    found = [
        [_fall(lags, 1 - curve / (2 * variance)) for curve in own]
        if variance > _FLAT_VARIANCE
        else [0.0] * len(own)
        for own, variance in zip(curves, variances, strict=True)
    ]
    return by_channel(np.array(found) * np.hypot(*_DIRECTIONS.T), channels)


def binary_periodicity(
    image: Image,
    *,
    reach_px: int = 128,
    channels: Channels = "auto",
    mask: ImageSource | None = None,
) -> Doubles:
    """For each channel, the period and its strength across, and then down."""
    check_whole("reach_px", reach_px, 2, _MAX_REACH_PX)
    parts = partial(pieces, image, mask, channels, side=_TILE_PX)
    cuts = _halving_levels(parts(margin=0))[:, None, None]
    binary = (
        replace(each, planes=(each.planes > cuts).astype(np.float32))
        for each in parts(margin=reach_px + 1)
    )
    curves = _differences(binary, _DIRECTIONS[::2], np.arange(1, reach_px + 2), mask, "'bcm'")
    return by_channel(np.array([[_period(curve) for curve in own] for own in curves]), channels)


def _own_values(piece: Piece) -> Floats:
    """(1 or 3, N)"""
    planes, inside = piece.planes.reshape(len(piece.planes), -1), piece.inside.ravel()
    return planes if inside.all() else planes.compress(inside, axis=1)


def _variances(parts: Iterable[Piece]) -> Doubles:
    sums, count = np.zeros((2, 1)), 0
    for values in (_own_values(each).astype(np.float64) for each in parts):
        sums = sums + np.stack([values.sum(axis=1), np.einsum("cn,cn->c", values, values)])
        count += values.shape[1]
    return np.asarray(sums[1] / count - (sums[0] / count) ** 2)


def _halving_levels(parts: Iterable[Piece]) -> Floats:
    """The median, moved to the side of its ties that parts the pixels more evenly."""
    counts = np.zeros((1, 2**16))
    for values in map(_own_values, parts):
        levels = np.rint(values * 257).clip(0, 2**16 - 1).astype(np.intp)
        counts = counts + [np.bincount(each, minlength=2**16) for each in levels]
    below = counts.cumsum(axis=1)
    return np.asarray((np.abs(2 * below - below[:, -1:]).argmin(axis=1) + 0.5) / 257, np.float32)


def _differences(
    parts: Iterable[Piece], directions: Image, lags: Image, mask: ImageSource | None, name: str
) -> Doubles:
    """(1 or 3, directions, lags): mean squared differences, NaN where too few pixels overlap."""
    steps = (directions[:, None] * lags[:, None]).reshape(-1, 2)
    sums, pixels = np.zeros((1, 2, len(steps))), 0
    for piece in parts:
        weights = piece.inside.astype(np.float32)
        sums = sums + [_squared_steps(plane, weights, piece.box, steps) for plane in piece.planes]
        pixels += int(np.count_nonzero(piece.inside[piece.own]))
    squares, pairs = sums.reshape(len(sums), 2, len(directions), -1).swapaxes(0, 1)
    counts = np.logical_and.accumulate(pairs >= _LEAST_OVERLAP * pixels, axis=2)
    if not counts[..., 0].all():
        raise too_small(mask, "patch of neighbouring pixels", name)
    return np.asarray(squares / np.where(counts, pairs, np.nan))


def _fall(lags: Image, correlations: Doubles) -> float:
    """Where they first reach 1/e, or else the last lag that counts."""
    known = np.append(1, correlations[np.isfinite(correlations)])
    places = np.append(0, lags)
    for index in np.flatnonzero(known <= 1 / math.e):
        pair = [index, index - 1]
        return float(np.interp(1 / math.e, known[pair], places[pair]))
    return float(places[len(known) - 1])


def _period(unlike: Doubles) -> tuple[float, float]:
    """The first dip that is nearly the deepest, from the share of unlike pairs at lags from 1."""
    unlike = unlike[np.isfinite(unlike)]
    dips = 1 + np.flatnonzero((unlike[1:-1] < unlike[:-2]) & (unlike[1:-1] <= unlike[2:]))
    if not len(dips):
        return 0.0, 0.0
    is_deep = unlike[dips] <= unlike[dips].min() + _NEARLY_DEEPEST * np.ptp(unlike)
    first = dips[is_deep.argmax()]
    return float(first + 1), max(float(1 - unlike[first] / unlike.mean()), 0.0)


@compiled
def _squared_steps(plane: Floats, weights: Floats, box: tuple[int, ...], steps: Image) -> Doubles:
    """(2, steps): the sum of squared differences, and the number of pairs. No step goes up."""
    top, bottom, left, right = box
    (height, width), sums = plane.shape, np.zeros((2, len(steps)))
    for y in range(top, bottom):
        for index in range(len(steps)):
            down, across = steps[index]
            start, stop = max(left, -across), min(right, width - across)
            if y + down >= height or stop <= start:
                continue
            a, b = plane[y, start:stop], plane[y + down, start + across :]
            u, v = weights[y, start:stop], weights[y + down, start + across :]
            squares = pairs = np.float32(0)
            for x in range(len(a)):
                squares += u[x] * v[x] * (a[x] - b[x]) * (a[x] - b[x])
                pairs += u[x] * v[x]
            sums[0, index] += squares
            sums[1, index] += pairs
    return sums
