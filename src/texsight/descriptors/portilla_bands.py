"""The products between one scale's bands and their parents, and the gradient of those.

B complex bands and P parents (B or none) give 2B + 3P real features at each sample: the bands'
magnitudes less their means, their real parts, the parents' magnitudes less their means, and for
each channel the real, then the imaginary parts of its parents at doubled phase. Features are made
a chunk at a time, and never held whole.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.fourier import Complex
from texsight.transforms.rows import CHUNK, add_products, mix, symmetric

_TINY = np.float32(1e-20)
_STRIDE = CHUNK + 16  # Rows a power of two apart would compete for the cache.


def places(bands: int) -> tuple[slice, slice, slice, slice]:
    """Where magnitudes, real parts, parents' magnitudes and doubled parents are among features."""
    return (
        slice(bands),
        slice(bands, 2 * bands),
        slice(2 * bands, 3 * bands),
        slice(3 * bands, None),
    )


@dataclass(frozen=True, eq=False)
class Level:
    """One scale's bands and parents, by channel and then orientation."""

    bands: Complex
    parents: Complex
    orientations: int
    means: Floats
    """Of the bands' magnitudes, then the parents'."""
    products: Doubles
    """The mean products of features that the statistics use. The others are 0."""

    @classmethod
    def of(cls, bands: Complex, parents: Complex, orientations: int, means: Doubles) -> "Level":
        """From C-ordered planes, and the bands' mean magnitudes."""
        sizes, reals, parent_sizes, doubled = places(len(bands))
        wanted = np.eye(2 * len(bands) + 3 * len(parents), dtype=bool)
        wanted[sizes, sizes] = wanted[sizes, parent_sizes] = True
        wanted[reals, reals] = wanted[reals, doubled] = True
        rows, sums = (_as_rows(bands), _as_rows(parents)), np.zeros(wanted.shape)
        both = np.array([*means, *map(_mean_magnitude, rows[1])], np.float32)
        _sum_products(*rows, both, orientations, wanted, sums, _scratch(len(wanted)))
        return cls(bands, parents, orientations, both, symmetric(sums * wanted) / bands[0].size)

    def to_gradients(self, matrix: Doubles, by_magnitudes: Floats) -> None:
        """Overwrites bands and parents with a gradient, in the form that `Transposed` takes.

        That by the features is `matrix` times the features, plus `by_magnitudes` for the first B.
        """
        rows = _as_rows(self.bands), _as_rows(self.parents), _as_rows(by_magnitudes)
        scratch = _scratch(len(matrix)), _scratch(len(matrix))
        _to_gradients(*rows, self.means, self.orientations, matrix.astype(np.float32), *scratch)


def magnitudes_of(band: Complex, less: float = 0.0) -> Floats:
    """As `abs(band) - less`, but sooner."""
    result = np.empty(band.shape, np.float32)
    _magnitudes(band.view(np.float32).reshape(-1), np.float32(less), result.reshape(-1))
    return result


def _as_rows(planes: Complex | Floats) -> Floats:
    """Complex rows hold real and imaginary parts in turn."""
    return planes.reshape(len(planes), planes.shape[1] * planes.shape[2]).view(np.float32)


def _scratch(count: int) -> Floats:
    """Rows that start on cache lines."""
    spare = np.empty(count * _STRIDE + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + count * _STRIDE].reshape(count, _STRIDE)


@compiled
def _magnitudes(pairs: Floats, less: np.float32, result: Floats) -> None:
    for i in range(len(result)):
        x, y = pairs[2 * i], pairs[2 * i + 1]
        result[i] = np.sqrt(x * x + y * y) - less


@compiled
def _mean_magnitude(pairs: Floats) -> float:
    total = 0.0
    for i in range(len(pairs) // 2):
        x, y = pairs[2 * i], pairs[2 * i + 1]
        total += np.sqrt(x * x + y * y)
    return total / (len(pairs) // 2)


@compiled
def _features(
    bands: Floats,
    parents: Floats,
    means: Floats,
    orientations: int,
    start: int,
    length: int,
    features: Floats,
) -> None:
    count = len(bands)
    for b in range(count):
        pairs, mean = bands[b][2 * start :], means[b]
        size, real = features[b], features[count + b]
        for i in range(length):
            x, y = pairs[2 * i], pairs[2 * i + 1]
            size[i], real[i] = np.sqrt(x * x + y * y) - mean, x
    for b in range(len(parents)):
        pairs, row = parents[b][2 * start :], b + b // orientations * orientations
        size, mean = features[2 * count + b], means[count + b]
        real, imaginary = features[3 * count + row], features[3 * count + row + orientations]
        for i in range(length):
            x, y = pairs[2 * i], pairs[2 * i + 1]
            radius = np.sqrt(x * x + y * y)
            inverse = np.float32(1) / (radius + _TINY)
            size[i] = radius - mean
            real[i], imaginary[i] = (x * x - y * y) * inverse, (x + x) * y * inverse


@compiled
def _sum_products(
    bands: Floats,
    parents: Floats,
    means: Floats,
    orientations: int,
    wanted: NDArray[np.bool_],
    sums: Doubles,
    features: Floats,
) -> None:
    for start in range(0, bands.shape[1] // 2, CHUNK):
        length = min(CHUNK, bands.shape[1] // 2 - start)
        _features(bands, parents, means, orientations, start, length, features)
        add_products(features, length, wanted, sums)


@compiled
def _to_gradients(
    bands: Floats,
    parents: Floats,
    by_magnitudes: Floats,
    means: Floats,
    orientations: int,
    matrix: Floats,
    features: Floats,
    slopes: Floats,
) -> None:
    count = len(bands)
    for start in range(0, bands.shape[1] // 2, CHUNK):
        length = min(CHUNK, bands.shape[1] // 2 - start)
        _features(bands, parents, means, orientations, start, length, features)
        mix(matrix, features, length, slopes)
        for b in range(count):
            pairs, more = bands[b][2 * start :], by_magnitudes[b][start:]
            size, real = slopes[b], slopes[count + b]
            for i in range(length):
                x, y = pairs[2 * i], pairs[2 * i + 1]
                outward = (size[i] + more[i]) / (np.sqrt(x * x + y * y) + _TINY)
                pairs[2 * i], pairs[2 * i + 1] = outward * x + real[i], -outward * y
        for b in range(len(parents)):
            pairs, row = parents[b][2 * start :], b + b // orientations * orientations
            size = slopes[2 * count + b]
            real, imaginary = slopes[3 * count + row], slopes[3 * count + row + orientations]
            for i in range(length):
                x, y = pairs[2 * i], pairs[2 * i + 1]
                inverse = np.float32(1) / (np.sqrt(x * x + y * y) + _TINY)
                x, y = x * inverse, y * inverse
                cosine, sine = x * x - y * y, (x + x) * y
                outward = size[i] + real[i] * cosine + imaginary[i] * sine
                around = np.float32(2) * (imaginary[i] * cosine - real[i] * sine)
                pairs[2 * i], pairs[2 * i + 1] = outward * x - around * y, -outward * y - around * x
