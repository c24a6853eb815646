"""The oddity task of Filip et al.: four cubes, of which one is degraded."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from texsight.btf.base import Btf
from texsight.btf.cube import Cube, CubeScene
from texsight.btf.filters import degrade
from texsight.btf.names import CONDITIONS, FILTERS
from texsight.imaging.drawing import Picture

QUADRANTS = "top-left", "top-right", "bottom-left", "bottom-right"

Cell = tuple[str, str]
"""A material and a filter."""


class Trial(NamedTuple):
    stimulus: int
    """Its number, from 1, which tells nothing of it."""
    material: str
    filter: str
    condition: int
    """In `CONDITIONS`, from 1."""
    odd: str
    """The quadrant of the degraded cube."""


def trials_of(materials: Sequence[str], seed: int) -> list[Trial]:
    """Every material, filter and condition in a random order. Quadrants are odd equally often."""
    generator = np.random.default_rng(seed)
    kinds = list(product(sorted(materials), FILTERS, range(1, len(CONDITIONS) + 1)))
    odds = np.concatenate([generator.permutation(4) for _ in range(len(kinds) // 4 + 1)])
    return [
        Trial(number, *kinds[int(index)], QUADRANTS[odds[index]])
        for number, index in enumerate(generator.permutation(len(kinds)), 1)
    ]


def cubes_of(btf: Btf, size_px: int) -> Iterator[tuple[Cube, dict[str, Picture]]]:
    """For each condition, the original and what each filter makes of it."""
    filtered = {name: degrade(btf, name) for name in FILTERS}
    for shapes, light in CONDITIONS:
        scene, fewer = (CubeScene(each, shapes, light, size_px) for each in (btf, filtered["A"]))
        original = Cube(scene.render(btf), scene.masks(), shapes)
        yield original, {n: (fewer if n == "A" else scene).render(e) for n, e in filtered.items()}


def stimulus_of(original: Picture, degraded: Picture, odd: str) -> Picture:
    cubes = [degraded if quadrant == odd else original for quadrant in QUADRANTS]
    return np.vstack([np.hstack(cubes[:2]), np.hstack(cubes[2:])])
