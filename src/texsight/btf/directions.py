"""Sets of directions above a surface, and how to blend between their members.

A direction is (polar, azimuth) in degrees. The polar angle is from the normal. The azimuth runs
anticlockwise from the image's right, so as a vector x is right, y is up and z is the normal.
"""

from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texsight.errors import OptionError
from texsight.imaging.arrays import Doubles, Floats

Indices = NDArray[np.intp]

SAME_DEG = 0.01
_LEAST_WEIGHT = 1e-5


def as_direction(name: str, value: Any, *, most_deg: float = 90) -> Doubles:
    """A user's (polar, azimuth), checked."""
    with suppress(TypeError, ValueError):
        angles = np.array(value, np.float64)
        if angles.shape == (2,) and 0 <= angles[0] <= most_deg and np.isfinite(angles[1]):
            return angles
    raise OptionError(
        f"{name} is {value!r}; pass (polar, azimuth) in degrees, with a polar angle from 0 to "
        f"{most_deg:g}"
    )


def vectors_of(angles: ArrayLike) -> Doubles:
    """Unit vectors, along the last axis."""
    polar, azimuth = np.moveaxis(np.radians(angles), -1, 0)
    across = np.sin(polar)
    return np.stack([across * np.cos(azimuth), across * np.sin(azimuth), np.cos(polar)], axis=-1)


def worded(angles: Doubles) -> str:
    """A direction for a message."""
    return "({:g}, {:g})".format(*np.round(angles, 2))


class Blend(NamedTuple):
    """For each of some directions, the three members that it is made of."""

    cells: Indices
    """A row of `Directions.cells`."""
    weights: Floats
    """(N, 3), adding up to 1."""


class Directions:
    """The lights or the views of a BTF."""

    def __init__(self, angles: ArrayLike) -> None:
        self.angles: Doubles = np.array(angles, np.float64).reshape(-1, 2)
        self.vectors = vectors_of(self.angles)

    def __len__(self) -> int:
        return len(self.angles)

    def taken(self, indices: Indices) -> "Directions":
        return Directions(self.angles[indices])

    def nearest(self, angles: Doubles) -> tuple[int, float]:
        """The nearest member, and its distance in degrees."""
        chords = np.linalg.norm(self.vectors - vectors_of(angles), axis=1)
        return int(chords.argmin()), float(np.degrees(2 * np.arcsin(min(chords.min() / 2, 1))))

    @cached_property
    def order(self) -> Indices:
        """The members ring by ring, from the normal outwards."""
        return np.lexsort((self.angles[:, 1].round(1) % 360, self.angles[:, 0].round()))

    def thinned(self, share: float) -> Indices:
        """That share of the members, evenly along each ring, with the first among them."""
        places = np.arange(len(self))
        return np.sort(self.order[np.ceil(places * share) < np.ceil((places + 1) * share)])

    @property
    def cells(self) -> Indices:
        """(N, 3) members: the triangles, and then the edges of their rim, with one end twice."""
        return self._mesh[1]

    def blend(self, vectors: Doubles) -> Blend:
        """Barycentric weights in a triangle of members; beyond them all, the rim's nearest point.

        Triangles are Delaunay's in the stereographic projection, and thus on the sphere as well.
        """
        mesh, cells = self._mesh
        points, corners = _projected(vectors), _projected(self.vectors)[cells]
        weights = np.zeros((len(points), 3))
        found, first_edge = np.full(len(points), -1), 0
        if mesh is not None:
            found, first_edge = mesh.find_simplex(points).astype(np.intp), mesh.nsimplex
            maps = mesh.transform[found]
            weights[:, :2] = np.einsum("nij,nj->ni", maps[:, :2], points - maps[:, 2])
            weights[:, 2] = 1 - weights[:, 0] - weights[:, 1]
        beyond = found < 0
        edges, along = _nearest_on(corners[first_edge:, :2], points[beyond])
        found[beyond] = first_edge + edges
        weights[beyond] = np.stack([1 - along, along, 0 * along], axis=1)
        weights[weights < _LEAST_WEIGHT] = 0  # A member is made of itself alone.
        return Blend(found, (weights / (weights @ np.ones((3, 1)))).astype(np.float32))

    def gaps_deg(self, vectors: Doubles) -> Doubles:
        """How far each direction lies beyond what the members surround."""
        blend = self.blend(vectors)
        corners = _projected(self.vectors)[self.cells[blend.cells]]
        point = np.einsum("nc,nci->ni", blend.weights, corners)
        square = np.vecdot(point, point)[:, None]
        reached = np.hstack([2 * point, 1 - square]) / (1 + square)
        return np.asarray(np.degrees(np.arccos(np.vecdot(reached, vectors).clip(-1, 1))))

    @cached_property
    def _mesh(self) -> tuple[Any, Indices]:
        from scipy.spatial import Delaunay

        points = _projected(self.vectors)
        _, extents, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        if len(points) > 2 and extents[1] > 1e-6:
            mesh = Delaunay(points)
            return mesh, np.vstack([mesh.simplices, mesh.convex_hull[:, [0, 1, 1]]]).astype(np.intp)
        chain = np.argsort(points @ axes[0])  # All are on one line.
        following = np.append(chain[1:], chain[-1])
        return None, np.stack([chain, following, following], axis=1)


def _projected(vectors: Doubles) -> Doubles:
    return np.asarray(vectors[:, :2] / np.maximum(1 + vectors[:, 2:], 1e-3))


def _nearest_on(edges: Doubles, points: Doubles) -> tuple[Indices, Doubles]:
    """For each point, the nearest of (N, 2 ends, 2) segments, and how far along it."""
    best = np.full(len(points), np.inf)
    chosen, places = np.zeros(len(points), np.intp), np.zeros(len(points))
    for index, (start, end) in enumerate(edges):
        span, offsets = end - start, points - start
        along = np.clip(offsets @ span / max(span @ span, 1e-18), 0, 1)
        squares = np.square(offsets - along[:, None] * span) @ np.ones(2)
        nearer = squares < best
        best[nearer], chosen[nearer], places[nearer] = squares[nearer], index, along[nearer]
    return chosen, places


BONN = Directions(
    [
        (polar, turn * 360 / count)
        for polar, count in {0: 1, 15: 6, 30: 12, 45: 18, 60: 20, 75: 24}.items()
        for turn in range(count)
    ]
)
"""The 81 of UBO2003."""
