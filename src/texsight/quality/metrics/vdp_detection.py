"""The visible difference predictor's cortex: from a pair's contrast to a chance of detection."""

import cv2
import numpy as np

from texsight.imaging.arrays import Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.cortex import bands, filtered, flat
from texsight.transforms.fourier import Complex, spectrum
from texsight.transforms.tiling import Window

_MASKING_GAIN = 6.0  # Daly's k1·k2, for a masking slope of 1.


def detection(contrast: Complex, window: Window) -> Floats:
    """The probability of seeing a difference between the real and imaginary parts, in a window."""
    total = np.zeros(contrast.shape, np.float32)
    for scale, band in bands(contrast):
        # The band's differences are set aside, and it becomes the two images' raised thresholds.
        ratios = np.empty(band.shape, np.float32)
        _raise_thresholds(flat(band), ratios.ravel())
        if scale.low_pass is not None:  # Masking does not depend on the masker's phase.
            filtered(spectrum(band), scale.low_pass, band)
        _divide_by_lower(ratios.ravel(), flat(band))
        if scale.step_px > 1:
            enlarged = cv2.resize(ratios, total.shape[::-1], interpolation=cv2.INTER_CUBIC)
            ratios = np.asarray(enlarged, np.float32)
        _add_evidence(total.ravel(), ratios.ravel())
    return np.asarray(1 - np.exp(-np.minimum(total[window], 20)), np.float32)


@compiled
def _raise_thresholds(pair: Floats, differences: Floats) -> None:
    for i in range(len(differences)):
        differences[i] = pair[2 * i + 1] - pair[2 * i]
        for j in range(2):
            square = (np.float32(_MASKING_GAIN) * pair[2 * i + j]) ** 2
            pair[2 * i + j] = np.sqrt(np.sqrt(np.float32(1) + square * square))


@compiled
def _divide_by_lower(differences: Floats, thresholds: Floats) -> None:
    """Only what masks in both images hides a difference."""
    for i in range(len(differences)):
        differences[i] /= max(min(thresholds[2 * i], thresholds[2 * i + 1]), np.float32(1))


@compiled
def _add_evidence(total: Floats, ratios: Floats) -> None:
    """A band misses a difference with probability exp(−ratio**3.5), so the exponents add up."""
    for i in range(len(total)):
        ratio = max(abs(ratios[i]), np.float32(1e-6))
        total[i] += ratio * ratio * ratio * np.sqrt(ratio)
