"""A stand-in for the parametric quality of Swamy and others (2011), whose weights were not had."""

import cv2
import numpy as np

from texsight.descriptors.portilla import portilla_statistics
from texsight.imaging.appearance import luma
from texsight.imaging.arrays import Doubles, Image
from texsight.quality.metric import Finding, Metric
from texsight.transforms.tiling import appearance_tiles

_KINDS = {
    "marginals": (
        "pixel_statistics",
        "skew_reconstructed",
        "kurtosis_reconstructed",
        "var_highpass_residual",
    ),
    "autocorrelations": ("auto_correlation_reconstructed", "std_reconstructed"),
    "magnitudes": (
        "auto_correlation_magnitude",
        "cross_orientation_correlation_magnitude",
        "magnitude_std",
        "cross_scale_correlation_magnitude",
    ),
    "phase": ("cross_scale_correlation_real",),
}
_HISTOGRAM_WEIGHT = 0.15
_TILE_PX = 256
_BINS = 64
_RANGE = -0.5 / 255, 255.5 / 255  # The bins' edges lie between 8-bit levels.
_LEAST_SHARE = 1e-5  # Added to each bin, so that an empty one leaves the divergence finite.
_LEAST_NORM = 1e-3  # Statistics that are all nearer to 0 than this are alike.


def parametric(reference: Image, test: Image) -> Finding:
    """How alike the grey Portilla-Simoncelli statistics and histograms are."""
    groups = [portilla_statistics(image, channels="grey").groups() for image in (reference, test)]
    distances = {}
    for kind, names in _KINDS.items():
        first, second = (np.concatenate([each[name] for name in names]) for each in groups)
        norms = float(np.linalg.norm(first) + np.linalg.norm(second))
        distances[kind] = float(np.linalg.norm(first - second)) / max(norms, _LEAST_NORM)
    p, q = _histogram(reference), _histogram(test)
    divergence = max(float(p @ np.log(p / q)), 0)
    histogram = divergence / (1 + divergence)
    statistics = sum(distances.values()) / len(distances)
    return Finding(
        1 - (1 - _HISTOGRAM_WEIGHT) * statistics - _HISTOGRAM_WEIGHT * histogram,
        details={name: 1 - value for name, value in (distances | {"histogram": histogram}).items()},
    )


def _histogram(image: Image) -> Doubles:
    counts = np.zeros(_BINS)
    for *_, pixels in appearance_tiles(image, _TILE_PX, 0):
        counts += cv2.calcHist([luma(pixels)], [0], None, [_BINS], _RANGE).ravel()
    shares = counts / counts.sum() + _LEAST_SHARE
    return np.asarray(shares / shares.sum())


PARAMETRIC = Metric(measure=parametric, approximate=True)
