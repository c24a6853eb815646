"""What the shapes in one plane are like, wherever they lie."""

import math

import cv2
import numpy as np

from texsight.imaging.arrays import Doubles, Floats
from texsight.quality.perceptual.kernels import FAINTEST, shape_moments
from texsight.transforms.filters import blur, laplacian
from texsight.transforms.fourier import self_match
from texsight.transforms.tiling import middle

SPREADS = {
    "contrast": 0.06,
    "fineness": 0.025,
    "direction-cos": 0.035,
    "direction-sin": 0.035,
    "axes-cos": 0.02,
    "axes-sin": 0.02,
    "lighting-y": 0.02,
    "lighting-x": 0.02,
    "flatness": 0.009,
    "sparseness": 0.013,
    "patchiness": 0.03,
    "coherence": 0.036,
    "squareness": 0.015,
    "polarity": 0.03,
    "turning": 0.048,
    "convexity": 0.019,
    "periodicity": 0.04,
}
"""Each statistic, and how much it typically differs between two crops of one material."""

_STRIP_PIXELS = 2**17
_PERIODIC_WINDOW_PX = 160
_MAX_LAG_PX = 16
_LOBE_PX = 3.5


def shapes_of(plane: Floats) -> Doubles:
    """The statistics, in the order of `SPREADS`."""
    height, width = (length - length % 2 for length in plane.shape)
    step = 64 * max(1, _STRIP_PIXELS // (64 * width))
    totals = np.zeros(19)
    for top in range(0, height, step):
        bottom = min(top + step, height)
        piece = plane[max(top - 1, 0) : bottom + 1, : width + 1]
        edges = int(top == 0), int(bottom == len(plane)), 1, int(width == plane.shape[1])
        framed = cv2.copyMakeBorder(piece, *edges, cv2.BORDER_REFLECT_101)
        moments, fields = shape_moments(np.asarray(framed, np.float32))
        slope, *turns = (blur(field, 1) for field in (fields[0], *fields[2:]))
        local = (
            cv2.sumElems(slope)[0],  # Not quite the plain mean: blur mirrors the borders.
            cv2.norm(slope, cv2.NORM_L2SQR),
            cv2.sumElems(cv2.magnitude(*turns[:2]))[0],
            cv2.sumElems(cv2.magnitude(*turns[2:]))[0],
        )
        means = [cv2.mean(field)[0] for field in fields]
        totals += np.r_[moments, means, np.divide(local, slope.size)] * (bottom - top) / height
    root, slope2, bend2, product, polarity, turning, convex, lit_y, lit_x = totals[:9]
    g, h, cos2, sin2, cos4, sin4, local_slope, local_slope2, parallel, square = totals[9:]
    statistics = [
        math.log(g),
        math.log(h / g),
        *(np.array([cos2, sin2, cos4, sin4]) / g),
        *(np.array([lit_y, lit_x]) / slope2),
        math.log(root**2 / g),
        math.log(h / math.sqrt(bend2)),
        math.sqrt(max(local_slope2 / local_slope**2 - 1, 0)),
        math.log(1.02 - parallel / local_slope),
        square / local_slope,
        polarity / bend2,
        math.log((turning + FAINTEST * g) / slope2),
        convex / product,
        _periodicity(plane),
    ]
    return np.array(statistics)


def _periodicity(plane: Floats) -> float:
    """The log of the autocorrelation's RMS beyond its central lobe and beyond chance."""
    window = middle(plane, _PERIODIC_WINDOW_PX)
    lag = min(_MAX_LAG_PX, min(window.shape) // 2 - 1)
    matches = far_matches(window, (lag, lag))
    return 0.5 * math.log(max(float(np.mean(matches**2)) - 8 / window.size, 0) + 0.005)


def far_matches(plane: Floats, max_lag: tuple[int, int]) -> Floats:
    """How well fine detail matches itself at each lag beyond the central lobe, in no order."""
    band = laplacian(blur(plane, 0.7))[1:-1, 1:-1]
    band = band - np.float32(cv2.mean(band)[0])
    energy = cv2.norm(band, cv2.NORM_L2SQR) / band.size
    matches = self_match([band], max_lag) * np.float32(energy / (energy + (FAINTEST / 4) ** 2))
    along_y, along_x = (np.arange(-lag, lag + 1) ** 2 for lag in max_lag)
    return np.asarray(matches[along_y[:, None] + along_x > _LOBE_PX**2])
