"""The four-parameter logistic that takes scores to the scale of opinions.

For a given middle and width the two ends follow by linear least squares, so only those two are
searched: first on a grid, then by descent from the grid's best places.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import leastsq
from scipy.special import expit

from texsight.imaging.arrays import Doubles
from texsight.statistics.correlation import centred

FEWEST_FOR_A_CURVE = 5

_SEARCH_POINTS = 500
_MIDDLES, _WIDTHS, _STARTS = 41, 24, 4
_NARROWEST = 1e-3  # Of the scores' interquartile range.
_STRAIGHT = 1e4  # Times the scores' range: so wide a logistic is a straight line.
_TAIL_WIDTHS = 16  # With its middle this far beyond the scores, it is an exponential.


@dataclass(frozen=True)
class Logistic:
    """left + (right − left) / (1 + exp(−(score − middle) / width)). Call it with scores."""

    left: float
    right: float
    middle: float
    width: float

    def __call__(self, scores: ArrayLike) -> Doubles:
        with np.errstate(over="ignore"):
            rise = expit((np.asarray(scores, np.float64) - self.middle) / self.width)
        return np.asarray(self.left + (self.right - self.left) * rise)


def fit_logistic(scores: Doubles, opinions: Doubles) -> Logistic:
    """The least-squares curve, rising or falling; a straight one through under five points.

    The scores must be in rising order.
    """
    if scores[0] == scores[-1] or np.ptp(opinions) == 0:
        level = float(opinions[0] + np.mean(opinions - opinions[0]))
        return Logistic(level, level, float(scores[0]), 1.0)
    lower, median, upper = np.quantile(scores, [0.25, 0.5, 0.75])
    whole = scores[-1] - scores[0]
    unit = max(upper - lower, 1e-30 * whole) if upper > lower else whole
    x, y = (scores - median) / unit, centred(opinions)
    middle, width = _best_shape(x, y) if len(x) >= FEWEST_FOR_A_CURVE else _straight(x)
    rise = expit((x - middle) / width)
    varying = rise - rise.mean()
    height = varying @ (opinions - opinions.mean()) / (varying @ varying)
    left = opinions.mean() - height * rise.mean()
    return Logistic(*map(float, (left, left + height, median + unit * middle, unit * width)))


def _straight(x: Doubles) -> tuple[float, float]:
    return (x[0] + x[-1]) / 2, _STRAIGHT * (x[-1] - x[0])


def _best_shape(x: Doubles, y: Doubles) -> tuple[float, float]:
    """The middle and width."""
    few_x, few_y = _thinned(x), _thinned(y)
    found = [_descend(few_x, few_y, start) for start in _starts(few_x, few_y)]
    best = min(found, key=lambda shape: _error(few_x, few_y, shape))
    if len(few_x) < len(x):
        best = _descend(x, y, best)
    return min(best, _straight(x), key=lambda shape: _error(x, y, shape))


def _thinned(values: Doubles) -> Doubles:
    """The means of runs of nearly equal length."""
    edges = np.linspace(0, len(values), min(len(values), _SEARCH_POINTS) + 1).round().astype(int)
    return np.asarray(np.add.reduceat(values, edges[:-1]) / np.diff(edges))


def _starts(x: Doubles, y: Doubles) -> list[tuple[float, float]]:
    """The best place on the grid in each of several bands of width, from steps to lines."""
    shares = np.linspace(0, 1, _MIDDLES)
    middles = np.concatenate([np.quantile(x, shares), x[0] + (x[-1] - x[0]) * shares[1:-1:4]])
    widths = np.geomspace(10 * _NARROWEST, x[-1] - x[0], _WIDTHS)
    starts = []
    for band in np.split(widths, _STARTS):
        misses = _residuals(x, y, middles[:, None, None], band[:, None])
        place, width = divmod(int(np.argmin(np.vecdot(misses, misses))), len(band))
        starts.append((middles[place], band[width]))
    return starts


def _descend(x: Doubles, y: Doubles, start: tuple[float, float]) -> tuple[float, float]:
    limits = np.log([_NARROWEST, _straight(x)[1]])

    def shape(move: Doubles) -> tuple[float, float]:
        width = np.exp(np.clip(np.log(start[1]) + move[1], *limits))
        tail = _TAIL_WIDTHS * width
        return np.clip(start[0] + move[0] * start[1], x[0] - tail, x[-1] + tail), width

    # The same routine as least_squares(method="lm"), whose wrapping costs more than the work.
    move, *_ = leastsq(
        lambda move: _residuals(x, y, *shape(move)),
        np.zeros(2),
        diag=np.ones(2),
        ftol=1e-9,
        gtol=1e-12,
        maxfev=300,
        full_output=True,  # Or it warns when it stops at that limit.
    )
    return shape(move)


def _error(x: Doubles, y: Doubles, shape: tuple[float, float]) -> float:
    misses = _residuals(x, y, *shape)
    return float(misses @ misses)


def _residuals(x: Doubles, y: Doubles, middle: Doubles | float, width: Doubles | float) -> Doubles:
    """What the best curve of each middle and width leaves of `y`."""
    rise = expit((x - middle) / width)
    rise -= rise.mean(axis=-1, keepdims=True)
    height = (rise @ y) / (np.vecdot(rise, rise) + 1e-24)
    return np.asarray(y - height[..., None] * rise)
