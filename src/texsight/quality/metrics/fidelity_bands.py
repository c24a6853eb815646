"""How visible the difference between two tiles is, band by band.

The model is the usual one for contrast masking (Legge and Foley, 1980; Daly, 1993): local contrast
in a Laplacian pyramid of three opponent channels, weighed by sensitivity, and divided by the
contrast that both pictures have nearby.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from texsight.imaging.appearance import CONES, emitted, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.displays import Display
from texsight.transforms.filters import blur

_WHITE = CONES.sum(axis=1)
_LUMINANCE = (CONES[0] + CONES[1]) / (_WHITE[0] + _WHITE[1])
_RELATIVE = CONES / _WHITE[:, None]
_OPPONENTS = np.array([_LUMINANCE, _RELATIVE[0] - _RELATIVE[1], _RELATIVE[2] - _LUMINANCE])

_DARKEST_CD_M2 = 0.05
_LOWEST_CPD = 0.5
_SECOND_BAND = 0.32  # Its peak frequency, as a share of Nyquist's.
_MASKING_SIGMA_PX = 3.0
GRAIN_BANDS = 2


@dataclass(frozen=True)
class Eye:
    """The model's constants. benchmarks/fit_fidelity.py fits them."""

    luma_peak: float = 71.3
    luma_peak_cpd: float = 4.6
    luma_narrowness: float = 1.14
    red_green_peak: float = 100.0
    yellow_blue_peak: float = 19.8
    chroma_corner_cpd: float = 2.88
    finest_gain: float = 0.666
    """The finest band passes twice what the others do."""
    dim_cd_m2: float = 75.6
    """Below this, sensitivity falls with the root of luminance."""
    chroma_masks_luma: float = 19.7
    luma_masks_chroma: float = 0.0256
    gain: float = 0.349
    exponent: float = 1.19

    def sensitivities(self, cpd: float) -> tuple[float, float, float]:
        """For luminance, red−green and yellow−blue, in bright light."""
        luma = math.exp(-self.luma_narrowness * math.log(cpd / self.luma_peak_cpd) ** 2)
        chroma = 1 / (1 + (cpd / self.chroma_corner_cpd) ** 1.2)
        return self.luma_peak * luma, self.red_green_peak * chroma, self.yellow_blue_peak * chroma


EYE = Eye()
_BASE_SENSITIVITIES = 4.0, 30.0, 6.0  # For what is coarser than every band.


class Band(NamedTuple):
    """One band of both tiles, with a plane for each channel."""

    cpd: float
    light: Floats
    """The reference's local mean luminance, in cd/m²."""
    reference: list[Floats]
    test: list[Floats]


def bands(reference: Floats, test: Floats, display: Display) -> Iterator[Band]:
    """Weber contrasts, finest first. The last, at 0 cycles a degree, is all that remains."""
    channels = 1 if reference.ndim == test.ndim == 2 else 3
    first, second = (_opponents(each, display, channels) for each in (reference, test))
    cpd, index = display.pixels_per_degree / 2, 0
    while index < GRAIN_BANDS or cpd > _LOWEST_CPD:
        first, light, ours = _split(first)
        second, _, theirs = _split(second)
        yield Band(cpd, light, ours, theirs)
        cpd, index = cpd * (0.5 if index else _SECOND_BAND), index + 1
    light = first[0]
    yield Band(0, light, [each / light for each in first], [each / light for each in second])


def visible_errors(band: Band, eye: Eye, *, is_finest: bool) -> list[Floats]:
    """Each channel's squared difference after masking, in units near its threshold."""
    adapted: Image = np.sqrt(band.light / (band.light + eye.dim_cd_m2))
    sensitivities = eye.sensitivities(band.cpd) if band.cpd else _BASE_SENSITIVITIES
    errors, masks = [], []
    for first, second, sensitivity in zip(band.reference, band.test, sensitivities, strict=False):
        gain: Image = adapted * (sensitivity * (eye.finest_gain if is_finest else 1))
        difference = np.abs(first - second) * gain
        errors.append(difference * difference * difference)
        if band.cpd:
            masks.append(blur(np.minimum(np.abs(first), np.abs(second)) * gain, _MASKING_SIGMA_PX))
    if masks:
        luma, chromas = masks[0], [mask * mask * mask for mask in masks[1:]]
        divisors = [luma + eye.chroma_masks_luma * sum(chromas)]
        divisors += [eye.luma_masks_chroma * luma + chroma for chroma in chromas]
        for error, divisor in zip(errors, divisors, strict=True):
            divisor += 1
            error /= divisor * divisor
    return errors


def grain_change(band: Band, cell_px: int) -> Floats:
    """The relative change of luminance contrast in each square cell, where it could be seen."""
    size = -(-band.light.shape[0] // cell_px), -(-band.light.shape[1] // cell_px)
    adapted = np.sqrt(resized(band.light / (band.light + 10), size))
    before, after = (
        adapted * np.sqrt(resized(np.square(planes[0]), size))
        for planes in (band.reference, band.test)
    )
    return np.asarray((after - before) / (before + 0.004 * math.exp(min(band.cpd / 12, 20))))


def _opponents(pixels: Floats, display: Display, channels: int) -> list[Floats]:
    light = emitted(pixels, display)
    if light.ndim == 2:
        planes = [light] + [np.zeros_like(light)] * (channels - 1)
    else:
        planes = [
            np.asarray(each, np.float32) for each in cv2.split(cv2.transform(light, _OPPONENTS))
        ]
    np.maximum(planes[0], _DARKEST_CD_M2, out=planes[0])
    return planes


def _split(planes: list[Floats]) -> tuple[list[Floats], Floats, list[Floats]]:
    """The next level, the local mean luminance, and the contrasts against it."""
    coarser = [np.asarray(cv2.pyrDown(plane), np.float32) for plane in planes]
    means = [cv2.pyrUp(plane, dstsize=planes[0].shape[::-1]) for plane in coarser]
    light = np.asarray(means[0], np.float32)
    inverse = 1 / light
    return (
        coarser,
        light,
        [(each - mean) * inverse for each, mean in zip(planes, means, strict=True)],
    )
