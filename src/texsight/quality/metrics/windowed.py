"""Pooling for the metrics that compare two pyramids window by window."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import luma, resized
from texsight.imaging.arrays import Floats, Image
from texsight.quality.metric import Finding
from texsight.transforms.steerable import grid
from texsight.transforms.steerable_tiling import on_grid, steerable_tiles

_MAP_PIXELS = 2048**2


@dataclass(frozen=True, eq=False)
class Term:
    """One part of a score: the similarity in each window that fits in a scale's grid."""

    name: str
    weight: float
    scale: int
    similarity: Floats


def grey_levels(pixels: Floats) -> Floats:
    """Luma from 0 to 255, the range that the published constants are for."""
    return luma(pixels) * np.float32(255)


def pooled(
    terms: Callable[[Floats, Floats], Iterable[Term]],
    reference: Image,
    test: Image,
    *,
    scales: int,
    finest: int = 0,
    centred: bool = False,
) -> Finding:
    """The weighted mean of the terms of two pictures' grey levels, and its map.

    With `centred`, windows are weighted by a Gaussian whose σ is a quarter of each side.
    """
    shape = test.shape[0], test.shape[1]
    coarseness = finest
    while np.prod(grid(shape, coarseness)) > _MAP_PIXELS:
        coarseness += 1
    difference = np.zeros(grid(shape, coarseness), np.float32)
    sums: defaultdict[str, float] = defaultdict(float)
    counts: defaultdict[str, float] = defaultdict(float)
    weights = {}
    for (window, inner, first), (*_, second) in zip(
        steerable_tiles(reference, scales), steerable_tiles(test, scales), strict=True
    ):
        drawn = difference[on_grid(window, coarseness)]
        for term in terms(grey_levels(first), grey_levels(second)):
            # Each value goes to its window's middle, and the outermost are repeated to the edges.
            gaps = np.subtract(grid(first.shape[:2], term.scale), term.similarity.shape).tolist()
            pads = [(gap - gap // 2, gap // 2) for gap in gaps]
            filled = np.pad(1 - term.similarity, pads, "edge")[on_grid(inner, term.scale)]
            down, across = (
                _weights(side, pad, centred)[span]
                for side, pad, span in zip(
                    grid(shape, term.scale), pads, on_grid(window, term.scale), strict=True
                )
            )
            sums[term.name] += float(down @ (filled @ across.astype(np.float32)))
            counts[term.name] += down.sum() * across.sum()
            weights[term.name] = term.weight
            drawn += term.weight * resized(filled, drawn.shape)
    shortfalls = {name: float(np.clip(sums[name] / counts[name], 0, 1)) for name in sums}
    total = sum(weights.values())
    return Finding(
        1 - sum(weights[name] * shortfalls[name] for name in sums) / total,
        map=np.clip(difference / np.float32(total), 0, 1),
        details={name: 1 - value for name, value in shortfalls.items()},
    )


def _weights(side: int, pad: tuple[int, int], centred: bool) -> NDArray[np.float64]:
    """Along one axis of a band, for the window around each sample: 0 where it does not fit."""
    weights = np.ones(side)
    if centred:
        weights = np.exp(-0.5 * ((np.arange(side) - (side - 1) / 2) / (side / 4)) ** 2)
    weights[: pad[0]] = weights[side - pad[1] :] = 0
    return weights
