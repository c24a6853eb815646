"""The visible difference predictor's eye: from luminance to contrast in units of its threshold.

A pair of images is one complex plane, with the reference as its real part.
"""

from functools import cache

import cv2
import numpy as np

from texsight.imaging.appearance import emitted
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.displays import Display
from texsight.transforms.compiling import compiled
from texsight.transforms.cortex import filtered, flat, frequencies
from texsight.transforms.fourier import Complex, spectrum

_DARKEST_CD_M2 = 1e-4
_REC_709 = np.array([[0.2126, 0.7152, 0.0722]], np.float32)
_ADAPTATION_LEVELS_CD_M2 = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
_PEAK_THRESHOLD = 0.006  # The least contrast that is seen in bright light.
_KNOTS_PER_E_FOLD = 64


def luminance(pixels: Floats, display: Display) -> Floats:
    """What the display emits, in cd/m², for what `appearance` returns."""
    light: Image = emitted(pixels, display)
    if light.ndim == 3:
        light = cv2.transform(light, _REC_709)
    return np.asarray(np.maximum(light, _DARKEST_CD_M2, out=light), np.float32)


class Eye:
    """Optics, receptors and contrast sensitivity, for planes of one shape with even sides."""

    def __init__(self, shape: tuple[int, int], display: Display, mean_cd_m2: float) -> None:
        """`mean_cd_m2` is the geometric mean luminance, which sets the pupil."""
        radius, angle = frequencies(shape)
        quadrant = slice(shape[0] // 2 + 1), slice(shape[1] // 2 + 1)
        self._cpd = radius[quadrant] * display.pixels_per_degree
        self._focus = 0.856 * display.distance_m**0.14
        # Near screens and oblique lines are seen less sharply.
        self._shifted_cpd = self._cpd / (self._focus * (0.89 + 0.11 * np.cos(4 * angle[quadrant])))
        pupil_mm = float(4.9 - 3 * np.tanh(0.4 * (np.log10(mean_cd_m2) + 1)))
        self._optics = _decay((self._cpd / (20.9 - 2.1 * pupil_mm)) ** (1.3 - 0.07 * pupil_mm))
        self._whole_optics = _unfolded(self._optics)
        self._neural: dict[float, Floats] = {}

    def contrast(self, pair: Complex) -> Complex:
        """The pair as seen by an eye that is adapted, point by point, to the reference."""
        retina = filtered(spectrum(pair), self._whole_optics, np.empty_like(pair))
        levels = _ADAPTATION_LEVELS_CD_M2
        adaptation = retina.real.clip(levels[0], levels[-1])
        darkest, brightest = adaptation.min(), adaptation.max()
        values = flat(retina)
        np.log(np.maximum(values, _DARKEST_CD_M2, out=values), out=values)
        _respond(values, _response_table())
        coefficients, result = spectrum(retina), np.zeros_like(retina)
        for level in levels:
            if darkest < 10 * level and brightest > level / 10:
                seen = filtered(coefficients, self._neural_gains(level), retina)
                _blend(flat(result), flat(seen), adaptation.ravel(), level)
        return result

    def _neural_gains(self, level: float) -> Floats:
        """Contrast sensitivity with a peak of 1, less the part that the optics account for."""
        if level not in self._neural:
            axis = np.geomspace(0.1, 20, 256, dtype=np.float32)
            peak = np.minimum(_daly(axis, level), _daly(axis / self._focus, level)).max()
            gains = np.minimum(_daly(self._cpd, level), _daly(self._shifted_cpd, level))
            self._neural[level] = _unfolded(np.minimum(gains / (peak * self._optics), 1))
        return self._neural[level]


def _daly(cpd: Floats, level_cd_m2: float) -> Floats:
    """Daly's contrast sensitivity for one square degree, up to a factor."""
    fall = _decay(cpd * (0.5 * 0.9 * 0.3 * (1 + 100 / level_cd_m2) ** 0.15))
    cubes = cpd * cpd * cpd
    area = (cubes / (cubes + 3.23**5)) ** 0.2
    return np.asarray(area * cpd * fall * np.sqrt(fall * fall + 0.06), np.float32)


def _decay(exponent: Image) -> Floats:
    """exp(−x), kept clear of the tiny numbers on which processors are slow."""
    return np.asarray(np.exp(-np.minimum(exponent, 30)), np.float32)


def _unfolded(quadrant: Floats) -> Floats:
    rows, columns = (side - 2 for side in quadrant.shape)
    whole = cv2.copyMakeBorder(quadrant, 0, rows, 0, columns, cv2.BORDER_REFLECT_101)
    return np.asarray(whole, np.float32)


@cache
def _response_table() -> Floats:
    """Just-noticeable steps above the darkest luminance, at even steps of its logarithm."""
    knots = np.arange(20 * _KNOTS_PER_E_FOLD)  # Up to 48,000 cd/m².
    between = _DARKEST_CD_M2 * np.exp((knots - 0.5) / _KNOTS_PER_E_FOLD)
    slope = (1 + (4.21 / between) ** 0.541) ** -0.763 / _PEAK_THRESHOLD
    return (np.cumsum(slope) / _KNOTS_PER_E_FOLD).astype(np.float32)


@compiled
def _respond(logarithms: Floats, table: Floats) -> None:
    """Replace each logarithm of luminance by the receptors' response."""
    darkest, density = np.float32(np.log(_DARKEST_CD_M2)), np.float32(_KNOTS_PER_E_FOLD)
    for i in range(len(logarithms)):
        place = (logarithms[i] - darkest) * density
        knot = min(max(int(place), 0), len(table) - 2)
        logarithms[i] = table[knot] + (place - np.float32(knot)) * (table[knot + 1] - table[knot])


@compiled
def _blend(total: Floats, pair: Floats, adaptation: Floats, level: float) -> None:
    """Add a level's share: 1 at its luminance, falling linearly to 0 at its neighbours'."""
    own, below, above = np.float32(level), np.float32(1 / 0.9 / level), np.float32(1 / 9 / level)
    for i in range(len(adaptation)):
        gap = adaptation[i] - own
        share = max(np.float32(1) - max(gap * above, -gap * below), np.float32(0))
        total[2 * i] += share * pair[2 * i]
        total[2 * i + 1] += share * pair[2 * i + 1]
