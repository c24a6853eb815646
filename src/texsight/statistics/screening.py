"""The screening of observers in ITU-R BT.500, with what it overlooks beside it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Doubles
from texsight.statistics.correlation import pearson

Codes = NDArray[np.intp]

MOST_OUTLYING = 0.05
LEAST_ONE_SIDED = 0.3

_NORMAL_KURTOSIS = 2, 4
_ROUNDING = 1e-9


class Screened(NamedTuple):
    """One observer."""

    scores: int
    above: int
    """The standard's P: the scores at or over their item's upper limit."""
    below: int
    """Its Q."""
    bias: float | None
    """Their mean distance from the others' means."""
    agreement: float | None
    """Pearson's correlation with those."""

    @property
    def outlying(self) -> float:
        return (self.above + self.below) / self.scores

    @property
    def one_sidedness(self) -> float | None:
        return abs(self.above - self.below) / (self.above + self.below) if self.outlying else None

    @property
    def is_rejected(self) -> bool:
        return self.outlying > MOST_OUTLYING and (self.one_sidedness or 0) < LEAST_ONE_SIDED


def screen(scores: Doubles, items: Codes, observers: Codes) -> list[Screened]:
    """For scores in any order, each with its item and its observer, which are numbered from 0.

    An item's limits are its mean ± 2 deviations, or ± √20 if its scores are far from normal.
    """

    def total(values: Doubles, groups: Codes = items) -> Doubles:
        return np.asarray(np.bincount(groups, values)[groups], np.float64)

    ones = np.ones(len(scores))
    counts = total(ones)
    offsets = scores - total(scores) / counts
    squares = total(offsets**2)
    varies = squares > (_ROUNDING * np.abs(scores).max()) ** 2  # If all agree, none lies out.
    kurtosis = np.round(counts * total(offsets**4) / np.where(varies, squares, 1) ** 2, 9)
    is_normal = (kurtosis >= _NORMAL_KURTOSIS[0]) & (kurtosis <= _NORMAL_KURTOSIS[1])
    limits = np.where(is_normal, 2, math.sqrt(20)) * np.sqrt(squares / np.maximum(counts - 1, 1))
    is_out = varies & (np.abs(offsets) >= limits * (1 - _ROUNDING))

    own = np.unique(items * (observers.max() + 1) + observers, return_inverse=True)[1]
    rivals = counts - total(ones, own)
    others = (total(scores) - total(scores, own)) / np.maximum(rivals, 1)
    found = []
    for rows in np.split(observers.argsort(kind="stable"), np.bincount(observers).cumsum()[:-1]):
        shared, sides = rows[rivals[rows] > 0], np.sign(offsets[rows]) * is_out[rows]
        bias = float(np.mean(scores[shared] - others[shared])) if len(shared) else None
        agreement = pearson(scores[shared], others[shared]) if len(shared) > 2 else None
        found.append(
            Screened(len(rows), int((sides > 0).sum()), int((sides < 0).sum()), bias, agreement)
        )
    return found
