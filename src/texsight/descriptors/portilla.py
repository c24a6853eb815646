"""The texture statistics of Portilla and Simoncelli (2000), in grey and in colour."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from typing import get_args

import numpy as np

from texsight.descriptors.pieces import Channels
from texsight.descriptors.portilla_gamut import reach
from texsight.descriptors.portilla_groups import ORIENTATIONS, SCALES, WIDTHS, PortillaStatistics
from texsight.descriptors.portilla_moments import Moments, moments
from texsight.imaging.appearance import luma
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.entry import ImageSource, as_image
from texsight.options import check_choice, check_whole
from texsight.transforms.rows import mixed
from texsight.transforms.steerable import Steerable
from texsight.transforms.steerable_tiling import steerable_tiles
from texsight.transforms.tiling import Window, area

_WHOLE_PX = {1: 2048, 3: 1200}  # By channels: a larger picture is taken in pieces.
# A variance is rounding noise below this share of the picture's, plus this much.
_EMPTY_SHARE, _EMPTY_VARIANCE = 1e-11, 1e-14
# Each component points along one of these, the usual axes of natural colours, not against it.
_USUAL_AXES = np.array([[1.0, 1.1, 0.9], [1.0, 0.1, -0.9], [-1.0, 2.0, -0.9]])


def portilla_statistics(
    image: ImageSource,
    *,
    scales: int = 4,
    orientations: int = 4,
    neighborhood_px: int = 7,
    channels: Channels = "auto",
) -> PortillaStatistics:
    """The texture's Portilla-Simoncelli statistics in named groups, which `synthesize` can take.

    Parameters
    ----------
    image
        An array or a path, at least 32 px a side.
    scales, orientations
        Of the steerable pyramid: 1 to 8, and 2 to 16.
    neighborhood_px
        The side of each autocorrelation, on its band's grid: odd, from 3 to 15.
    channels
        The ``"grey"`` or the ``"rgb"`` model. ``"auto"`` takes the second if there is colour.
    """
    return measure(as_image(image), scales, orientations, neighborhood_px, channels)


def portilla(
    image: Image,
    *,
    scales: int = 4,
    orientations: int = 4,
    neighborhood_px: int = 7,
    channels: Channels = "auto",
) -> Doubles:
    """The statistics as a vector."""
    return measure(image, scales, orientations, neighborhood_px, channels).vector()


def measure(
    image: Image, scales: int, orientations: int, width: int = 7, model: Channels = "auto"
) -> PortillaStatistics:
    """`portilla_statistics` of a checked image, however small."""
    check_whole("scales", scales, SCALES[0], SCALES[-1])
    check_whole("orientations", orientations, ORIENTATIONS[0], ORIENTATIONS[-1])
    check_choice("neighborhood_px", width, WIDTHS)
    check_choice("channels", model, get_args(Channels))
    color = model == "rgb"
    if model == "auto" and image.ndim == 3:
        color = any(pixels.ndim == 3 for *_, pixels in steerable_tiles(image, 0))
    channels, count = 3 if color else 1, image.shape[0] * image.shape[1]
    scales, orientations, width = int(scales), int(orientations), int(width)
    mean, covariance, extremes = _pixel_moments(image, channels)
    axes = _whitening(covariance) if color else np.ones((1, 1))

    total: Moments = {}
    reached, gamut = [], []
    for inner, planes in _planes(image, channels, scales):
        components = planes = planes - mean.astype(np.float32)[:, None, None]
        if color:
            components = mixed(axes, planes)
            reached.append(extremes_of(components[:, *inner]))
            gamut.append(reach(components[:, *inner]))
        pyramids = [Steerable(plane, orientations) for plane in components]
        found = moments(planes, components, pyramids, inner, scales, width)
        for name, values in found.items():
            total[name] = total.get(name, 0) + values * (area(inner) / count)
    if color:
        extremes = np.vstack([extremes, extremes_of(np.stack(reached, axis=1))])
    result = from_moments(total, count, mean, covariance, axes, extremes)
    return replace(result, color_gamut=np.max(gamut, axis=0)) if color else result


def from_moments(
    total: Moments, count: int, mean: Doubles, covariance: Doubles, axes: Doubles, extremes: Doubles
) -> PortillaStatistics:
    """The statistics of `count` pixels. The components' extremes follow the channels'.

    It leaves out `color_gamut`.
    """
    color = len(mean) > 1
    variances = np.diag(covariance) * count / max(count - 1, 1)
    marginals = _skew_and_kurtosis(total["pixel_powers"], variances, _EMPTY_VARIANCE)
    pixels = np.column_stack([mean, variances, *marginals, extremes[: len(mean)]])
    floor = _EMPTY_SHARE * np.trace(covariance) + _EMPTY_VARIANCE
    floors = floor * (axes**2).sum(axis=1) + 1e-30
    result = _normalised(total, pixels, floors, np.ones(3) if color else variances)
    if not color:
        return result
    return replace(
        _with_colour(result, total, extremes[3:], floors),
        color_covariance=covariance,
        color_axes=axes,
    )


def _planes(image: Image, channels: int, scales: int) -> Iterator[tuple[Window, Floats]]:
    def split(_: Window, inner: Window, pixels: Floats) -> tuple[Window, Floats]:
        if channels == 3 and pixels.ndim == 3:
            return inner, np.ascontiguousarray(pixels.transpose(2, 0, 1))
        return inner, np.broadcast_to(luma(pixels), (channels, *pixels.shape[:2]))

    # A generator would hold each piece's pixels while its pyramid is in use.
    return starmap(split, steerable_tiles(image, scales, _WHOLE_PX[channels]))


def _pixel_moments(image: Image, channels: int) -> tuple[Doubles, Doubles, Doubles]:
    """The channels' means, covariance and extremes."""
    counts, means, scatters, reached = [], [], [], []
    for inner, planes in _planes(image, channels, 0):
        reached.append(extremes_of(planes[:, *inner]))
        rows = planes[:, *inner].astype(np.float64, order="C").reshape(channels, -1)
        counts.append(rows.shape[1])
        means.append(rows.mean(axis=1))
        rows -= means[-1][:, None]
        scatters.append(np.einsum("in,jn->ij", rows, rows))
    shares = np.array(counts) / sum(counts)
    mean = shares @ means
    offsets = means - mean
    covariance = np.sum(scatters, axis=0) / sum(counts) + (offsets.T * shares) @ offsets
    return mean, covariance, extremes_of(np.stack(reached, axis=1))


