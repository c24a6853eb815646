"""The raw moments behind the statistics of Portilla and Simoncelli.

Each is a plain mean over the picture, neither centred nor normalised. So those of a large
picture are the means of its pieces', and each is a simple function of one scale's bands.
"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from texsight.descriptors.portilla_bands import Level, magnitudes_of, places
from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.fourier import Complex
from texsight.transforms.rows import gram
from texsight.transforms.steerable import Steerable, grid
from texsight.transforms.steerable_tiling import on_grid
from texsight.transforms.tiling import Window, centre

Moments = dict[str, Doubles]

SHIFTS = (0, 0), (0, 2), (0, -2), (2, 0), (-2, 0)


@dataclass(eq=False)
class Trace:
    """The planes that moments were taken of, by scale: what their gradient needs."""

    rebuilt: list[list[Floats]] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    lowpass: tuple[Floats, Doubles] | None = None
    """In colour: the coarsest real parts and the shifted residuals, and their mean products."""


def moments(
    planes: Floats,
    components: Floats,
    pyramids: list[Steerable],
    inner: Window,
    scales: int,
    width: int,
    trace: Trace | None = None,
) -> Moments:
    """Means over `inner` of (channels, H, W) planes less their means, and of their components.

    The pyramids are the components'. The first axis of their moments is the scale.
    """
    found: defaultdict[str, list[Doubles]] = defaultdict(list)
    found["pixel_powers"] = [powers(plane, inner) for plane in planes]
    if len(planes) > 1:
        found["component_powers"] = [powers(plane, inner) for plane in components]
        found["component_lags"] = [lags(plane, inner, width) for plane in components]
    found["highpass"].append(np.array([powers(p.highpass(), inner)[0] for p in pyramids]))
    for scale in range(scales + 1):
        window = on_grid(inner, scale)
        if scale < scales:
            for name, values in _of_bands(pyramids, window, scale, scales, width, trace).items():
                found[name].append(values)
        rebuilt = [pyramid.rebuilt(scale) for pyramid in pyramids]
        found["rebuilt_powers"].append(np.array([powers(plane, window) for plane in rebuilt]))
        found["rebuilt_lags"].append(np.array([lags(plane, window, width) for plane in rebuilt]))
        if trace:
            trace.rebuilt.append(rebuilt)
    return {name: np.array(values) for name, values in found.items()}


def powers(plane: Floats, window: Window) -> Doubles:
    """The means of the second, third and fourth powers."""
    return _powers(np.ascontiguousarray(plane[window]))


def lags(plane: Floats, window: Window, width: int) -> Doubles:
    """(width, width) mean products of the window with the plane moved, wrapping around."""
    rows, columns = window
    return _lags(plane, rows.start, rows.stop, columns.start, columns.stop, width // 2)


def _of_bands(
    pyramids: list[Steerable],
    window: Window,
    scale: int,
    scales: int,
    width: int,
    trace: Trace | None,
) -> Moments:
    bands = _stacked(pyramids, scale, scale)
    means, lagged = np.empty(len(bands)), np.empty((len(bands), width, width))
    for k, band in enumerate(bands):
        magnitude = magnitudes_of(band)
        (means[k],) = centre(magnitude[None], window)
        lagged[k] = lags(magnitude, window, width)
    del magnitude, band
    bands = _cut(bands, window)
    parents = (
        _cut(_stacked(pyramids, scale + 1, scale), window) if scale + 1 < scales else bands[:0]
    )
    level = Level.of(bands, parents, pyramids[0].orientations, means)
    if trace:
        trace.levels.append(level)
    products = level.products
    sizes, reals, parent_sizes, doubled = places(len(bands))
    found = {
        "magnitude_means": means,
        "magnitude_lags": lagged + means[:, None, None] ** 2,
        "magnitudes": products[sizes, sizes] + np.outer(means, means),
        "reals": products[reals, reals],
    }
    if len(parents):
        parent_means = level.means[len(bands) :].astype(np.float64)
        found |= {
            "parent_means": parent_means,
            "parent_squares": products.diagonal()[parent_sizes] + parent_means**2,
            "with_parents": products[sizes, parent_sizes] + np.outer(means, parent_means),
            "doubled_squares": products.diagonal()[doubled],
            "with_doubled": products[reals, doubled],
        }
    elif len(pyramids) > 1:
        residuals = (pyramid.lowpass(scales, on_scale=scale) for pyramid in pyramids)
        moved = [np.roll(plane, shift, (0, 1))[window] for plane in residuals for shift in SHIFTS]
        planes, low = np.array([*bands.real, *moved]), slice(len(bands), None)
        products = gram(planes)
        found |= {"lowpass": products[low, low], "with_lowpass": products[: len(bands), low]}
        if trace:
            trace.lowpass = planes, products
    return found


def _stacked(pyramids: list[Steerable], scale: int, on_scale: int) -> Complex:
    shape = grid(pyramids[0].shape, on_scale)
    bands = np.empty((len(pyramids), pyramids[0].orientations, *shape), np.complex64)
    for pyramid, out in zip(pyramids, bands, strict=True):
        pyramid.bands(scale, on_scale=on_scale, out=out)
    return bands.reshape(-1, *shape)


def _cut(planes: Complex, window: Window) -> Complex:
    return np.ascontiguousarray(planes[:, *window])


@compiled
def wrap_row(row: Floats, left: int, right: int, reach: int, wrapped: Floats) -> None:
    """Copies a span of a row that wraps around, with `reach` samples more on each side."""
    middle, source = wrapped[reach:], row[left:right]
    for x in range(len(source)):
        middle[x] = source[x]
    for x in range(reach):
        wrapped[x] = row[(left - reach + x) % len(row)]
        middle[len(source) + x] = row[(right + x) % len(row)]


@compiled
def _powers(plane: Floats) -> Doubles:
    second = third = fourth = 0.0
    values = plane.reshape(-1)
    for i in range(len(values)):
        value = np.float64(values[i])
        square = value * value
        second, third, fourth = second + square, third + square * value, fourth + square * square
    result = np.empty(3)
    result[0], result[1], result[2] = second / plane.size, third / plane.size, fourth / plane.size
    return result


@compiled
def _lags(plane: Floats, top: int, bottom: int, left: int, right: int, reach: int) -> Doubles:
    height = len(plane)
    count, side = right - left, 2 * reach + 1
    sums = np.zeros((side, side))
    wrapped = np.zeros(count + side + 7, np.float32)
    for y in range(top, bottom):
        wrap_row(plane[y], left, right, reach, wrapped)
        for dy in range(reach + 1):
            row = plane[(y - dy) % height, left:right]
            for first in range(0, side, 7):
                products = _seven_products(row, wrapped[first:])
                for dx in range(first, min(first + 7, side)):
                    sums[reach + dy, dx] += products[dx - first] / (count * (bottom - top))
    for dy in range(reach):
        for dx in range(side):
            sums[dy, dx] = sums[side - 1 - dy, side - 1 - dx]
    return sums


@compiled
def _seven_products(row: Floats, other: Floats) -> tuple[np.float32, ...]:
    """Seven lags in one pass, whose sums stay in registers."""
    a = b = c = d = e = f = g = np.float32(0)
    for x in range(len(row)):
        value = row[x]
        a += value * other[x]
        b += value * other[x + 1]
        c += value * other[x + 2]
        d += value * other[x + 3]
        e += value * other[x + 4]
        f += value * other[x + 5]
        g += value * other[x + 6]
    return a, b, c, d, e, f, g
