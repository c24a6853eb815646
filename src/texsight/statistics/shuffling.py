"""How often a logistic follows shuffled opinions as well as the true ones.

The true opinions and each shuffle get the best of the same few curves, so the test is exact
whatever those are, and a shuffle costs a product of matrices in place of a fit.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from texsight.imaging.arrays import Doubles
from texsight.statistics.correlation import centred
from texsight.statistics.logistic import FEWEST_FOR_A_CURVE

_MOST_SHUFFLED = 1000
_MIDDLES = (np.arange(17) + 0.5) / 17  # Quantiles of the scores.
_WIDTHS = 0.01, 0.15, 0.6  # Of their interquartile range.
_VALUES_AT_A_TIME = 2**16


def fit_p_value(scores: Doubles, opinions: Doubles, shuffles: int, seed: int) -> float:
    """The scores must be in rising order.

    From a long list only some opinions are drawn each time, and their fit is scaled to the whole.
    """
    if scores[0] == scores[-1] or np.ptp(opinions) == 0:
        return 1.0
    x, y, count = centred(scores), _units(centred(opinions)), len(scores)
    middles, (lower, upper) = np.quantile(x, _MIDDLES), np.quantile(x, [0.25, 0.75])
    widths = np.multiply(_WIDTHS if count >= FEWEST_FOR_A_CURVE else (), max(upper - lower, 1e-12))

    def curves(at: Doubles) -> Iterator[Doubles]:
        yield at
        yield from (expit((at - middle) / width) for middle in middles for width in widths)

    drawn, generator = min(count, _MOST_SHUFFLED), np.random.default_rng(seed)
    observed = max(abs(_units(each) @ y) for each in curves(x))
    observed *= math.sqrt((count - 1) / (drawn - 1))
    shapes = _units(np.stack([*curves(x[np.linspace(0, count - 1, drawn).round().astype(int)])]))
    step, fits = _VALUES_AT_A_TIME // drawn, []
    for done in range(0, shuffles, step):
        size = min(step, shuffles - done), drawn
        if drawn == count:
            mixed = generator.permuted(np.broadcast_to(y, size), axis=1)
        else:
            mixed = y.take(generator.integers(0, count, size))
        fits.append(np.abs(_units(mixed) @ shapes.T).max(axis=1))
    by_chance = np.concatenate(fits)
    varied = np.count_nonzero(by_chance) if drawn < count else shuffles
    return float((1 + np.sum(by_chance >= observed - 1e-9)) / (1 + varied))


def _units(values: Doubles) -> Doubles:
    """Rows of mean 0 and length 1, or all 0, whose products are correlations."""
    values = values - values[..., :1]
    values -= values.mean(axis=-1, keepdims=True)
    return np.asarray(values / np.sqrt(np.vecdot(values, values) + 1e-300)[..., None])
