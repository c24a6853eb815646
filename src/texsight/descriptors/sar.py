"""Mao and Jain's multiresolution simultaneous autoregressive model (MRSAR)."""

from functools import cache
from typing import Literal, get_args

import cv2
import numpy as np

from texsight.descriptors.pieces import DIRECTIONS, Channels, by_channel, eroded, pieces, too_small
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.entry import ImageSource
from texsight.options import check_choice, check_whole
from texsight.transforms.compiling import compiled

Model = Literal["symmetric", "circular"]

_TILE_PX = 256
_SMOOTHING = np.ones((5, 5), np.uint8)


def mrsar(
    image: Image,
    *,
    model: Model = "symmetric",
    levels: int = 3,
    channels: Channels = "auto",
    mask: ImageSource | None = None,
) -> Doubles:
    """For each channel and each level, four coefficients and the deviation of what they leave."""
    check_choice("model", model, get_args(Model))
    check_whole("levels", levels, 1, 6)
    kernels = _kernels(model)
    square = np.ones(kernels.shape[1:], np.uint8)
    margin = (len(square) // 2 + 2) << (levels - 1)
    sums = [np.zeros((1, 6, 6)) for _ in range(levels)]
    for piece in pieces(image, mask, channels, side=max(_TILE_PX, 4 * margin), margin=margin):
        planes, inside, own = list(piece.planes), piece.inside, np.zeros_like(piece.inside)
        own[piece.own] = 1
        for level in range(levels):
            if level:
                planes = [np.asarray(cv2.pyrDown(each), np.float32) for each in planes]
                inside, own = eroded(inside, _SMOOTHING)[::2, ::2], own[::2, ::2]
            counted = (eroded(inside, square) & own).ravel()
            sums[level] = sums[level] + [_products(_terms(e, kernels), counted) for e in planes]
    if not sums[-1][0, 0, 0]:
        side = (len(square) + 3) * 2 ** (levels - 1) - 3
        raise too_small(mask, f"square of about {side} px", "'mrsar'", "levels")
    fits = [[_fitted(each) for each in level] for level in sums]
    return by_channel(np.array(fits).swapaxes(0, 1), channels)


@cache
def _kernels(model: Model) -> Floats:
    """Each gives a regressor: the mean of two opposite neighbours, or of a circle."""
    if model == "symmetric":
        kernels = np.zeros((4, 3, 3))
        for kernel, (y, x) in zip(kernels, DIRECTIONS, strict=True):
            kernel[1 + y, 1 + x] = kernel[1 - y, 1 - x] = 1
    else:
        kernels = np.zeros((4, 9, 9))
        for radius, kernel in enumerate(kernels, 1):
            turns = np.linspace(0, 2 * np.pi, 8 * radius, endpoint=False)[:, None]
            down, across = (
                np.maximum(1 - np.abs(radius * wave(turns) - np.arange(-4, 5)), 0)
                for wave in (np.sin, np.cos)
            )
            kernel[:] = (down.T @ across).round(12)
        kernels[:, 4, 4] = 0  # Interpolation would let a pixel predict itself.
    return np.asarray(kernels / kernels.sum(axis=(1, 2), keepdims=True), np.float32)


def _terms(plane: Floats, kernels: Floats) -> Floats:
    terms = np.empty((5, *plane.shape), np.float32)
    for kernel, term in zip(kernels, terms, strict=False):
        cv2.filter2D(plane, -1, kernel, term)
    terms[4] = plane
    return terms.reshape(5, -1)


def _fitted(sums: Doubles) -> Doubles:
    """Least squares. The identity is a prior that keeps a flat image finite."""
    count, totals = sums[0, 0], sums[0, 1:]
    scatter = sums[1:, 1:] - np.outer(totals, totals) / count
    coefficients = np.linalg.solve(scatter[:4, :4] + np.eye(4), scatter[:4, 4])
    errors = np.append(coefficients, -1)
    return np.append(coefficients, np.sqrt(max(errors @ scatter @ errors, 0) / count))


@compiled
def _products(terms: Floats, counted: Image) -> Doubles:
    """(6, 6): sums of the products of 1 and the terms, over the counted pixels."""
    sums, run = np.zeros((6, 6)), np.empty((6, 512))
    for start in range(0, len(counted), 512):
        flags = counted[start : start + 512]
        for x in range(len(flags)):
            run[0, x] = flags[x]
        for i in range(5):
            values = terms[i, start:]
            for x in range(len(flags)):
                run[i + 1, x] = values[x] * run[0, x]
        for i in range(6):
            for j in range(i + 1):
                total = 0.0
                for x in range(len(flags)):
                    total += run[i, x] * run[j, x]
                sums[i, j] += total
                sums[j, i] = sums[i, j]
    return sums
