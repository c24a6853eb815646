"""What tells textures apart, as a stack of planes on a grid of cells.

Every feature is a mean of a value at each pixel, so a cell on a boundary lies between its two
textures, and the boundary is found without bias.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import scipy.linalg

from texsight.imaging.appearance import appearance, fitted, opponent_planes, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.segmentation.cutouts import mirrored

_CELL_PX = 4
_MOST_PIXELS = 640**2
_LEVELS = 4
_DIRECTIONS = (0, 1), (1, 1), (1, 0), (1, -1)
_QUANTILES = 0.1, 0.3, 0.5, 0.7, 0.9
_NOISE = 0.003
_HIDDEN = 0.7

_WINDOW_SIGMA, _APART = 2.0, 6  # In cells.
_SLOW_COUNT = 20


def smoothed(planes: Floats, sigma: float) -> Floats:
    """Gaussian smoothing of (H, W) or (H, W, N)."""
    blurred = cv2.GaussianBlur(planes, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)
    return np.asarray(blurred, np.float32).reshape(planes.shape)


class Features(NamedTuple):
    stack: Floats
    """(rows, columns, N), each with a mean of 0 and a like spread."""
    units: Floats
    """What each was divided by."""
    channels: int

    def apart(self, step: Floats) -> tuple[float, float, float]:
        """A difference of structure, luma and chroma, on scales that all pictures share."""
        step = step * self.units
        structure = step[self.channels * (1 + len(_QUANTILES)) :]
        return (
            math.sqrt(np.square(structure).mean()),
            abs(step[0]),
            math.hypot(*step[1 : self.channels]),
        )


def features_of(image: Image, clear: Mask | None) -> Features:
    """A large picture is reduced to at most twice the working size, and has a level more."""
    size = fitted(image.shape, pixels=_MOST_PIXELS, min_side=32)
    grid = size[0] // _CELL_PX, size[1] // _CELL_PX
    is_large = image.shape[0] > 1.5 * size[0]
    pixels = appearance(
        image, fitted(image.shape, pixels=4 * _MOST_PIXELS, min_side=64) if is_large else size
    )
    if clear is not None:  # A strong step at its edge would be felt far into the rest.
        hidden = resized(clear.astype(np.float32), pixels.shape[:2]) > 0
        pixels[hidden] = cv2.mean(pixels, (~hidden).view(np.uint8))[: pixels[0, 0].size]
    luma, *chromas = opponent_planes(pixels)
    planes = [
        resized(each, grid)
        for each in _colours(resized(luma, size), [resized(c, size) for c in chromas])
    ]
    floor = np.full_like(luma, _NOISE)
    for level in range(-is_large, _LEVELS):
        found = _structure(luma, chromas if 0 <= level < _LEVELS - 1 else [], floor)
        planes += [resized(each, grid) for each in found]
        # Where fine contrast hides coarse, the little that leaks in from next door must not count.
        floor = np.maximum(floor, _HIDDEN * smoothed(np.abs(luma - smoothed(luma, 1)), 1))
        luma, floor, *chromas = (
            np.asarray(cv2.pyrDown(each), np.float32) for each in (luma, floor, *chromas)
        )
    stack = np.asarray(cv2.merge(planes), np.float32)
    if clear is not None:
        stack = mirrored(stack, clear)
    stack -= stack.mean(axis=(0, 1))
    units = smoothed(stack, _WINDOW_SIGMA)[::2, ::2].std(axis=(0, 1)) + 1e-3
    stack /= units
    return Features(stack, units, 1 + len(chromas))


def slow_features(features: Floats) -> Floats:
    """The mixtures that vary most across the picture, against how they vary within a texture.

    That is estimated from neighbouring windows, most of which share a texture; pairs that differ
    much are weighed down. In the result it is 1 in every direction.
    """
    windows, count = smoothed(features, _WINDOW_SIGMA), features.shape[2]
    down = windows[_APART::2, ::2] - windows[:-_APART:2, ::2]
    across = windows[::2, _APART::2] - windows[::2, :-_APART:2]
    steps = np.concatenate([down.reshape(-1, count), across.reshape(-1, count)])
    weights = np.ones((len(steps), 1), np.float32)
    for _ in range(3):
        within = (steps * weights).T @ steps / (2 * weights.sum()) + 0.005 * np.eye(count)
        distances = (steps @ np.linalg.inv(within).astype(np.float32) * steps).sum(axis=1) + 1e-6
        weights = np.minimum(1, np.median(distances) / distances)[:, None] ** 2
    samples = windows[::2, ::2].reshape(-1, count)
    return np.asarray(
        windows @ leading_axes(samples.T @ samples / len(samples), within, _SLOW_COUNT)
    )


def leading_axes(between: Image, within: Image, count: int) -> Floats:
    """The directions with most of one scatter for the other, each of unit scatter `within`."""
    return np.asarray(scipy.linalg.eigh(between, within)[1][:, ::-1][:, :count], np.float32)


def _colours(luma: Floats, chromas: list[Floats]) -> Iterator[Image]:
    """The mean colour, and soft histograms of brightness and of hue."""
    yield from (luma, *chromas)
    shade = smoothed(luma, 1) + 0.15
    for plane in [luma, *(smoothed(chroma, 1) / shade for chroma in chromas)]:
        sample = plane[::4, ::4]
        softness = 0.3 * float(sample.std()) + _NOISE
        for level in np.quantile(sample, _QUANTILES).tolist():
            yield np.clip((plane - level) / softness, -1, 1)


def _structure(luma: Floats, chromas: list[Floats], floor: Floats) -> Iterator[Image]:
    """On one level: contrast, the share of each direction's edges and lines, and their polarity."""
    (height, width), padded = luma.shape, np.pad(luma, 1, "reflect")
    responses, spots = [], np.zeros_like(luma)
    for dy, dx in _DIRECTIONS:
        ahead, behind = (padded[1 + way * dy :, 1 + way * dx :][:height, :width] for way in (1, -1))
        line = ahead + behind - 2 * luma
        responses += [np.abs(ahead - behind), np.abs(line)]
        spots += line / len(_DIRECTIONS)
    contrast = smoothed(np.asarray(sum(responses)) / len(responses), 1) + floor
    yield from (response / contrast for response in responses)
    sign = np.tanh((luma - smoothed(luma, 2)) / contrast)
    burst = np.log(contrast / smoothed(contrast, 3))
    yield from (np.log(contrast), np.sqrt(contrast), sign, sign * burst, np.abs(burst))
    yield from (np.maximum(spots, 0) / contrast, np.tanh(3 * spots / contrast))
    for chroma in chromas:
        detail = chroma - smoothed(chroma, 1.5)
        yield np.log(smoothed(np.abs(detail), 1) + 0.002)
        yield sign * np.tanh(detail / (smoothed(np.abs(detail), 2) + 0.002))
