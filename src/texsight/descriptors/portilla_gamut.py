"""How far a picture's colours reach in many directions: a polyhedron around their convex hull."""

import numpy as np

from texsight.descriptors.portilla_groups import GAMUT_FACES
from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.compiling import compiled


def directions() -> Doubles:
    """(3, GAMUT_FACES) unit vectors, spread over the sphere along a golden spiral."""
    steps = np.arange(GAMUT_FACES)
    heights, turns = 1 - (2 * steps + 1) / GAMUT_FACES, steps * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.array([heights, radii * np.cos(turns), radii * np.sin(turns)])


def reach(components: Floats) -> Doubles:
    """For each direction, the largest product with a pixel of the three planes."""
    result = np.full(GAMUT_FACES, -np.inf, np.float32)
    _reach(np.ascontiguousarray(components).reshape(3, -1), directions().astype(np.float32), result)
    return result.astype(np.float64)


@compiled
def _reach(rows: Floats, axes: Floats, result: Floats) -> None:
    a, b, c = axes[0], axes[1], axes[2]
    last = rows.shape[1] - 1
    for i in range(0, last + 1, 2):
        j = min(i + 1, last)
        x, y, z, u, v, w = rows[0, i], rows[1, i], rows[2, i], rows[0, j], rows[1, j], rows[2, j]
        for k in range(len(result)):
            first, second = a[k] * x + b[k] * y + c[k] * z, a[k] * u + b[k] * v + c[k] * w
            larger = first if first > second else second
            result[k] = larger if larger > result[k] else result[k]
