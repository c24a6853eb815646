"""Judges for maps that are not pictures: normals by their angle, and data by their values.

A place may be off by a quarter of its own fine variation, within fixed bounds. A map that varies
little as a whole gets less, so that faint relief survives.
"""

import math
from collections.abc import Callable

import numpy as np

from texsight.coding import DEFAULT_TARGET, TARGETS
from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image, to_float
from texsight.quality.metric import Finding
from texsight.quality.regions import busy_mean, cell_grid, cells_in, worst_mean
from texsight.transforms.filters import blur, squared_norm
from texsight.transforms.tiling import tiles

# The RMS error allowed at the default target: in a faint map, a smooth place and a rough one.
DEGREES = 0.4, 0.7, 3.0
PACKED_LEVELS = 1.5, 1.5, 3.0
GREY_LEVELS = 0.7, 0.7, 3.0  # One channel may be a height, whose slopes magnify its errors.
_DEEP_SHARE = 1 / 16  # 16 bits are held to less than the error of rounding them to 8.
_BUSY_LEEWAY, _WORST_LEEWAY = 1.5, 2.5
_TILE_PX = 256
_FINE_SIGMA_PX = 2.0

Planes = list[Floats]


def angular_error(reference: Image, test: Image) -> Finding:
    """The angle between each pixel's two normals."""
    lacks_z = not reference[..., 2].any()  # As BC5 stores them.
    total, squares, worst = 0.0, 0.0, 0.0

    def measure(first: Planes, second: Planes) -> tuple[Floats, Planes]:
        nonlocal total, squares, worst
        ours, theirs = _vectors(first, lacks_z), _vectors(second, lacks_z)
        angles = _degrees_between(ours, theirs)
        total += float(angles.sum(dtype=np.float64))
        squares += float(np.square(angles).sum(dtype=np.float64))
        worst = max(worst, float(angles.max()))
        # The angle cannot see a change of length, which matters to maps that are not unit vectors.
        apart = squared_norm([a - b for a, b in zip(ours, theirs, strict=True)])
        error = np.maximum(angles * angles, apart * math.degrees(0.5) ** 2)
        return error, [np.degrees(plane) for plane in ours]

    damage = _damage(reference, test, measure, DEGREES)
    count = math.prod(reference.shape[:2])
    details = {"mean_deg": total / count, "rms_deg": math.sqrt(squares / count), "max_deg": worst}
    return Finding(1 / (1 + damage), details=details)


def value_error(reference: Image, test: Image) -> Finding:
    """The difference of the stored values, in the worst channel, in 255ths of their range."""
    squares, worst = np.zeros(reference.shape[2]), 0.0

    def measure(first: Planes, second: Planes) -> tuple[Floats, Planes]:
        nonlocal worst
        error = np.square(255 * (first[0] - second[0]))
        squares[channel] += error.sum(dtype=np.float64)
        worst = max(worst, math.sqrt(error.max()))
        return error, [255 * first[0]]

    damage, bounds = 0.0, GREY_LEVELS if reference.shape[2] == 1 else PACKED_LEVELS
    for channel in range(reference.shape[2]):
        pair = (image[..., channel : channel + 1] for image in (reference, test))
        damage = max(damage, _damage(next(pair), next(pair), measure, bounds))
    rms = math.sqrt(squares.max() / math.prod(reference.shape[:2]))
    return Finding(1 / (1 + damage), details={"rms_levels": rms, "max_levels": worst})


def _damage(
    reference: Image,
    test: Image,
    measure: Callable[[Planes, Planes], tuple[Floats, Planes]],
    bounds: tuple[float, float, float],
) -> float:
    """`measure` gives a tile's squared error, and the reference's values in the same unit."""
    errors, fine = cell_grid(reference.shape), cell_grid(reference.shape)
    means = []
    for window in tiles(reference.shape, _TILE_PX):
        error, values = measure(_planes(reference[window]), _planes(test[window]))
        detail = squared_norm([plane - blur(plane, _FINE_SIGMA_PX) for plane in values])
        height, width = cells_in(errors, window).shape
        cells_in(errors, window)[:] = resized(error, (height, width))
        cells_in(fine, window)[:] = resized(detail, (height, width))
        means.append(np.stack([resized(plane, (height, width)).ravel() for plane in values]))
    spread = math.sqrt(fine.mean() + np.concatenate(means, axis=1).var(axis=1).sum())
    faint, smooth, rough = bounds
    allowed = np.minimum(np.clip(np.sqrt(fine) / 4, smooth, rough), max(faint, spread / 4))
    shares: Image = errors / np.square(allowed * (_DEEP_SHARE if reference.itemsize > 1 else 1))
    load = max(
        math.sqrt(shares.mean()),
        math.sqrt(busy_mean(shares)) / _BUSY_LEEWAY,
        math.sqrt(worst_mean(shares)) / _WORST_LEEWAY,
    )
    return load * (1 / TARGETS[DEFAULT_TARGET] - 1)


def _planes(tile: Image) -> Planes:
    return [to_float(tile[..., channel]) for channel in range(tile.shape[2])]


def _vectors(planes: Planes, lacks_z: bool) -> Planes:
    x, y, z = (2 * plane - 1 for plane in planes)
    return [x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0)) if lacks_z else z]


def _degrees_between(first: Planes, second: Planes) -> Floats:
    """0 where the first vector is too short to have a direction."""
    (a, b, c), (x, y, z) = first, second
    sine = np.sqrt(squared_norm([b * z - c * y, c * x - a * z, a * y - b * x]))
    angles = np.degrees(np.arctan2(sine, a * x + b * y + c * z))
    return np.asarray(angles * (squared_norm(first) > 0.25), np.float32)
