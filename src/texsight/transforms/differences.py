"""The mean absolute difference between a plane and its shifted copies, for all shifts at once.

|a − b| is the length of the stretch of thresholds that a passes and b does not, or the reverse.
So it is a sum of squared differences between binary planes, which their autocorrelation gives.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Floats
from texsight.transforms.filters import squared_norm
from texsight.transforms.fourier import autocorrelation

_BANDS = 16  # Of equal width, and as many of equal population.


def mean_absolute_differences(plane: Floats, max_lag: tuple[int, int]) -> Floats:
    """The mean of |a − b| over the pairs of pixels at each lag, over its mean for all pairs.

    The result is laid out as `autocorrelation`'s. Doubles are first grouped into at most 32 bands,
    each at its mean, which is exact for a few well-separated values. The plane must not be flat.
    """
    ordered = np.sort(plane, axis=None)
    equal_width = np.linspace(ordered[0], ordered[-1], _BANDS, endpoint=False)
    edges = np.concatenate([equal_width, ordered[:: max(len(ordered) // _BANDS, 1)][1:_BANDS]])
    splits = np.unique(np.searchsorted(ordered, edges, side="right"))
    splits = splits[splits < len(ordered)]
    steps = np.diff([band.mean(dtype=np.float64) for band in np.split(ordered, splits)])
    layers = [
        ((plane >= ordered[split]) - np.float32(1 - split / plane.size)) * np.float32(step**0.5)
        for split, step in zip(splits, steps, strict=True)
    ]
    energy = squared_norm(layers)
    overlap = _overlap_means(energy, max_lag) / energy.mean(dtype=np.float64)
    both_ends = (overlap + overlap[::-1, ::-1]) / 2
    return np.asarray(both_ends - autocorrelation(layers, max_lag), np.float32)


def _overlap_means(plane: Floats, max_lag: tuple[int, int]) -> NDArray[np.float64]:
    """For each lag, the mean over the pixels that stay inside the plane when moved by it."""
    means = np.asarray(cv2.integral(plane, sdepth=cv2.CV_64F), np.float64)
    for side, reach in zip(plane.shape, max_lag, strict=True):
        lags = np.arange(-reach, reach + 1)
        starts, stops = np.maximum(-lags, 0), side - np.maximum(lags, 0)
        means = (means[stops] - means[starts]).T / (stops - starts)
    return means
