"""Percentile bootstrap intervals.

Items are drawn with replacement. From a long list only some are drawn each time, and the spread
is narrowed by the root of their share (the m-out-of-n bootstrap), so the cost does not grow.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles
from texsight.options import check_positive, check_whole
from texsight.statistics.correlation import paired, pearsons, ranks, spearman

Interval = tuple[float, float]
Draws = NDArray[np.intp]
"""Indices of items, one resample a row."""

CONFIDENCE = 0.95
RESAMPLES = 2000

_MOST_DRAWN = 1000
_FEWEST_FOR_CORRELATION = 5
_DRAWS_AT_A_TIME = 2**14  # They stay in the processor's cache.


@dataclass(frozen=True, kw_only=True)
class Bootstrap:
    """How intervals are made."""

    confidence: float = CONFIDENCE
    resamples: int = RESAMPLES
    seed: int = 0

    def __post_init__(self) -> None:
        check_positive("confidence", self.confidence)
        if self.confidence >= 1:
            raise OptionError(f"confidence is {self.confidence}; pass a share below 1, like 0.95")
        check_whole("resamples", self.resamples, 100, 10**6)
        check_whole("seed", self.seed, 0)

    def interval(
        self, statistic: Callable[[Draws], Doubles], count: int, estimate: float
    ) -> Interval:
        """Of a statistic whose value on all `count` items is `estimate`."""
        generator, drawn = np.random.default_rng(self.seed), min(count, _MOST_DRAWN)
        step = _DRAWS_AT_A_TIME // drawn
        sizes = (min(step, self.resamples - done) for done in range(0, self.resamples, step))
        found = np.concatenate([statistic(generator.integers(0, count, (n, drawn))) for n in sizes])
        ends = np.quantile(found, [(1 - self.confidence) / 2, (1 + self.confidence) / 2])
        low, high = estimate + (ends - estimate) * math.sqrt(drawn / count)
        return float(min(low, estimate)), float(max(high, estimate))

    def correlation(
        self, statistic: Callable[[Draws], Doubles], count: int, estimate: float
    ) -> Interval:
        """As `interval`, but −1 to 1 where the items are too few to say anything."""
        enough = count >= _FEWEST_FOR_CORRELATION
        return self.interval(statistic, count, estimate) if enough else (-1.0, 1.0)

    def spearman(self, first: Doubles, second: Doubles) -> Interval:
        """Each resample is ranked anew, by counting and not by sorting."""
        one, other = _levels(first), _levels(second)

        def statistic(draws: Draws) -> Doubles:
            return pearsons(_reranked(one.take(draws)), _reranked(other.take(draws)))

        return self.correlation(statistic, len(first), spearman(first, second))


def spearman_interval(
    scores: ArrayLike,
    opinions: ArrayLike,
    *,
    confidence: float = CONFIDENCE,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Interval:
    """The (low, high) bootstrap interval of Spearman's correlation: `evaluate`'s, without the fit.

    Parameters
    ----------
    scores, opinions
        One number of each an item, for three items or more. Under five give (−1, 1).
    confidence
        The share of resamples that the interval holds.
    resamples
        From 100 to a million.
    seed
        The same seed gives the same interval.
    """
    bootstrap = Bootstrap(confidence=confidence, resamples=resamples, seed=seed)
    first, second = paired(scores, opinions)
    order = np.lexsort((second, first))
    return bootstrap.spearman(first[order], second[order])


def _levels(values: Doubles) -> Draws:
    """Whole numbers in the values' order, each below the number of items drawn."""
    scale = min(1.0, _MOST_DRAWN / len(values))
    return ((ranks(values) - 1) * scale).astype(np.intp)


def _reranked(levels: Draws) -> Doubles:
    """Twice each row's ranks, but for a constant."""
    places = levels + np.arange(0, levels.size, levels.shape[1])[:, None]
    counts = np.bincount(places.ravel(), minlength=levels.size)
    return np.asarray((2 * np.cumsum(counts) - counts).take(places), np.float64)
