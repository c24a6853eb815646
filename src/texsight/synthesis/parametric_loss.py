"""How far statistics are from a target, as a sum of squares that is quick to lower.

Each difference is weighed by about the inverse of how easily it changes, and differences that
change together are decorrelated. Descent then meets all groups and scales at one pace.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from texsight.descriptors.portilla_gradient import Slopes
from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.imaging.arrays import Doubles
from texsight.transforms.steerable import Shape

Term = Callable[[Doubles], tuple[float, Doubles]]
"""From a group to its loss and slopes."""

# What is faint, as shares of the channel's deviation, of the scale's strongest band, and of a
# magnitude's own mean. Regular patterns have much below these, which would hold up all the rest.
_FAINT, _FAINT_BESIDE, _STEADY = 0.03, 0.1, 0.15
_FLAT = 1e-12  # A channel with less variance has none.
_COARSER = 1 / 2.1  # A scale's weight, against the next finer one's.
# From a random search for the least errors after a fixed number of steps, on photographs.
_WEIGHTS = {
    "pixel_statistics": 0.25,
    "skew_reconstructed": 0.65,
    "kurtosis_reconstructed": 0.14,
    "std_reconstructed": 1.3,
    "var_highpass_residual": 0.2,
    "magnitude_std": 0.35,
    "magnitude_mean": 0.3,
    "auto_correlation_reconstructed": 1.2,
    "auto_correlation_magnitude": 0.27,
    "cross_orientation_correlation_magnitude": 0.06,
    "cross_scale_correlation_magnitude": 0.12,
    "cross_scale_correlation_real": 0.19,
    "color_covariance": 0.25,
    "component_statistics": 0.25,
    "auto_correlation_component": 0.75,
    "cross_orientation_correlation_real": 0.075,
    "cross_correlation_lowpass": 0.2,
    "cross_scale_correlation_lowpass": 2.0,
}
_OF_FINEST = "pixel_", "var_highpass", "color_", "component_", "auto_correlation_component"


class Loss:
    """The loss against one target, for pictures of one shape.

    Without `finest`, it leaves out the groups that depend on what is finer than scale 0.
    """

    def __init__(self, target: PortillaStatistics, shape: Shape, *, finest: bool = True) -> None:
        self._terms = _terms(target, shape)
        self._weights = {
            name: _WEIGHTS[name] * (finest or not name.startswith(_OF_FINEST))
            for name in self._terms
        }

    def __call__(self, found: PortillaStatistics) -> tuple[float, Slopes]:
        total, slopes = 0.0, {}
        for name, weight in self._weights.items():
            loss, slope = self._terms[name](getattr(found, name))
            total, slopes[name] = total + weight * loss, weight * slope
        return total, slopes


def _terms(target: PortillaStatistics, shape: Shape) -> dict[str, Term]:
    channels, width, _, _, scales = target.auto_correlation_magnitude.shape
    octaves = np.arange(scales + 1)
    gains, shares = 4.0**octaves, _COARSER**octaves
    # A grid smaller than the neighbourhood cannot take the shapes of a larger one.
    shapes = shares * np.minimum(1, min(shape) / 2.0**octaves / width) ** 4
    pixels = target.pixel_statistics
    variances = pixels[:, 1] + _FLAT
    faint = _FAINT * (np.ones(3) if channels > 1 else np.sqrt(variances))[:, None]
    rebuilt_faint, band_faint = faint * gains, faint[:, None] * gains[:-1]
    has_rebuilt = _presence(target.std_reconstructed, rebuilt_faint)
    means = target.magnitude_mean
    steady = _STEADY * means
    has_bands = _presence(target.magnitude_std, band_faint + steady)
    band_faint = band_faint + _FAINT_BESIDE * means.max(axis=1, keepdims=True)
    pixel_weights = np.zeros((channels, 6))
    pixel_weights[:, 1:4] = np.transpose([0.5 / variances**2, *_marginal_weights(pixels[:, 3])])
    marginals = _marginal_weights(target.kurtosis_reconstructed) * has_rebuilt * shapes

    within, rows = target.cross_orientation_correlation_magnitude, np.concatenate(has_bands)
    reals = target.cross_orientation_correlation_real
    if reals is None:
        reals = np.zeros_like(within) + np.eye(len(within))[..., None]
    sizes, reals = _whiteners(within, rows), _whiteners(reals, rows)
    doubled = np.eye(2 * len(within)) * np.concatenate(np.tile(has_bands, (1, 2, 1))).T[:, None]
    scaled_sizes, scaled_reals = (shapes[:-1, None, None] * each for each in (sizes, reals))
    recipes: dict[str, tuple[Any, ...]] = {
        "pixel_statistics": (_plain, pixel_weights * (pixels[:, 1:2] > _FLAT)),
        "skew_reconstructed": (_plain, marginals[0]),
        "kurtosis_reconstructed": (_plain, marginals[1]),
        "std_reconstructed": (_ratio, rebuilt_faint, shares),
        "var_highpass_residual": (_ratio, faint**2 / 4, 1),
        "magnitude_std": (_ratio, band_faint + steady, shares[:-1]),
        "magnitude_mean": (_ratio, band_faint, shares[:-1]),
        "auto_correlation_reconstructed": (_lagged, has_rebuilt * shapes),
        "auto_correlation_magnitude": (_lagged, has_bands * shapes[:-1]),
        "cross_orientation_correlation_magnitude": (_matrices, scaled_sizes, sizes),
        "cross_scale_correlation_magnitude": (_matrices, scaled_sizes[:-1], sizes[1:]),
        "cross_scale_correlation_real": (_matrices, scaled_reals[:-1], doubled[1:]),
    }
    if (axes := target.color_axes) is not None:
        components, lowpass = target.component_statistics, target.cross_correlation_lowpass
        assert components is not None
        assert lowpass is not None
        used, component_weights = axes.any(axis=1), np.zeros((3, 4))
        component_weights[:, :2] = (_marginal_weights(components[:, 1]) * used).T
        low = _whiteners(lowpass[..., None], np.repeat(has_rebuilt[:, -1:], 5, axis=0))
        recipes |= {
            "color_covariance": (_matrices, axes.T @ axes, axes.T @ axes),
            "component_statistics": (_plain, component_weights),
            "auto_correlation_component": (_lagged, used),
            "cross_orientation_correlation_real": (_matrices, scaled_reals, reals),
            "cross_correlation_lowpass": (_matrices, shapes[-1] * low, low),
            "cross_scale_correlation_lowpass": (_matrices, shapes[-1] * reals[-1], low),
        }
    return {name: make(getattr(target, name), *more) for name, (make, *more) in recipes.items()}


def _presence(deviations: Doubles, faint: Doubles) -> Doubles:
    return deviations**2 / (deviations**2 + faint**2)


def _marginal_weights(kurtosis: Doubles) -> Doubles:
    """For skewness and kurtosis. Both change more easily under heavy tails."""
    heaviness = np.maximum(kurtosis / 3, 0.7)
    return np.array([1 / (6 * heaviness**2), 1 / (24 * heaviness**3)])


def _whiteners(correlations: Doubles, present: Doubles) -> Doubles:
    """Damped inverses of (N, N, S) matrices, as (S, N, N), without the rows that are absent."""
    strengths, axes = np.linalg.eigh(np.moveaxis(correlations, -1, 0))
    axes *= np.sqrt(present.T)[..., None] / np.sqrt(np.maximum(strengths, 0) + 0.1)[:, None]
    return np.einsum("sik,sjk->sij", axes, axes)  # type: ignore[no-any-return]


def _plain(target: Doubles, weights: Doubles) -> Term:
    def term(values: Doubles) -> tuple[float, Doubles]:
        slopes = 2 * weights * (values - target)
        return _half_product(slopes, values - target), slopes

    return term


def _ratio(target: Doubles, faint: Doubles, weights: Doubles | float) -> Term:
    def term(values: Doubles) -> tuple[float, Doubles]:
        logs = np.log((values + faint) / (target + faint))
        return _half_product(2 * weights * logs, logs), 2 * weights * logs / (values + faint)

    return term


def _matrices(target: Doubles, left: Doubles, right: Doubles) -> Term:
    """For one matrix, or several along the last axis, weighted on both sides."""

    def term(values: Doubles) -> tuple[float, Doubles]:
        difference = np.atleast_3d(values - target)
        slopes = (2 * left @ difference.transpose(2, 0, 1) @ right).transpose(1, 2, 0)
        return _half_product(slopes, difference), slopes.reshape(values.shape)

    return term


def _lagged(target: Doubles, weights: Doubles) -> Term:
    """For autocorrelations (C, W, W, ...), weighted by the inverse of Bartlett's covariance."""
    channels, width = target.shape[:2]
    lags, half = np.arange(width) - width // 2, width**2 // 2

    def rows(values: Doubles) -> Doubles:
        return values.reshape(channels, width**2, -1).transpose(0, 2, 1)

    angles = np.outer(lags, np.arange(2 * width) * np.pi / width)
    waves = np.cos(angles[:, None, :, None] + angles[:, None]).reshape(width**2, -1)
    taper = np.cos(lags * np.pi / (width + 1)) ** 2.5
    spectra = np.einsum("cnl,lf->cnf", rows(target) * np.outer(taper, taper).ravel(), waves)
    moves = waves[:half] - rows(target)[..., :half, None]
    moves *= np.maximum(spectra, 0)[..., None, :] ** 1.1
    covariances = np.einsum("cnif,cnjf->cnij", moves, moves) * (2 / waves.shape[1])
    # Rounded, so that the last digits of a threaded inverse do not count.
    metrics = np.linalg.inv(covariances + 0.016 * np.eye(half)).astype(np.float32).astype(float)
    metrics *= weights.reshape(channels, -1, 1, 1)

    def term(values: Doubles) -> tuple[float, Doubles]:
        difference = rows(values - target)[..., :half]
        slopes = np.zeros(values.shape)
        rows(slopes)[..., :half] = 2 * np.einsum("cnij,cnj->cni", metrics, difference)
        return _half_product(slopes, values - target), slopes

    return term


def _half_product(slopes: Doubles, differences: Doubles) -> float:
    return float((slopes * differences).sum()) / 2
