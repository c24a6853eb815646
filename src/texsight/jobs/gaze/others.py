"""The fixations on other images, which are the shuffled AUC's negatives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsight.gaze.fixations import Fixations
from texsight.imaging.arrays import Doubles

_MOST = 2**17  # A sample of this many moves an AUC by less than 0.001, as a rule.


class Others(NamedTuple):
    """Every image is scored against them, so a large set is sampled."""

    x: Doubles
    y: Doubles
    counts: NDArray[np.intp]
    """How many belong to each image, in turn."""
    sizes: Doubles

    @classmethod
    def of(cls, fixations: Sequence[Fixations], sizes: Sequence[tuple[int, int]]) -> "Others":
        every = Fixations.joined(fixations)
        kept = np.sort(np.random.default_rng(0).permutation(len(every))[:_MOST])
        ends = kept.searchsorted(np.cumsum(list(map(len, fixations))))
        return cls(every.x[kept], every.y[kept], np.diff(ends, prepend=0), np.array(sizes, float))

    def on(self, number: int, size: tuple[int, int]) -> tuple[Doubles, Doubles]:
        """The x and the y of all but one image's, scaled to its size."""
        start = self.counts[:number].sum()
        own = slice(start, start + self.counts[number])
        down, across = (each.repeat(self.counts) for each in (size / self.sizes).T)
        return np.delete(self.x * across, own), np.delete(self.y * down, own)
