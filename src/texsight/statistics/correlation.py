"""Pearson's and Spearman's correlations, and how likely they are by chance."""

from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc

from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles

MIN_COUNT = 3
_EXACT_UP_TO = 8
_LARGEST = 1e290


def paired(scores: ArrayLike, opinions: ArrayLike) -> tuple[Doubles, Doubles]:
    """Checked copies of the two, as floats."""
    first, second = _values("scores", scores), _values("opinions", opinions)
    if len(first) != len(second):
        raise OptionError(
            f"there are {len(first)} scores and {len(second)} opinions; pass one of each an item"
        )
    if len(first) < MIN_COUNT:
        raise OptionError(f"there are {len(first)} scores; pass at least {MIN_COUNT}")
    return first, second


def _values(name: str, given: ArrayLike) -> Doubles:
    try:
        if np.iscomplexobj(given):
            raise TypeError
        values = np.array(np.ma.filled(np.asanyarray(given).astype(np.float64), np.nan))
    except (TypeError, ValueError):
        raise OptionError(f"the {name} are not all numbers; pass a list of numbers") from None
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1:
        raise OptionError(f"the {name} have the shape {values.shape}; pass one number an item")
    if len(unusable := np.flatnonzero(~usable(values))):
        raise OptionError(
            f"{name}[{unusable[0]}] is {values[unusable[0]]}; leave out such items, on both sides"
        )
    return values


def usable(values: Doubles) -> NDArray[np.bool_]:
    """Which are neither missing, nor infinite or nearly so."""
    return np.abs(values) < _LARGEST


def centred(values: Doubles) -> Doubles:
    """Less their mean, and within about ±1, so that no square over- or underflows."""
    shifted = values - values[0]  # Equal values become exactly 0.
    shifted /= np.abs(shifted).max() or 1
    return np.asarray(shifted - shifted.mean())


def pearsons(first: Doubles, second: Doubles) -> Doubles:
    """Along the last axis, for values of a moderate size; 0 where either side does not vary."""
    first, second = first - first[..., :1], second - second[..., :1]
    ones = np.ones(first.shape[-1])

    def shared(one: Doubles, other: Doubles) -> Doubles:
        return np.asarray(len(ones) * np.vecdot(one, other) - (one @ ones) * (other @ ones))

    spread = np.sqrt(shared(first, first) * shared(second, second))
    return np.asarray(np.clip(shared(first, second) / np.where(spread > 0, spread, 1), -1, 1))


def pearson(first: Doubles, second: Doubles) -> float:
    """The linear correlation, or 0 if either side does not vary."""
    return float(pearsons(centred(first), centred(second)))


def ranks(values: Doubles) -> Doubles:
    """From 1 upwards. Ties share the mean of their ranks."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(np.cumsum(counts) - (counts - 1) / 2)[level]


def spearman(first: Doubles, second: Doubles) -> float:
    """The correlation of the ranks, or 0 if either side does not vary."""
    return float(pearsons(ranks(first), ranks(second)))


def p_value(correlation: float, count: int) -> float:
    """Two-sided, by Student's t with `count` − 2 degrees of freedom."""
    return float(betainc(count / 2 - 1, 0.5, 1 - correlation**2))


def spearman_p_value(first: Doubles, second: Doubles) -> float:
    """Two-sided. A few items are tried in every order, since t makes any perfect order certain."""
    observed = spearman(first, second)
    if len(first) > _EXACT_UP_TO:
        return p_value(observed, len(first))
    by_chance = pearsons(ranks(first)[_orders(len(first))], ranks(second))
    return float(np.mean(np.abs(by_chance) >= abs(observed) - 1e-12))


@cache
def _orders(count: int) -> NDArray[np.uint8]:
    return np.array(list(permutations(range(count))), np.uint8)
