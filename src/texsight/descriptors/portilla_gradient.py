"""The gradient of any function of the Portilla-Simoncelli statistics, by the picture.

`slopes` holds the function's derivative by each group, in that group's shape. Gradients are
multiplied by the number of samples in their plane, so that they do not depend on its size.
"""

from collections.abc import Iterable

import numpy as np

from texsight.descriptors.portilla_bands import magnitudes_of, places
from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.descriptors.portilla_moments import SHIFTS, Trace, wrap_row
from texsight.imaging.arrays import Doubles, Floats
from texsight.transforms.compiling import compiled
from texsight.transforms.fourier import Complex
from texsight.transforms.rows import mixed
from texsight.transforms.steerable_transposed import Transposed

Slopes = dict[str, Doubles]

_LEAST_VARIANCE = 1e-14


def by_pixels(found: PortillaStatistics, slopes: Slopes, planes: Floats, parts: Floats) -> Floats:
    """Through the groups that need no pyramid: by the planes less their means, or in colour by
    their components, `parts`. Means and extremes count as fixed.
    """
    values, slope = found.pixel_statistics, slopes["pixel_statistics"]
    polynomials = _polynomials(values[:, 1], values[:, 2:4].T, slope[:, 2:4].T)
    polynomials[:, 1] += 2 * slope[:, 1]
    result = _plane_gradients(planes, planes.shape[1:], polynomials)
    if found.color_axes is None or found.color_covariance is None:
        return result
    assert found.component_statistics is not None
    assert found.auto_correlation_component is not None
    to_colours, by_covariance = np.linalg.pinv(found.color_axes), slopes["color_covariance"]
    variances = np.diag(found.color_axes @ found.color_covariance @ found.color_axes.T)
    marginals = found.component_statistics[:, :2].T, slopes["component_statistics"][:, :2].T
    lagged = found.auto_correlation_component, slopes["auto_correlation_component"]
    cubics, kernels = _polynomials(variances, *marginals), _kernels(variances, *lagged)
    own = _plane_gradients(parts, parts.shape[1:], cubics, kernels)
    own += mixed(to_colours.T, result)
    own += mixed(to_colours.T @ (by_covariance + by_covariance.T) @ to_colours, parts)
    return own


def by_series(
    found: PortillaStatistics, slopes: Slopes, series: list[Complex], trace: Trace
) -> list[Complex]:
    """Through the pyramids of these series, as `Transposed.series`. It uses up the trace."""
    _, orientations, scales = found.magnitude_std.shape
    totals = [Transposed((len(each), each.shape[1]), orientations) for each in series]
    gains = 4.0 ** np.arange(scales + 1)
    for total, each, slope in zip(totals, series, slopes["var_highpass_residual"], strict=True):
        total.highpass_energy(each, slope[0])

    def pair(name: str) -> tuple[Doubles, Doubles]:
        return getattr(found, name), slopes[name]

    variances = (found.std_reconstructed / gains) ** 2
    marginals = zip(pair("skew_reconstructed"), pair("kurtosis_reconstructed"), strict=True)
    polynomials = _polynomials(variances, *map(np.array, marginals))
    polynomials[..., 1] += np.multiply(*pair("std_reconstructed")) * _inverse(variances)
    lagged = (each.transpose(0, 3, 1, 2) for each in pair("auto_correlation_reconstructed"))
    kernels = _kernels(variances, *lagged)
    for scale in reversed(range(scales + 1)):
        for c, plane in enumerate(trace.rebuilt.pop()):
            own = polynomials[c, None, scale], kernels[c, None, scale]
            totals[c].rebuilt(scale, _plane_gradients([plane], plane.shape, *own)[0])

    variances = (found.magnitude_std / gains[:-1]) ** 2
    polynomials = np.zeros((*variances.shape, 4))
    polynomials[..., 0] = slopes["magnitude_mean"] * gains[:-1]
    polynomials[..., 1] = np.multiply(*pair("magnitude_std")) * _inverse(variances)
    lagged = (each.transpose(0, 3, 4, 1, 2) for each in pair("auto_correlation_magnitude"))
    kernels = _kernels(variances, *lagged)
    for scale in reversed(range(scales)):
        level = trace.levels.pop()
        bands, parents = level.bands, level.parents
        own = np.concatenate(polynomials[:, :, scale]), np.concatenate(kernels[:, :, scale])
        by_correlations = _by_features(slopes, scale, len(level.products))
        level.to_gradients(
            _through_correlations(level.products, by_correlations),
            _plane_gradients(map(magnitudes_of, bands, level.means), bands.shape[1:], *own),
        )
        if trace.lowpass and not len(parents):
            bands.real += _through_lowpass(*trace.lowpass, slopes, scales, totals)
        for channel, total in enumerate(totals):
            own_bands = slice(channel * orientations, (channel + 1) * orientations)
            total.bands(scale, bands[own_bands])
            if len(parents):
                total.bands(scale + 1, parents[own_bands])
    del level, bands, parents
    return [total.series() for total in totals]


