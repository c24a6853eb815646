"""Whether a texture is made of things that can be told apart, such as pebbles or seeds."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats
from texsight.structure.views import Planes, Views, octave_energies
from texsight.transforms.filters import blur, gradient, laplacian, local_maximum, squared_norm
from texsight.transforms.fourier import Complex, spectrum

_CHANCE_DEFINITION = 3.0
_RING_RADII_PX = 3.0, 4.5, 7.0, 10.0, 15.0, 22.0
_RING_PX = 3.0  # Every ring is tested on a copy reduced until it has this radius.
_MAP_SHRINK = 2
_ROUND_DIAMETER_PX = 40.0
_DIAMETERS_PX = 3 * 2 ** (np.arange(11) / 2)
_GRAIN_PX = 3.0  # The diameter of blobs whose contrast lies in the finest octave.
_OUTLINED = 0.3, 0.45
_FREQUENCIES = np.arange(512) / 768  # Cycles a pixel, of the rings that a spectrum is pooled in.


@dataclass(frozen=True)
class Edges:
    """The edges of a picture, over all its colours."""

    strength: Floats
    """The gradient's length."""
    axis: tuple[Floats, Floats]
    """Strength times the cosine and sine of twice the direction, so that polarity drops out."""
    definition: float
    """How far slope correlates with curvature beyond chance. Outlines have both; clouds give 0."""

    @property
    def coherence(self) -> float:
        """1 if all edges are parallel, 0 if no direction prevails."""
        return math.hypot(*(cv2.mean(part)[0] for part in self.axis)) / cv2.mean(self.strength)[0]


def find_edges(planes: Planes) -> Edges:
    """Edges at the finest scale that is free of pixel noise."""
    smooth = [blur(plane, 0.5) for plane in planes]
    along_y, along_x = zip(*map(gradient, smooth), strict=True)
    yy, xx = squared_norm(along_y), squared_norm(along_x)
    xy = np.sum([y * x for y, x in zip(along_y, along_x, strict=True)], axis=0)
    strength = np.sqrt(xx + yy + np.float32(1e-10))
    curvature = np.sqrt(squared_norm([laplacian(plane) for plane in smooth]))
    # Without the border, where mirroring bends a slope into a ridge.
    inner = [plane[2:-2, 2:-2] for plane in (strength, curvature)]
    means = [cv2.mean(plane)[0] for plane in inner]
    slope, bend = (plane - np.float32(mean) for plane, mean in zip(inner, means, strict=True))
    spread = cv2.norm(slope) * cv2.norm(bend) + 1e-9 * slope.size
    # Slope over curvature is a length. The longer it is, the fewer independent samples there are.
    chance = _CHANCE_DEFINITION * means[0] / (means[1] + 1e-5) / math.sqrt(strength.size)
    definition = max(0.0, float(np.vdot(slope, bend)) / spread - chance)
    return Edges(strength, ((xx - yy) / strength, 2 * xy / strength), definition)


def enclosure(edges: Edges) -> Floats:
    """How fully each place is ringed by an outline, at the radius that suits it best."""
    height, width = edges.strength.shape
    size = height // _MAP_SHRINK, width // _MAP_SHRINK
    best = np.zeros(size, np.float32)
    floor = np.float32(0.1 * cv2.mean(edges.strength)[0] + 1e-4)
    stacked = np.asarray(cv2.merge([*edges.axis, edges.strength]), np.float32)
    for radius in _RING_RADII_PX:
        if 3 * radius > min(height, width):
            break
        reduced = round(height * _RING_PX / radius), round(width * _RING_PX / radius)
        cosine, sine, strength = cast("Planes", cv2.split(resized(stacked, reduced)))
        ringed = _ring(cosine, sine) / (blur(strength, _RING_PX) + floor)
        np.maximum(best, resized(local_maximum(ringed), size), out=best)
    return best


def _ring(cosine: Floats, sine: Floats) -> Floats:
    """The geometric mean, over eight sides, of the edge that faces the centre.

    One open side makes it zero, which is how a pebble differs from a fibre or a streak.
    """
    height, width = cosine.shape
    cosine, sine = blur(cosine, _RING_PX / 4), blur(sine, _RING_PX / 4)
    reach, slant = round(_RING_PX), round(_RING_PX / math.sqrt(2))
    sides = (cosine, 0, reach), (sine, slant, slant), (-cosine, reach, 0), (-sine, slant, -slant)
    product = np.ones_like(cosine)
    for facing, dy, dx in sides:
        edge = blur(np.maximum(facing, 0), 0.3 * _RING_PX)
        wide = cv2.copyMakeBorder(edge, reach, reach, reach, reach, cv2.BORDER_REFLECT)
        one, other = (wide[reach + s * dy :, reach + s * dx :][:height, :width] for s in (1, -1))
        product *= np.sqrt(one * other)
    return np.sqrt(np.sqrt(product))


