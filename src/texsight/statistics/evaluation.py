"""How well scores predict opinions."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsight.imaging.arrays import Doubles
from texsight.imaging.drawing import Picture
from texsight.imaging.results import Pictured
from texsight.statistics.bootstrap import CONFIDENCE, RESAMPLES, Bootstrap, Interval
from texsight.statistics.correlation import (
    centred,
    p_value,
    paired,
    pearson,
    pearsons,
    spearman,
    spearman_p_value,
)
from texsight.statistics.logistic import Logistic, fit_logistic
from texsight.statistics.shuffling import fit_p_value


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation(Pictured):
    """What `evaluate` returns. Each interval is (low, high), and computed when first asked for."""

    plcc: float
    """Pearson's correlation between the fitted curve and the opinions, from 0 to 1."""
    srocc: float
    """Spearman's correlation between the scores and the opinions: negative if they fall."""
    rmse: float
    """The curve's root mean square error, in the units of the opinions."""
    mae: float
    """Its mean absolute error."""
    srocc_p: float
    """The two-sided chance of such an `srocc` between unrelated numbers."""
    count: int
    """Of items."""
    curve: Logistic
    """Call it with scores for the opinions that they predict."""
    settings: Bootstrap
    """The intervals' `confidence`, `resamples` and `seed`."""
    scores: Doubles = field(repr=False)
    opinions: Doubles = field(repr=False)
    predicted: Doubles = field(repr=False)
    """The curve at each score."""
    version: int = 1

    @cached_property
    def plcc_p(self) -> float:
        """The share of shuffles of the opinions that a logistic follows as well."""
        scores, opinions = self.scores[self._order], self.opinions[self._order]
        return fit_p_value(scores, opinions, self.settings.resamples, self.settings.seed)

    @property
    def plcc_p_student(self) -> float:
        """By Student's t, as in the thesis. It ignores the fit, and so calls noise significant."""
        return p_value(self.plcc, self.count)

    @cached_property
    def plcc_interval(self) -> Interval:
        predicted, opinions = (centred(v[self._order]) for v in (self.predicted, self.opinions))
        low, high = self.settings.correlation(
            lambda draws: pearsons(predicted.take(draws), opinions.take(draws)),
            self.count,
            self.plcc,
        )
        return max(0.0, low), high

    @cached_property
    def srocc_interval(self) -> Interval:
        return self.settings.spearman(self.scores[self._order], self.opinions[self._order])

    @cached_property
    def rmse_interval(self) -> Interval:
        return self._error_interval(2, self.rmse)

    @cached_property
    def mae_interval(self) -> Interval:
        return self._error_interval(1, self.mae)

    def picture(self) -> Picture:
        """The opinions against the scores, with the curve."""
        from texsight.statistics.plots import scatter_picture  # Matplotlib is slow to load.

        return scatter_picture(self.scores, self.opinions, self.curve, self.caption)

    @property
    def caption(self) -> str:
        """The main figures, on one line."""
        return f"PLCC {self.plcc:z.3f}, SROCC {self.srocc:z.3f}, n = {self.count:,}"

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        """Drawing from this order makes the intervals the same for any order of the items."""
        return np.lexsort((self.opinions, self.scores))

    def _error_interval(self, power: int, estimate: float) -> Interval:
        """Found on the mean power, in units of the estimate's, where no square overflows."""
        misses = (np.abs(self.predicted - self.opinions)[self._order] / (estimate or 1)) ** power
        ends = self.settings.interval(
            lambda draws: misses.take(draws).mean(axis=1), self.count, 1.0
        )
        low, high = (estimate * end ** (1 / power) for end in ends)
        return low, high


def evaluate(
    scores: ArrayLike,
    opinions: ArrayLike,
    *,
    confidence: float = CONFIDENCE,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Evaluation:
    """An `Evaluation` of how well scores predict opinions, through a four-parameter logistic.

    Parameters
    ----------
    scores, opinions
        One number of each an item, for three items or more, on any scales. If either does not
        vary, the correlations are 0.
    confidence, resamples, seed
        Of the bootstrap intervals, as for `spearman_interval`. The last two also serve `plcc_p`.

    Examples
    --------
    >>> result = evaluate([0.9, 0.8, 0.6, 0.5, 0.3, 0.1], [4.8, 4.6, 3.5, 2.4, 1.3, 1.4])
    >>> round(result.plcc, 2), round(result.srocc, 2)
    (1.0, 0.94)
    """
    settings = Bootstrap(confidence=confidence, resamples=resamples, seed=seed)
    given = paired(scores, opinions)
    order = np.lexsort(given[::-1])
    x, y = given[0][order], given[1][order]
    curve = fit_logistic(x, y)
    fitted = curve(x)
    misses = np.abs(fitted - y)
    mae = float(misses.mean())
    return Evaluation(
        plcc=max(0.0, pearson(fitted, y)),
        srocc=spearman(x, y),
        rmse=mae * float(np.mean((misses / (mae or 1)) ** 2)) ** 0.5,
        mae=mae,
        srocc_p=spearman_p_value(x, y),
        count=len(x),
        curve=curve,
        settings=settings,
        scores=given[0],
        opinions=given[1],
        predicted=curve(given[0]),
    )
