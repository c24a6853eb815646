"""Join the two regions that differ least, again and again."""

import math

import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Floats
from texsight.segmentation.labels import Labels, borders, interior, renumbered

_MIXED_CELLS = 3  # This near a boundary, a cell's window holds both textures.
_TOUCHING = 1 / 9, 2.0  # The least and the most that a common boundary counts for, in sides.
_SIZE_POWER = 0.75


class _Regions:
    """Sums over each region's cells, which add up when two regions join."""

    def __init__(self, features: Floats, labels: Labels, *, trimmed: bool) -> None:
        points = features.reshape(labels.size, -1).astype(np.float64)
        inner = interior(labels, _MIXED_CELLS).ravel() if trimmed else np.ones(labels.size, bool)
        weights = np.where(inner, 1, 0.02)
        self.areas = np.bincount(labels.ravel()).astype(np.float64)
        self.cores = np.bincount(labels.ravel(), weights)
        self.borders = borders(labels)
        cells = [np.flatnonzero(labels == label) for label in range(len(self.areas))]
        self.sums = np.stack([weights[each] @ points[each] for each in cells])
        self.products = np.stack([weights[each] * points[each].T @ points[each] for each in cells])
        self.alive = np.ones(len(self.areas), bool)
        self._unit = labels.size / 16

    def join(self, kept: int, gone: int) -> None:
        for totals in (
            self.areas,
            self.cores,
            self.sums,
            self.products,
            self.borders,
            self.borders.T,
        ):
            totals[kept] += totals[gone]
        self.alive[gone] = False

    def costs(self, one: int) -> NDArray[np.float64]:
        """Of joining each region to this one: high if they differ, are large and touch little."""
        means = self.sums / self.cores[:, None]
        scatters = self.products / self.cores[:, None, None] - means[:, :, None] * means[:, None]
        pooled = (scatters + scatters[one]) / 2 + np.eye(means.shape[1])
        steps = means - means[one]
        distances = (np.linalg.solve(pooled, steps[..., None])[..., 0] * steps).sum(axis=1)
        sizes = self.areas * self.areas[one] / (self.areas + self.areas[one])
        touching = np.clip(self.borders[one] / np.sqrt(sizes), *_TOUCHING)
        costs = distances * (sizes / self._unit) ** _SIZE_POWER / np.sqrt(touching)
        # A strip along a boundary looks like neither side, and is no texture.
        is_strip = self.cores < np.maximum(30, 0.3 * self.areas)
        costs[(is_strip | is_strip[one]) & (self.borders[one] > 2)] *= 0.1
        costs[~self.alive] = costs[one] = np.inf
        return np.asarray(costs)


def joining_costs(features: Floats, labels: Labels) -> NDArray[np.float64]:
    """For each two regions."""
    regions = _Regions(features, labels, trimmed=True)
    return np.stack([regions.costs(each) for each in range(len(regions.alive))])


def merged(
    features: Floats, labels: Labels, count: int, limit: float = math.inf, *, trimmed: bool = True
) -> Labels:
    """Until `count` regions are left, or every join costs more than `limit`.

    `trimmed` leaves the cells near boundaries out of the regions' statistics.
    """
    regions = _Regions(features, labels, trimmed=trimmed)
    costs = np.stack([regions.costs(each) for each in range(len(regions.alive))])
    parents = np.arange(len(costs))
    while regions.alive.sum() > count and costs.min() <= limit:
        kept, gone = divmod(int(costs.argmin()), len(costs))
        regions.join(kept, gone)
        parents[parents == gone] = kept
        costs[kept] = costs[:, kept] = regions.costs(kept)
        costs[gone] = costs[:, gone] = np.inf
    return renumbered(parents[labels])
