"""Local statistics in which a scratch, a hole or a stain stands out."""

from collections.abc import Iterator
from functools import cache, reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import OPPONENT
from texsight.imaging.arrays import Floats, Image
from texsight.transforms.compiling import compiled
from texsight.transforms.filters import blur, gradient, local_maximum, squared_norm

_LEVELS = 4
_LIGHT_PX = 96  # Brightness that changes more slowly than this is taken for uneven light.
_LINE_DIRECTIONS, _LINE_REACH = 12, 16
_TO_RGB = np.linalg.inv(OPPONENT)
CUES = 4 * _LEVELS + 2 * (_LEVELS - 2) + _LINE_DIRECTIONS + 2 + 6
"""How many there are. Saved standards hold their ranges, so a change is a new format."""


class Cue(NamedTuple):
    values: Floats
    """Over the whole piece, at any size."""
    least: float
    """A departure of less than this is never a flaw."""
    leeway: float = 1
    """What its reach in samples is multiplied by, if chance often sets a new record."""


def cues_of(planes: list[Floats]) -> Iterator[Cue]:
    """Colour, contrast and straight lines, an octave at a time. Always the same, in one order."""
    return map(_steadied, _octaves(planes))


def _octaves(planes: list[Floats]) -> Iterator[Cue]:
    light = blur(planes[0], _LIGHT_PX) + np.float32(0.03)
    planes = [each / light for each in planes]
    for level in range(_LEVELS):
        energy = np.asarray(cv2.pyrDown(squared_norm(gradient(planes[0]))), np.float32)
        # Steadied twice, since the mirrored rim doubles the width of a calm gap.
        yield _steadied(Cue(np.log(blur(energy, 2) + np.float32(1e-5)), 1))
        planes = [np.asarray(cv2.pyrDown(each), np.float32) for each in planes]
        luma, *chromas = (blur(each, 1) for each in planes)
        chromas = chromas or [np.zeros_like(luma)] * 2
        hues = [each / (luma + np.float32(0.1)) for each in chromas]
        dyes = _dyes([luma, *chromas]) if level == 2 else []
        yield Cue(np.log(luma + np.float32(0.2)) if level >= 2 else luma, 0.06)
        if level >= 2:
            hues += hues[0] + hues[1], hues[0] - hues[1]
        yield from (Cue(each, 0.03) for each in hues)
        yield from dyes
        if level == 0:
            yield from _lines(planes[0])


def _dyes(planes: list[Floats]) -> list[Cue]:
    """A stain multiplies red, green and blue, each by its own share, highlights included."""
    rgb = cv2.split(cv2.transform(cv2.merge(planes), _TO_RGB))
    logs = [np.log(np.maximum(np.asarray(e, np.float32), 0) + np.float32(0.03)) for e in rgb]
    logs += [local_maximum(local_maximum(each)) for each in logs]
    return [Cue(each - blur(each, 7.5), 0.1) for each in logs]


def _lines(plane: Floats) -> Iterator[Cue]:
    band = np.pad(blur(plane, 0.7) - blur(plane, 2), _LINE_REACH, "reflect")
    steps = np.arange(-_LINE_REACH, _LINE_REACH + 1)
    weights = np.exp(-2 * (steps / _LINE_REACH) ** 2, dtype=np.float32)
    for line in _lines_through_zero(_LINE_DIRECTIONS, steps):
        yield Cue(_along(band, line + _LINE_REACH, weights / weights.sum()), 0.04, leeway=1.12)
    # A scratch stands out at every point along it, and a chance row of grains does not.
    ridges = plane - blur(plane, 3)
    for values in ridges, -ridges:
        wide = cv2.dilate(values, np.ones((2, 2), np.uint8))
        weakest = (
            np.asarray(cv2.erode(wide, e, borderValue=(0,)), np.float32) for e in _segments()
        )
        yield Cue(np.maximum(reduce(np.maximum, weakest), 0), 0.06)


def _lines_through_zero(count: int, steps: NDArray[np.int_]) -> NDArray[np.int_]:
    """(count, steps, 2): the (y, x) of points along lines in evenly spread directions."""
    angles = np.arange(count)[:, None] * np.pi / count
    return np.asarray(np.rint(np.dstack([np.sin(angles) * steps, np.cos(angles) * steps])), int)


@cache
def _segments() -> list[Image]:
    segments = list(np.zeros((24, 21, 21), np.uint8))
    for segment, line in zip(segments, _lines_through_zero(24, np.arange(-10, 11, 2)), strict=True):
        segment[tuple(10 + line.T)] = 1
    return segments


@compiled
def _along(padded: Floats, offsets: NDArray[np.int_], weights: Floats) -> Floats:
    height, width = padded.shape[0] - 2 * _LINE_REACH, padded.shape[1] - 2 * _LINE_REACH
    sums = np.zeros((height, width), np.float32)
    for y in range(height):
        row = sums[y]
        for tap in range(len(weights)):
            source, weight = padded[y + offsets[tap, 0], offsets[tap, 1] :], weights[tap]
            for x in range(width):
                row[x] += weight * source[x]
    return sums


def _steadied(cue: Cue) -> Cue:
    """At the rim a statistic sees half as many pixels, so its departures are scaled down there."""
    mean = cv2.mean(cue.values)[0]
    for values in cue.values, cue.values.T:
        for row, share in enumerate((0.6, 0.75, 0.9)[: len(values) // 4]):
            values[[row, -1 - row]] = mean + share * (values[[row, -1 - row]] - mean)
    return cue
