"""Local statistics in which a scratch, a hole or a stain stands out."""

from collections.abc import Iterator
from functools import cache, reduce
from typing import NamedTuple

import cv2
import numpy as np

from texsight.imaging.arrays import Floats, Image
from texsight.transforms.filters import blur, gradient, squared_norm

_LEVELS = 4
_LIGHT_PX = 96  # Brightness that changes more slowly than this is taken for uneven light.
_LINE_DIRECTIONS = 12
CUES = 4 * _LEVELS + 2 * (_LEVELS - 2) + _LINE_DIRECTIONS + 2
"""How many there are. Saved standards hold their ranges, so a change is a new format."""


class Cue(NamedTuple):
    values: Floats
    """Over the whole piece, at any size."""
    least: float
    """A departure of less than this is never a flaw."""


def cues_of(planes: list[Floats]) -> Iterator[Cue]:
    """Colour, contrast and straight lines, an octave at a time. Always the same, in one order."""
    light = blur(planes[0], _LIGHT_PX) + np.float32(0.03)
    planes = [each / light for each in planes]
    planes += [np.zeros_like(light)] * (3 - len(planes))
    for level in range(_LEVELS):
        energy = np.asarray(cv2.pyrDown(squared_norm(gradient(planes[0]))), np.float32)
        yield Cue(np.log(blur(energy, 2) + np.float32(1e-5)), 1)
        planes = [np.asarray(cv2.pyrDown(each), np.float32) for each in planes]
        luma, *chromas = (blur(each, 1) for each in planes)
        yield Cue(np.log(luma + np.float32(0.2)) if level >= 2 else luma, 0.06)
        hues = [each / (luma + np.float32(0.1)) for each in chromas]
        yield from (Cue(each, 0.03) for each in hues)
        if level >= 2:
            yield from (Cue(each, 0.03) for each in (hues[0] + hues[1], hues[0] - hues[1]))
        if level == 0:
            yield from _lines(planes[0])


def _lines(plane: Floats) -> Iterator[Cue]:
    for kernel in _line_kernels():
        yield Cue(np.asarray(cv2.filter2D(plane, -1, kernel), np.float32), 0.04)
    # A scratch stands out at every point along it, and a chance row of grains does not.
    ridges = plane - blur(plane, 3)
    for values in ridges, -ridges:
        wide = cv2.dilate(values, np.ones((2, 2), np.uint8))
        weakest = (np.asarray(cv2.erode(wide, each), np.float32) for each in _segments())
        yield Cue(np.maximum(reduce(np.maximum, weakest), 0), 0.06)


@cache
def _segments() -> list[Image]:
    segments = list(np.zeros((24, 21, 21), np.uint8))
    for segment, angle in zip(segments, np.arange(24) * np.pi / 24, strict=True):
        steps = np.outer([np.sin(angle), np.cos(angle)], np.arange(-10, 11, 2))
        segment[tuple(10 + np.rint(steps).astype(int))] = 1
    return segments


@cache
def _line_kernels() -> list[Floats]:
    """Each gives the mean along a line, less that beside it."""
    (y, x), kernels = np.indices((41, 41)) - 20, []
    for angle in np.arange(_LINE_DIRECTIONS) * np.pi / _LINE_DIRECTIONS:
        along, off = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        line, beside = (np.exp(-((along / 8) ** 2 + (off / width) ** 2) / 2) for width in (0.7, 2))
        kernels.append((line / line.sum() - beside / beside.sum()).astype(np.float32))
    return kernels