@dataclass(frozen=True)
class Circling:
    """By wavelength, the power of edges that circle centres and of edges that spiral round them.

    Solid shapes add only to the first, at their own diameter. Grain and fibres add to both alike.
    """

    circling: NDArray[np.float64]
    spiralling: NDArray[np.float64]

    @property
    def roundness(self) -> float:
        """The log ratio of the two at a sixth of the base's side, held to ±1; 0 without shapes."""
        weights = _around(_ROUND_DIAMETER_PX)
        ratio = (weights @ self.circling + 1) / (weights @ self.spiralling + 1)
        return float(np.clip(0.5 * math.log(ratio), -1, 1))

    @property
    def diameter_px(self) -> float:
        """The diameter, in the base's pixels, at which circling most exceeds spiralling."""
        excess = _around(_DIAMETERS_PX[:, None]) @ (self.circling - self.spiralling)
        # A band of long waves holds few of them, so it is raised to compete fairly.
        votes = (np.maximum(excess, 1e-9) * _DIAMETERS_PX**1.6) ** 3
        return float(np.exp(np.average(np.log(_DIAMETERS_PX), weights=votes)))


def find_circling(edges: Edges) -> Circling:
    """Split the field of edge directions into its circling and spiralling parts."""
    height, width = edges.strength.shape
    gain = 1 / (blur(edges.strength, 12) + np.float32(1e-4))
    field = np.empty((height, width), np.complex64)
    field.real, field.imag = (part * gain for part in edges.axis)
    turn, rings = _half_spectrum(height, width)
    waves, half = spectrum(field), len(turn)
    opposite = np.roll(waves[-np.arange(half), ::-1], 1, axis=1)
    # Turned to each wave's own direction, the field's even part circles and its odd part spirals.
    one, other = waves[:half] * turn.conj(), opposite.conj() * turn
    one[0] *= 0.5**0.5
    other[0] *= 0.5**0.5
    circling, spiralling = (
        np.bincount(rings, np.abs(part).ravel() ** 2, len(_FREQUENCIES)).astype(float)
        for part in (one + other, one - other)
    )
    return Circling(circling, spiralling)


@lru_cache(maxsize=4)
def _half_spectrum(height: int, width: int) -> tuple[Complex, NDArray[np.intp]]:
    """Each wave's doubled direction, and its ring. A wave and its opposite give the same powers."""
    along_y, along_x = (np.fft.fftfreq(n).astype(np.float32) for n in (height, width))
    frequency = along_x + np.complex64(1j) * along_y[: height // 2 + 1, None]
    radius = np.abs(frequency)
    rings = np.minimum(radius / _FREQUENCIES[1] + 0.5, len(_FREQUENCIES) - 1).astype(np.intp)
    return np.asarray((frequency / (radius + np.float32(1e-9))) ** 2, np.complex64), rings.ravel()


def _around(wavelength_px: float | NDArray[np.float64]) -> NDArray[np.float64]:
    """A band about an octave wide, over the rings of frequency."""
    reach = (_FREQUENCIES * wavelength_px) ** 2
    return np.asarray(reach**2 * np.exp(-2 * reach))


def size_peak(planes: Planes) -> float:
    """How far the energy at one middle size stands above that two octaves to either side."""
    count = min(6, int(math.log2(min(planes[0].shape))) - 1)
    # Octaves that a small picture lacks are taken to be level, as in most photographs.
    logs = np.pad(np.log(octave_energies(planes, count) + 1e-8), (0, 6 - count), "edge")
    return float(np.max(logs[2:4] - (logs[:2] + logs[4:]) / 2))


def element_size_px(views: Views, circling: Circling, distinctness: float) -> float:
    """The diameter of outlined shapes as far as they are distinct, and else that of the grain."""
    weights = views.bands**2
    grain = _GRAIN_PX * 2 ** (weights @ np.arange(len(weights)) / (weights.sum() + 1e-20))
    outline = circling.diameter_px * views.side_px / views.base_side_px
    return float(grain * (outline / grain) ** np.interp(distinctness, _OUTLINED, (0, 1)))
