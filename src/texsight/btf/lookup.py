"""Which images and texels each pixel of a render is blended from."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from texsight.btf.base import Btf, Spots
from texsight.btf.directions import Indices
from texsight.imaging.arrays import Doubles, Floats

_RUN_PIXELS = 2048


class Surface(NamedTuple):
    """What each of N pixels shows."""

    places: Doubles
    """(N, 2): the (x, y) on the material, in texels. It repeats."""
    lights: Doubles
    """(N, 3) unit vectors, in the material's own frame."""
    views: Doubles


class Lookup:
    """A plan that serves every BTF of one size and one set of directions.

    Pixels within one triangle of views and one of lights draw on the same nine images, so they are
    sampled together.
    """

    def __init__(self, btf: Btf, surface: Surface) -> None:
        views, lights = btf.view_set.blend(surface.views), btf.light_set.blend(surface.lights)
        keys = views.cells * len(btf.light_set.cells) + lights.cells
        # NumPy sorts 16-bit keys by counting.
        self._order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        self._spots = _spots(surface.places.take(self._order, axis=0), btf.size)
        lit = lights.weights * np.maximum(surface.lights[:, 2:], 0).astype(np.float32)
        by_view, by_light = (each.take(self._order, axis=0).T.copy() for each in (views[1], lit))
        weights = (by_view[:, None] * by_light).reshape(9, -1)
        changes = np.flatnonzero(np.diff(keys[self._order])) + 1
        starts = np.union1d(changes, np.arange(0, len(keys), _RUN_PIXELS))
        firsts = self._order[starts]
        corners = btf.view_set.cells[views.cells[firsts]], btf.light_set.cells[lights.cells[firsts]]
        pairs = (corners[0][..., None] * len(btf.light_set) + corners[1][:, None]).reshape(-1, 9)
        used = np.maximum.reduceat(weights, starts, axis=1).T > 0
        self._runs = [
            (slice(*run), own[counts], weights[counts, slice(*run)])
            for run, own, counts in zip(pairwise([*starts, len(keys)]), pairs, used, strict=True)
            if counts.any()
        ]
        self.pairs: Indices = np.unique(pairs[used])
        """All that it draws on."""

    def light(self, btf: Btf) -> Floats:
        """(N, 3) linear light."""
        btf.prepare(self.pairs)
        light = np.zeros((len(self._order), 3), np.float32)
        texels, shares = self._spots
        for run, pairs, weights in self._runs:
            light[run] = btf.sample(pairs, weights, Spots(texels[run], shares[run]))
        back = np.empty_like(self._order)
        back[self._order] = np.arange(len(back))
        return light.take(back, axis=0)


def _spots(places: Doubles, size: tuple[int, int]) -> Spots:
    height, width = size
    whole = np.floor(places)
    right, down = (places - whole).astype(np.float32).T
    x, y = whole.astype(np.int32).T
    columns, rows = (x % width, (x + 1) % width), (y % height * width, (y + 1) % height * width)
    return Spots(
        np.stack([row + column for row in rows for column in columns], axis=1),
        np.stack([a * b for a in (1 - down, down) for b in (1 - right, right)], axis=1),
    )
