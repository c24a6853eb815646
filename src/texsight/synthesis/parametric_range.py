"""The exemplar's range of colours, as walls that a synthesis is held within."""

import numpy as np

from texsight.descriptors.portilla_gamut import directions
from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.rows import CHUNK

_STIFFNESS = 4.0  # The loss for lying one deviation beyond a channel's range.
_GAMUT_SHARE = 0.5  # The gamut's faces are softer, as a colour passes several at once.


class Walls:
    """Half-spaces of the target's components. Grey has one component: the level less the mean."""

    def __init__(self, target: PortillaStatistics, to_colours: Doubles) -> None:
        means, variances = target.pixel_statistics[:, :2].T
        low, high = target.pixel_statistics[:, 4:].T - means
        normals, offsets = np.vstack([to_colours, -to_colours]), np.append(high, -low)
        weights = np.tile(_STIFFNESS / (variances + 1e-10), 2)
        if target.color_gamut is not None:
            faces = directions().T * to_colours.any(axis=0)
            normals, offsets = np.vstack([faces, normals]), np.append(target.color_gamut, offsets)
            weights = np.append(np.full(len(faces), _STIFFNESS * _GAMUT_SHARE), weights)
        self._walls = np.zeros((len(normals), 5), np.float32)
        self._walls[:, : len(means)] = normals
        self._walls[:, 3:] = np.transpose([offsets, weights])

    def push(self, components: Floats, gradient: Floats) -> float:
        """The loss for what lies beyond the walls. Its gradient is added."""
        rows = _as_rows(components)
        return _push(rows, self._walls, _as_rows(gradient)) / len(rows[0])

    def confine(self, components: Floats) -> None:
        """Moves what lies beyond a wall onto it, in place."""
        for _ in range(3):  # Each move may pass another wall, by less every time.
            _confine(_as_rows(components), self._walls)


def _as_rows(planes: Floats) -> Floats:
    return planes.reshape(len(planes), -1)


@compiled
def _push(rows: Floats, walls: Floats, gradient: Floats) -> float:
    last, total, zero = len(rows) - 1, 0.0, np.float32(0)
    excess = np.empty(CHUNK, np.float32)
    for start in range(0, rows.shape[1], CHUNK):
        span = slice(start, start + CHUNK)
        x, y, z = rows[0][span], rows[min(1, last)][span], rows[last][span]
        for wall in walls:
            a, b, c, offset, squares = wall[0], wall[1], wall[2], wall[3], zero
            for i in range(len(x)):
                beyond = a * x[i] + b * y[i] + c * z[i] - offset
                excess[i] = beyond = beyond if beyond > zero else zero
                squares += beyond * beyond
            total += wall[4] * squares
            for channel in range(len(rows) if squares > zero else 0):
                out, factor = gradient[channel][span], np.float32(2) * wall[4] * wall[channel]
                for i in range(len(out)):
                    out[i] += factor * excess[i]
    return total


@compiled
def _confine(rows: Floats, walls: Floats) -> None:
    last = len(rows) - 1
    for start in range(0, rows.shape[1], CHUNK):
        span = slice(start, start + CHUNK)
        x, y, z = rows[0][span], rows[min(1, last)][span], rows[last][span]
        for wall in walls:
            a, b, c, offset = wall[0], wall[1], wall[2], wall[3]
            length = a * a + b * b + c * c
            for i in range(len(x) if length > 1e-12 else 0):
                beyond = a * x[i] + b * y[i] + c * z[i] - offset
                if beyond > 0:
                    x[i] -= a * beyond / length
                    y[i] -= b * beyond / length
                    z[i] -= c * beyond / length
