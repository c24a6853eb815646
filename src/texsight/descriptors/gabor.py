"""Manjunath and Ma's Gabor features, and Jain and Healey's opponent ones."""

import math
from collections.abc import Iterator
from itertools import combinations, product

import cv2
import numpy as np

from texsight.descriptors.pieces import Channels, Flags, Piece, by_channel, pieces
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.entry import ImageSource
from texsight.transforms.compiling import compiled
from texsight.transforms.gabor import MARGIN, ORIENTATIONS, SCALES, STEPS_PX, GaborBank, coverage
from texsight.transforms.tiling import lacking_margin

_TILE_PX = 512
_LEAST_POINTS = 1600  # A small region is sampled more finely than its bands need.
_SILENT_LEVELS = 1e-3  # A response below this is rounding error.


def gabor(image: Image, *, channels: Channels = "auto", mask: ImageSource | None = None) -> Doubles:
    """For each channel, scale and orientation: the mean and deviation of the magnitude."""
    area, totals = 0.0, np.zeros((1, SCALES, ORIENTATIONS, 2))
    for banks, grids, pixels in _filtered(image, mask, channels):
        sums = [
            _magnitude_sums(bank.response(scale, turn, step).view(np.float32), weights)
            for bank in banks
            for scale, (step, weights) in enumerate(grids)
            for turn in range(ORIENTATIONS)
        ]
        area, totals = area + pixels, totals + np.reshape(sums, (-1, *totals.shape[1:]))
    mean, square = np.moveaxis(totals / area, -1, 0)
    return by_channel(np.stack([mean, np.sqrt(np.maximum(square - mean**2, 0))], -1), channels)


def opponent_gabor(image: Image, *, mask: ImageSource | None = None) -> Doubles:
    """72 root mean square responses, then 180 differences between channels' unit responses."""
    # [m, n, 0] holds the products among the channels of scale m; [m, n, 1], with scale m + 1.
    area, totals = 0.0, np.zeros((SCALES, ORIENTATIONS, 2, 3, 3))
    for banks, grids, pixels in _filtered(image, mask, "rgb"):
        area += pixels
        for (scale, (step, weights)), turn in product(enumerate(grids), range(ORIENTATIONS)):
            here, *coarser = (
                [bank.response(other, turn, step).view(np.float32) for bank in banks]
                for other in range(scale, min(scale + 2, SCALES))
            )
            for index, there in enumerate([here, *coarser]):
                totals[scale, turn, index] += [[_dot(a, b, weights) for b in there] for a in here]
    totals /= area
    strengths = np.sqrt(np.einsum("mncc->cmn", totals[:, :, 0]))
    heard = strengths > _SILENT_LEVELS
    scaling = heard / np.maximum(strengths, _SILENT_LEVELS)
    opponents = []
    for (i, j), m, k in product(combinations(range(3), 2), range(SCALES), range(SCALES)):
        if abs(m - k) <= 1:
            shared = totals[m, :, k - m, i, j] if k >= m else totals[k, :, 1, j, i]
            squared = 1.0 * heard[i, m] + heard[j, k] - 2 * shared * scaling[i, m] * scaling[j, k]
            opponents.append(np.sqrt(np.where(squared > 1e-12, squared, 0)))
    return np.concatenate([strengths.ravel(), *opponents])


def _filtered(
    image: Image, mask: ImageSource | None, channels: Channels
) -> Iterator[tuple[list[GaborBank], list[tuple[float, Floats]], int]]:
    """For each piece: its channels' banks, each scale's step and weights, and its area."""
    seen = 0
    for piece in pieces(image, mask, channels, side=_TILE_PX, margin=MARGIN):
        own: Flags = piece.inside[piece.own]
        if not (pixels := cv2.countNonZero(own)):
            continue
        region, seen = np.pad(own, MARGIN), seen + pixels
        fine = max((step for step in STEPS_PX if seen >= _LEAST_POINTS * step**2), default=1.0)
        steps = [min(step, fine) for step in STEPS_PX]
        weights = {step: coverage(region, step) for step in set(steps)}
        (top, bottom), (left, right) = lacking_margin(piece.own, piece.inside.shape, MARGIN)
        padded = (
            cv2.copyMakeBorder(plane, top, bottom, left, right, cv2.BORDER_REFLECT_101)
            for plane in _mirrored_outwards(piece)
        )
        banks = [GaborBank(np.asarray(plane, np.float32)) for plane in padded]
        yield banks, [(step, weights[step]) for step in steps], pixels


def _mirrored_outwards(piece: Piece) -> Floats:
    """The planes with the outside of the mask mirrored from the inside, so its edge is no edge."""
    if piece.inside.all():
        return piece.planes
    _, labels = cv2.distanceTransformWithLabels(
        1 - piece.inside, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    shape, outside = piece.inside.shape, np.flatnonzero(piece.inside == 0)
    nearest = np.flatnonzero(piece.inside)[np.asarray(labels, np.int32).ravel()[outside] - 1]
    across = 2 * np.array(np.divmod(nearest, shape[1])) - np.divmod(outside, shape[1])
    mirrored = np.ravel_multi_index(tuple(across), shape, mode="clip")
    planes = piece.planes.reshape(len(piece.planes), -1).copy()
    planes[:, outside] = planes[:, np.where(piece.inside.ravel()[mirrored], mirrored, nearest)]
    return planes.reshape(piece.planes.shape)


@compiled
def _magnitude_sums(pairs: Floats, weights: Floats) -> tuple[float, float]:
    """The weighted sums of the magnitude and of its square, from (real, imaginary) pairs."""
    total = squares = 0.0
    for y in range(len(weights)):
        row, weight = pairs[y], weights[y]
        for x in range(len(weight)):
            magnitude = np.float64(math.sqrt(row[2 * x] ** 2 + row[2 * x + 1] ** 2))
            total += weight[x] * magnitude
            squares += weight[x] * magnitude * magnitude
    return total, squares


@compiled
def _dot(first: Floats, second: Floats, weights: Floats) -> float:
    """The weighted sum of the real part of first · conj(second), from (real, imaginary) pairs."""
    total = 0.0
    for y in range(len(weights)):
        a, b, weight = first[y], second[y], weights[y]
        for x in range(len(weight)):
            total += weight[x] * np.float64(a[2 * x] * b[2 * x] + a[2 * x + 1] * b[2 * x + 1])
    return total