def _by_features(slopes: Slopes, scale: int, count: int) -> Doubles:
    """The slopes by the correlations between a scale's features."""
    within = slopes["cross_orientation_correlation_magnitude"][..., scale]
    sizes, reals, parent_sizes, doubled = places(len(within))
    matrix = np.zeros((count, count))
    matrix[sizes, sizes] = within
    if "cross_orientation_correlation_real" in slopes:
        matrix[reals, reals] = slopes["cross_orientation_correlation_real"][..., scale]
    if count > 2 * len(within):
        matrix[sizes, parent_sizes] = slopes["cross_scale_correlation_magnitude"][..., scale]
        matrix[reals, doubled] = slopes["cross_scale_correlation_real"][..., scale]
    return matrix


def _through_lowpass(
    planes: Floats, products: Doubles, slopes: Slopes, scales: int, totals: list[Transposed]
) -> Floats:
    """Adds the gradient by the low-pass residuals, and returns that by the coarsest real parts."""
    count = len(slopes["cross_scale_correlation_lowpass"])
    matrix = np.zeros_like(products)
    matrix[:count, count:] = slopes["cross_scale_correlation_lowpass"]
    matrix[count:, count:] = slopes["cross_correlation_lowpass"]
    gradients = mixed(_through_correlations(products, matrix), planes)
    for total, moved in zip(totals, np.split(gradients[count:], len(totals)), strict=True):
        back = [np.roll(each, (-y, -x), (0, 1)) for each, (y, x) in zip(moved, SHIFTS, strict=True)]
        total.lowpass(scales, np.sum(back, axis=0))
    return gradients[:count]


def _through_correlations(products: Doubles, slopes: Doubles) -> Doubles:
    """The matrix that turns rows with these mean products into the gradient by them."""
    inverse = _inverse(products.diagonal())
    matrix = (slopes + slopes.T) * np.sqrt(np.outer(inverse, inverse))
    return np.asarray(matrix - np.diag((matrix * products).sum(axis=1) * inverse))


def _polynomials(variances: Doubles, marginals: Doubles, slopes: Doubles) -> Doubles:
    """The cubics that turn planes into the gradient through their skewness and kurtosis."""
    inverse = _inverse(variances)
    result = np.zeros((*variances.shape, 4))
    result[..., 1] = -(3 * slopes[0] * marginals[0] + 4 * slopes[1] * marginals[1]) * inverse
    result[..., 2] = 3 * slopes[0] * inverse**1.5
    result[..., 3] = 4 * slopes[1] * inverse**2
    return result


def _kernels(variances: Doubles, lagged: Doubles, slopes: Doubles) -> Doubles:
    """The filters that turn planes into the gradient through their autocorrelations."""
    result, middle = slopes + slopes[..., ::-1, ::-1], lagged.shape[-1] // 2
    result[..., middle, middle] -= (result * lagged).sum(axis=(-2, -1))
    return np.asarray(result * _inverse(variances)[..., None, None])


def _inverse(variances: Doubles) -> Doubles:
    return np.asarray((variances > _LEAST_VARIANCE) / np.maximum(variances, _LEAST_VARIANCE))


def _plane_gradients(
    planes: Iterable[Floats],
    shape: tuple[int, ...],
    polynomials: Doubles,
    kernels: Doubles | None = None,
) -> Floats:
    result = np.empty((len(polynomials), *shape), np.float32)
    side = 0 if kernels is None else kernels.shape[-1]
    taps = np.zeros((len(result), side, -(-side // 7) * 7), np.float32)
    if kernels is not None:
        taps[..., :side] = kernels
    for each in zip(planes, polynomials.astype(np.float32, order="C"), taps, result, strict=True):
        _cubic_and_filter(*each)
    return result


@compiled
def _cubic_and_filter(plane: Floats, cubic: Floats, taps: Floats, result: Floats) -> None:
    """The filter wraps around. Its rows are padded to a multiple of seven taps."""
    height, width = plane.shape
    reach = len(taps) // 2
    values, out = plane.reshape(-1), result.reshape(-1)
    a, b, c, d = cubic[0], cubic[1], cubic[2], cubic[3]
    for i in range(len(values)):
        out[i] = a + values[i] * (b + values[i] * (c + values[i] * d))
    wrapped = np.zeros(width + taps.shape[1], np.float32)
    for y in range(height if reach else 0):
        wrap_row(plane[y], 0, width, reach, wrapped)
        for dy in range(len(taps)):
            total = result[(y + reach - dy) % height]
            for first in range(0, taps.shape[1], 7):
                row, tap = wrapped[first:], taps[dy][first:]
                a, b, c, d, e, f, g = tap[0], tap[1], tap[2], tap[3], tap[4], tap[5], tap[6]
                for x in range(width):
                    near = a * row[x] + b * row[x + 1] + c * row[x + 2] + d * row[x + 3]
                    total[x] += near + e * row[x + 4] + f * row[x + 5] + g * row[x + 6]
