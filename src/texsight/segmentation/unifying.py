"""Regions of one material. The more even it is, the more its least change tells in the features."""

from itertools import combinations

import numpy as np

from texsight.imaging.arrays import Floats, Image
from texsight.segmentation.features import Features
from texsight.segmentation.labels import Labels, memberships, renumbered
from texsight.segmentation.merging import joining_costs
from texsight.structure.analysis import analyze

_ALIKE = 0.085, 0.11, 0.03  # Differences of structure, luma and chroma.
_DOUBTFUL, _DOUBTFUL_IN_A_PATTERN = 42.0, 110.0  # Costs of a join.
_PATTERN = 0.85  # A regularity.
_LEFTOVER = 0.12  # Of the picture.


def unified(image: Image, features: Features, slow: Floats, labels: Labels) -> Labels:
    """Join regions that would pass for each other, and then one doubtful leftover."""
    is_pattern = labels.any() and analyze(image).regularity >= _PATTERN
    limit = _DOUBTFUL_IN_A_PATTERN if is_pattern else _DOUBTFUL
    while labels.any():
        costs, members = joining_costs(slow, labels), memberships(labels.ravel())
        shares = members.mean(axis=1)
        means = members @ features.stack.reshape(labels.size, -1) / (labels.size * shares[:, None])
        pairs = [
            (one, other)
            for one, other in combinations(range(len(means)), 2)
            if _are_alike(features.apart(means[one] - means[other]), costs[one, other] / limit)
        ]
        if not pairs:
            is_leftover = len(means) == 2 and shares.min() < _LEFTOVER
            return labels * 0 if is_leftover and costs.min() < limit else labels
        kept, gone = min(pairs, key=costs.__getitem__)
        labels = renumbered(np.where(labels == gone, kept, labels))
    return labels


def _are_alike(apart: tuple[float, float, float], cost: float) -> bool:
    """The less they differ, the surer their boundary must be."""
    shares = np.divide(apart, _ALIKE)
    return bool(shares.max() < 1 and cost * min(1, 2 * shares.max() ** 2) < 1)