def extremes_of(planes: Image) -> Doubles:
    """Each plane's minimum and maximum."""
    return np.column_stack([planes.min(axis=(1, 2)), planes.max(axis=(1, 2))]).astype(np.float64)


def _whitening(covariance: Doubles) -> Doubles:
    """Rows that give the principal components, strongest first; zeros for one that is empty."""
    variances, vectors = np.linalg.eigh(covariance)
    variances, axes = variances[::-1], vectors.T[::-1]
    signs = np.where((axes * _USUAL_AXES).sum(axis=1) < 0, -1, 1)
    gains = _inverse_deviations(variances, _EMPTY_SHARE * variances.sum() + _EMPTY_VARIANCE)
    return np.asarray(axes * (signs * gains)[:, None])


def _normalised(
    raw: Moments, pixels: Doubles, floors: Doubles, variances: Doubles
) -> PortillaStatistics:
    """The grey model's groups. A channel's variances count as none below its floor."""
    channels, (scales, bands) = len(pixels), raw["magnitude_means"].shape
    gains = 4.0 ** np.arange(scales + 1)[:, None]
    band_floors = np.repeat(floors, bands // channels)

    def by_channel(values: Doubles) -> Doubles:
        """From (S, C·K, ...) to (C, ..., K, S)."""
        split = values.reshape(scales, channels, -1, *values.shape[2:])
        return np.moveaxis(split, (2, 0), (-2, -1))

    rebuilt = raw["rebuilt_powers"][..., 0]
    faint = np.maximum(floors, 1e-6 * variances / gains**2)  # The authors' limit.
    skew, kurtosis = _skew_and_kurtosis(raw["rebuilt_powers"], rebuilt, faint)

    means = raw["magnitude_means"]
    magnitudes = raw["magnitudes"] - _outer(means, means)
    spread = np.maximum(_diagonal(magnitudes), 0)
    units = _inverse_deviations(spread, band_floors)
    lagged = _per_zero_lag(raw["magnitude_lags"] - means[..., None, None] ** 2, band_floors)

    with_parents, with_doubled = np.empty((0, bands, bands)), np.empty((0, bands, 2 * bands))
    if scales > 1:
        parents = raw["parent_means"]
        parent_units = _inverse_deviations(raw["parent_squares"] - parents**2, band_floors)
        with_parents = raw["with_parents"] - _outer(means[:-1], parents)
        with_parents *= _outer(units[:-1], parent_units)
        with_doubled = raw["with_doubled"] * _outer(
            _inverse_deviations(_diagonal(raw["reals"][:-1]), band_floors),
            _inverse_deviations(raw["doubled_squares"], np.repeat(band_floors, 2)),
        )
    return PortillaStatistics(
        pixel_statistics=pixels,
        auto_correlation_magnitude=by_channel(lagged),
        skew_reconstructed=skew.T,
        kurtosis_reconstructed=kurtosis.T,
        auto_correlation_reconstructed=_scale_last(_per_zero_lag(raw["rebuilt_lags"], floors)),
        std_reconstructed=(np.sqrt(rebuilt) * (rebuilt > floors) * gains).T,
        cross_orientation_correlation_magnitude=_scale_last(magnitudes * _outer(units, units)),
        magnitude_std=by_channel(spread * units * gains[:-1]),
        cross_scale_correlation_magnitude=_scale_last(with_parents),
        cross_scale_correlation_real=_scale_last(with_doubled),
        var_highpass_residual=(raw["highpass"] * (raw["highpass"] > floors)).T,
        magnitude_mean=by_channel(means * (means**2 > band_floors) * gains[:-1]),
    )


def _with_colour(
    result: PortillaStatistics, raw: Moments, extremes: Doubles, floors: Doubles
) -> PortillaStatistics:
    reals, (lowpass,), components = raw["reals"], raw["lowpass"], raw["component_powers"]
    units = _inverse_deviations(_diagonal(reals), np.repeat(floors, reals.shape[1] // 3))
    low_units = _inverse_deviations(_diagonal(lowpass), np.repeat(floors, len(lowpass) // 3))
    marginals = _skew_and_kurtosis(components, components[:, 0], floors)
    return replace(
        result,
        component_statistics=np.column_stack([*marginals, extremes]),
        auto_correlation_component=_per_zero_lag(raw["component_lags"], floors),
        cross_orientation_correlation_real=_scale_last(reals * _outer(units, units)),
        cross_correlation_lowpass=lowpass * _outer(low_units, low_units),
        cross_scale_correlation_lowpass=raw["with_lowpass"][0] * _outer(units[-1], low_units),
    )


def _inverse_deviations(variances: Doubles, floors: Doubles | float) -> Doubles:
    """0 for what is empty, which then correlates with nothing."""
    return np.asarray((variances > floors) / np.sqrt(np.maximum(variances, floors)))


def _skew_and_kurtosis(
    powers: Doubles, variances: Doubles, floors: Doubles | float
) -> tuple[Doubles, Doubles]:
    """A Gaussian's, 0 and 3, for what is empty."""
    units = _inverse_deviations(variances, floors)
    return powers[..., 1] * units**3, np.where(units > 0, powers[..., 2] * units**4, 3)


def _per_zero_lag(lagged: Doubles, floors: Doubles) -> Doubles:
    middle = lagged.shape[-1] // 2
    return lagged * _inverse_deviations(lagged[..., middle, middle], floors)[..., None, None] ** 2


def _outer(rows: Doubles, columns: Doubles) -> Doubles:
    return rows[..., :, None] * columns[..., None, :]


def _diagonal(matrices: Doubles) -> Doubles:
    return np.diagonal(matrices, axis1=-2, axis2=-1)


def _scale_last(values: Doubles) -> Doubles:
    return np.moveaxis(values, 0, -1)
