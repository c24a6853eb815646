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

    def costs(self, one: int, others: NDArray[np.intp]) -> NDArray[np.float64]:
        """Of joining each to this one: high if they differ, are large and touch little."""
        both = np.append(others, one)
        areas, cores, shared = self.areas[both], self.cores[both], self.borders[one, others]
        means = self.sums[both] / cores[:, None]
        scatters = self.products[both] / cores[:, None, None] - means[:, :, None] * means[:, None]
        pooled = (scatters[:-1] + scatters[-1]) / 2 + np.eye(means.shape[1])
        steps = means[:-1] - means[-1]
        distances = (np.linalg.solve(pooled, steps[..., None])[..., 0] * steps).sum(axis=1)
        sizes = areas[:-1] * areas[-1] / (areas[:-1] + areas[-1])
        touching = np.clip(shared / np.sqrt(sizes), *_TOUCHING)
        costs = distances * (sizes / self._unit) ** _SIZE_POWER / np.sqrt(touching)
        # A strip along a boundary looks like neither side, and is no texture.
        is_strip = cores < np.maximum(30, 0.3 * areas)
        costs[(is_strip[:-1] | is_strip[-1]) & (shared > 2)] *= 0.1
        return np.asarray(costs)

    def all_costs(self) -> NDArray[np.float64]:
        costs = np.full(self.borders.shape, np.inf)
        for one in range(1, len(costs)):
            costs[one, :one] = costs[:one, one] = self.costs(one, np.arange(one))
        return costs


def joining_costs(features: Floats, labels: Labels) -> NDArray[np.float64]:
    """For each two regions."""
    return _Regions(features, labels, trimmed=True).all_costs()


def merged(
    features: Floats, labels: Labels, count: int, limit: float = math.inf, *, trimmed: bool = True
) -> Labels:
    """Until `count` regions are left, or every join costs more than `limit`.

    `trimmed` leaves the cells near boundaries out of the regions' statistics.
    """
    regions = _Regions(features, labels, trimmed=trimmed)
    costs = regions.all_costs()
    parents = np.arange(len(costs))
    while regions.alive.sum() > count and costs.min() <= limit:
        kept, gone = divmod(int(costs.argmin()), len(costs))
        regions.join(kept, gone)
        parents[parents == gone] = kept
        others = np.flatnonzero(regions.alive & (np.arange(len(costs)) != kept))
        costs[kept, others] = costs[others, kept] = regions.costs(kept, others)
        costs[gone] = costs[:, gone] = np.inf
    return renumbered(parents[labels])
