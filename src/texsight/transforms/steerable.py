"""The complex steerable pyramid of Portilla and Simoncelli, for a plane of any size.

Scale s holds the frequencies from 1/8 to 1/2 cycle per 2**s pixels, on a grid whose sides are the
plane's over 2**s, rounded up. Every grid spans the whole plane from its first pixel, and the plane
is taken to wrap around. Orientation k of K answers to waves that travel at k·180°/K, clockwise
from the x axis: orientation 0 to vertical stripes. Doubles are in the plane's units at every scale.
"""

import math
from collections.abc import Iterator
from typing import Literal, cast

import cv2
import numpy as np

from texsight.imaging.arrays import Floats
from texsight.transforms.fourier import Complex, regridded, series, sum_series
from texsight.transforms.keeping import kept_arrays

Shape = tuple[int, int]

_kept = kept_arrays(megabytes=128)


class Steerable:
    """A plane's pyramid, each part computed when it is asked for, as a new array."""

    def __init__(self, plane: Floats | Complex, orientations: int = 4) -> None:
        """A complex `plane` is the `series` of one."""
        self.shape: Shape = (plane.shape[0], plane.shape[1])
        self.orientations = int(orientations)
        self._series = cast("Complex", plane) if plane.dtype.kind == "c" else series(plane.real)

    def bands(
        self, scale: int, *, on_scale: int | None = None, out: Complex | None = None
    ) -> Complex:
        """The oriented bands (orientations, height, width), on their own grid or a finer one."""
        shape = grid(self.shape, scale if on_scale is None else on_scale)
        if out is None:
            out = np.empty((self.orientations, *shape), np.complex64)
        gains = oriented_gains(self.shape, scale, self.orientations)
        coefficients = self._on(scale) * np.complex64((-1j) ** (self.orientations - 1))
        for band, gain in zip(out, gains, strict=True):
            if band.shape == gain.shape:
                np.multiply(coefficients, gain, out=band)
            else:
                band[:] = regridded(coefficients * gain, shape)
            sum_series(band)
        return out

    def highpass(self) -> Floats:
        """What is finer than scale 0."""
        return _real(self._series * radial_gains(self.shape, 0, "high"))

    def lowpass(self, scale: int, *, on_scale: int | None = None) -> Floats:
        """The mean and all from `scale` on: the residual of a pyramid with that many scales."""
        low = self._on(scale) * radial_gains(self.shape, scale, "low")
        return _real(low if on_scale is None else regridded(low, grid(self.shape, on_scale)))

    def rebuilt(self, scale: int) -> Floats:
        """The plane as rebuilt from `lowpass(scale)` alone, on that grid."""
        return _real(self._on(scale) * squared_gains(self.shape, scale, "low"))

    def _on(self, scale: int) -> Complex:
        return regridded(self._series, grid(self.shape, scale)) if scale else self._series


def power_gains(shape: Shape, scales: int, orientations: int) -> Iterator[Floats]:
    """The squared gains of the high-pass residual, each band and the low-pass, on their grids."""
    yield squared_gains(shape, 0, "high")
    for scale in range(scales):
        yield from map(np.square, oriented_gains(shape, scale, orientations))
    yield squared_gains(shape, scales, "low")


def grid(shape: Shape, scale: int) -> Shape:
    """The (height, width) of a scale's bands."""
    return math.ceil(shape[0] / 2**scale), math.ceil(shape[1] / 2**scale)


def _real(coefficients: Complex) -> Floats:
    return np.ascontiguousarray(sum_series(coefficients).real)


@_kept
def radial_gains(shape: Shape, scale: int, side: Literal["low", "high"]) -> Floats:
    """The two gains whose squares add up to 1 across the top octave of a scale."""
    octaves = _octaves_down(*_frequencies(shape, scale))
    return _rise(octaves if side == "low" else 1 - octaves)


@_kept
def squared_gains(shape: Shape, scale: int, side: Literal["low", "high"]) -> Floats:
    """The square of `radial_gains`."""
    return np.square(radial_gains(shape, scale, side))


@_kept
def oriented_gains(shape: Shape, scale: int, count: int) -> Floats:
    """A scale's gains: a ring two octaves wide, times a power of the cosine on one side."""
    fy, fx = _frequencies(shape, scale)
    octaves = _octaves_down(fy, fx)
    ring = _rise(np.minimum(octaves, 2 - octaves))
    ring *= 2**count / math.sqrt(count * math.comb(2 * count - 2, count - 1))
    per_radius = np.exp2(octaves)
    gains = np.empty((count, *ring.shape), np.float32)
    for k, gain in enumerate(gains):
        angle = math.pi * k / count
        cosine = (fx * math.cos(angle) + fy * math.sin(angle)) * per_radius
        np.multiply(cv2.pow(np.maximum(cosine, 0), count - 1), ring, out=gain)
    return gains


def _frequencies(shape: Shape, scale: int) -> tuple[Floats, Floats]:
    """A column and a row of frequencies, in units of the scale's highest."""
    fy, fx = (
        (np.fft.fftfreq(side) * side * 2 ** (scale + 1) / whole).astype(np.float32)
        for side, whole in zip(grid(shape, scale), shape, strict=True)
    )
    return fy[:, None], fx


def _octaves_down(fy: Floats, fx: Floats) -> Floats:
    squared = fy * fy + fx * fx
    squared[0, 0] = 2.0**-8  # Anywhere below the ring.
    return np.asarray(-0.5 * np.log2(squared), np.float32)


def _rise(position: Floats) -> Floats:
    return np.asarray(np.sin(np.clip(position, 0, 1) * (math.pi / 2)), np.float32)
