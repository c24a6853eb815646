"""Watson's cortex transform with Daly's filters: five octaves of six orientations, and a base.

The filters are real and even, so a complex plane carries two real ones through them at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from texsight.imaging.arrays import Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.fourier import Complex, regridded, spectrum, sum_series

_STEPS_PX = (1, 1, 1, 1, 2, 4)
"""How far apart each scale is sampled. Any coarser, and a band's magnitude would alias."""
_ORIENTATIONS = 6
_BASE_SIGMA = 1 / 72
SIDE_MULTIPLE = 16


@dataclass(frozen=True)
class Scale:
    """One octave, or the base, on a grid whose cells are `step_px` pixels wide."""

    step_px: int
    filters: tuple[Floats, ...]
    low_pass: Floats | None
    """Keeps this scale and all coarser ones. None for the finest, where that is everything."""


def bands(plane: Complex) -> Iterator[tuple[Scale, Complex]]:
    """The 31 bands, finest first, each sampled at the centres of its scale's cells.

    The plane wraps around, and its sides are multiples of `SIDE_MULTIPLE`. A band is overwritten
    by the next.
    """
    whole = spectrum(plane)
    for scale in _scales(plane.shape):
        shape = scale.filters[0].shape
        coefficients = whole
        if scale.step_px > 1:
            to_centres = np.pi * (1 - 1 / scale.step_px)
            down, across = (np.exp(1j * to_centres * np.fft.fftfreq(side)) for side in shape)
            coefficients = regridded(whole, shape)
            coefficients *= (down / scale.step_px**2).astype(np.complex64)[:, None]
            coefficients *= across.astype(np.complex64)
        band = np.empty_like(coefficients)
        for gains in scale.filters:
            yield scale, filtered(coefficients, gains, band)


def filtered(coefficients: Complex, gains: Floats, out: Complex) -> Complex:
    """The plane whose spectrum is the product of the two. `out` is best one that is in cache."""
    _multiply(flat(coefficients), gains.ravel(), flat(out))
    return sum_series(out)


def flat(plane: Complex) -> Floats:
    """A view of its real and imaginary parts in turn."""
    return plane.view(np.float32).ravel()


def frequencies(shape: tuple[int, ...], step_px: int = 1) -> tuple[Floats, Floats]:
    """The radius, in cycles per pixel, and the angle of each term of a spectrum."""
    down, across = (np.fft.fftfreq(side, step_px).astype(np.float32) for side in shape)
    return np.sqrt(down[:, None] ** 2 + across**2), np.arctan2(down[:, None], across)


@lru_cache(maxsize=2)
def _scales(shape: tuple[int, int]) -> tuple[Scale, ...]:
    scales: list[Scale] = []
    for octave, step in enumerate(_STEPS_PX):
        if not scales or step != _STEPS_PX[octave - 1]:
            radius, angle = frequencies((shape[0] // step, shape[1] // step), step)
            fans = [_fan(angle, turn) for turn in range(_ORIENTATIONS)]
        upper = _mesa(radius, octave)
        if octave == len(_STEPS_PX) - 1:
            filters = [upper]
        else:
            ring = np.maximum(upper - _mesa(radius, octave + 1), 0)
            filters = [ring * fan for fan in fans]
        scales.append(Scale(step, tuple(filters), upper if octave else None))
    return tuple(scales)


def _mesa(radius: Floats, octave: int) -> Floats:
    """A low-pass filter that falls to a half at 2**−octave; the last is a cut-off Gaussian."""
    if octave == len(_STEPS_PX) - 1:
        deviations = np.minimum(radius / _BASE_SIGMA, 3)
        return np.asarray(np.exp(-(deviations**2) / 2) * (deviations < 3), np.float32)
    return _falling(radius * (1.5 * 2**octave) - 1)


def _fan(angle: Floats, turn: int) -> Floats:
    """One orientation's filter. The six add up to 1."""
    apart = angle * (_ORIENTATIONS / np.pi) - turn
    return _falling(np.abs(apart - _ORIENTATIONS * np.rint(apart / _ORIENTATIONS)))


def _falling(position: Floats) -> Floats:
    """Half a cosine, from 1 at 0 and below to 0 at 1 and above."""
    return np.asarray(0.5 + 0.5 * np.cos(np.pi * position.clip(0, 1)), np.float32)


@compiled
def _multiply(pairs: Floats, gains: Floats, out: Floats) -> None:
    """Over the area, which the inverse transform leaves out."""
    share = np.float32(1 / len(gains))
    for i in range(len(gains)):
        out[2 * i] = pairs[2 * i] * (gains[i] * share)
        out[2 * i + 1] = pairs[2 * i + 1] * (gains[i] * share)
