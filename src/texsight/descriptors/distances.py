"""Distances between descriptors' vectors, along the last axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from texsight.imaging.arrays import Doubles

_LEAST_SHARE = 1e-5  # Added to every bin: about half a pixel of a 256 px image.
_LEAST_SPREAD = 0.05
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Scaling:
    """Each feature's centre, and one over its spread."""

    centre: Doubles
    gain: Doubles

    @classmethod
    def of_collection(cls, vectors: Doubles) -> "Scaling":
        """From the mean and the deviation. A feature that never varies gets no say."""
        mean, deviation = vectors.mean(axis=0), vectors.std(axis=0)
        varies = deviation > _ROUNDING * np.maximum(np.abs(mean), 1)
        return cls(mean, np.divide(1, deviation, out=np.zeros_like(mean), where=varies))

    @classmethod
    def of_pair(cls, first: Doubles, second: Doubles) -> "Scaling":
        """From the features' own size. A pair's deviation would make every difference 2."""
        return cls((first + second) / 2, 1 / ((np.abs(first) + np.abs(second)) / 2 + _LEAST_SPREAD))


def _l1(first: Doubles, second: Doubles) -> Doubles:
    return np.asarray(np.abs(first - second).sum(axis=-1))


def _l02(first: Doubles, second: Doubles) -> Doubles:
    return np.asarray((np.abs(first - second) ** 0.2).sum(axis=-1) ** 5)


def _kl(first: Doubles, second: Doubles) -> Doubles:
    p, q = first + _LEAST_SHARE, second + _LEAST_SHARE
    return np.asarray(np.maximum((p * np.log(p / q)).sum(axis=-1), 0))


def _squared(first: Doubles, second: Doubles) -> Doubles:
    return np.asarray(np.square(first - second).sum(axis=-1))


def _fc3(first: Doubles, second: Doubles) -> Doubles:
    """Santini and Jain's fuzzy contrast: three times what differs, less what is shared."""
    a, b = ((1 + np.tanh(values / 2)) / 2 for values in (first, second))  # The logistic function.
    return np.asarray((1 - np.minimum(a, b) + 3 * np.abs(a - b)).sum(axis=-1))


@dataclass(frozen=True)
class Distance:
    """A formula, and whether it takes features that are centred and scaled."""

    between: Callable[[Doubles, Doubles], Doubles]
    scaled: bool = False

    def __call__(self, first: Doubles, second: Doubles, scaling: Scaling | None = None) -> Doubles:
        if self.scaled:
            scaling = scaling or Scaling.of_pair(first, second)
            first, second = ((each - scaling.centre) * scaling.gain for each in (first, second))
        return self.between(first, second)


DISTANCES = {
    "l1": Distance(_l1),
    "l0.2": Distance(_l02),
    "fc3": Distance(_fc3, scaled=True),
    "kl": Distance(_kl),
    "l1-sigma": Distance(_l1, scaled=True),
    "squared-sigma": Distance(_squared, scaled=True),
}

PUBLISHED = {"car": "l0.2", "lbp": "kl", "gabor": "l1-sigma", "opponent-gabor": "squared-sigma"}
"""The distance that agreed best with observers, or that a descriptor's authors gave."""
