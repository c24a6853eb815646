"""Structural texture similarity (Zhao and others 2008; Zujovic, Pappas and Neuhoff 2013).

A band's features are |μ|, σ, and the real and imaginary parts of its correlations with itself
one sample along x and along y. They are taken over the whole band, or in each window.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Floats, Image
from texsight.options import check_whole
from texsight.quality.metric import Finding, Metric, check_equal_sizes
from texsight.quality.metrics.windowed import Term, grey_levels, pooled
from texsight.transforms.steerable import Steerable
from texsight.transforms.steerable_tiling import on_grid, steerable_tiles
from texsight.transforms.tiling import Window, area, centre

Array = NDArray[Any]

_SCALES, _ORIENTATIONS = 3, 4
_STABILISER = 1e-3
_WIDEST_WINDOW = 31
_STRIP_ROWS = 64  # Of windows at a time, whose features stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class _Part:
    """Planes on one grid: bands, or magnitudes with the pairs of them to correlate."""

    name: str
    scale: int
    planes: Array
    pairs: tuple[tuple[int, int], ...] = ()

    @property
    def terms(self) -> int:
        return len(self.pairs or self.planes)


def stsim(reference: Image, test: Image, *, window_px: int = 7) -> Finding:
    """Likeness of the pixels' own features, in windows."""
    check_whole("window_px", window_px, 2, _WIDEST_WINDOW)

    def terms(*planes: Floats) -> Iterator[Term]:
        yield _local_term(
            *(_Part("pixels", 0, plane[None]) for plane in planes), window_px=window_px
        )

    return pooled(terms, reference, test, scales=2)


def stsim_1(reference: Image, test: Image, *, window_px: int | None = None) -> Finding:
    """Likeness of 14 bands' features, over whole bands or in windows on their own grids."""
    return _compared(reference, test, window_px, across=False)


def stsim_2(reference: Image, test: Image, *, window_px: int | None = None) -> Finding:
    """STSIM-1 with 26 more terms, for the correlations between the magnitudes of bands."""
    return _compared(reference, test, window_px, across=True)


def _compared(reference: Image, test: Image, window_px: int | None, *, across: bool) -> Finding:
    if window_px is None:
        return _whole(reference, test, across)
    check_whole("window_px", window_px, 2, _WIDEST_WINDOW)
    check_equal_sizes(reference, test, "windows need", "leave out the option 'window_px'")

    def terms(first: Floats, second: Floats) -> Iterator[Term]:
        for pair in zip(_parts(first, across), _parts(second, across), strict=True):
            yield _local_term(*pair, window_px=window_px)

    # A wide window needs the margin of one more scale.
    return pooled(terms, reference, test, scales=_SCALES + (window_px > 7) + (window_px > 15))


def _parts(plane: Floats, across: bool) -> Iterator[_Part]:
    pyramid = Steerable(plane, _ORIENTATIONS)
    yield _Part("highpass", 0, pyramid.highpass()[None])
    finer = None
    for scale in range(_SCALES):
        bands = pyramid.bands(scale)
        if across:
            magnitudes, pairs = np.abs(bands), [*combinations(range(_ORIENTATIONS), 2)]
            coarser = magnitudes[:, ::2, ::2].copy()
            if finer is not None:
                magnitudes = np.concatenate([magnitudes, finer])
                pairs += [(k, k + _ORIENTATIONS) for k in range(_ORIENTATIONS)]
            finer = coarser
            yield _Part(f"magnitudes_{scale + 1}", scale, magnitudes, tuple(pairs))
        yield _Part(f"level_{scale + 1}", scale, bands)
    yield _Part("lowpass", _SCALES, pyramid.lowpass(_SCALES)[None])


def _quality(first: Array, second: Array) -> Array:
    """Q of the features along the first axis."""
    gaps = first - second
    gaps *= gaps
    # 1 − (a − b)²/(a² + b² + C) is (2ab + C)/(a² + b² + C), and exactly 1 where a is b.
    levels = 1 - gaps[:2] / (first[:2] ** 2 + second[:2] ** 2 + _STABILISER)
    lags = 1 - 0.5 * np.sqrt(gaps[2::2] + gaps[3::2])
    product = np.maximum(levels[0] * levels[1] * lags[0] * lags[1], 0)
    return np.asarray(np.sqrt(np.sqrt(product)))


def _agreement(first: Array, second: Array) -> Array:
    return np.asarray(1 - 0.5 * np.abs(first - second))


def _local_term(first: _Part, second: _Part, *, window_px: int) -> Term:
    from texsight.quality.metrics.stsim_windows import correlations, features  # Loads Numba.

    # A window shrinks to fit, beside its neighbour, in a band smaller than it.
    rows, columns = (min(int(window_px), side - 1) for side in first.planes.shape[1:])
    reach = rows - 1 if first.pairs else rows
    pairs, settings = np.array(first.pairs), (rows, columns, _STABILISER)

    def total(top: int) -> Array:
        strips = [part.planes[:, top : top + _STRIP_ROWS + reach] for part in (first, second)]
        if first.pairs:
            found = (correlations(np.ascontiguousarray(s), pairs, *settings) for s in strips)
            return np.asarray(_agreement(*found).sum(axis=0))
        bands = zip(*strips, strict=True)
        return np.asarray(sum(_quality(*(features(b, *settings) for b in two)) for two in bands))

    totals = np.concatenate([*map(total, range(0, first.planes.shape[1] - reach, _STRIP_ROWS))])
    return Term(first.name, first.terms, first.scale, totals / np.float32(first.terms))


def _whole(reference: Image, test: Image, across: bool) -> Finding:
    first, second = _whole_features(reference, across), _whole_features(test, across)
    terms = {
        name: (_quality if values.ndim == 2 else _agreement)(values, second[name]).clip(0, 1)
        for name, values in first.items()
    }
    details = {name: float(values.mean()) for name, values in terms.items()}
    return Finding(float(np.concatenate([*terms.values()]).mean()), details=details)


def _whole_features(image: Image, across: bool) -> dict[str, Array]:
    """For each part, (6, bands) features, or one correlation for each pair."""
    moments: dict[str, Array] = {}
    pairs = {}
    for _, inner, pixels in steerable_tiles(image, _SCALES):
        share = area(inner) / (image.shape[0] * image.shape[1])
        for part in _parts(grey_levels(pixels), across):
            measure = _magnitude_moments if part.pairs else _band_moments
            found = measure(part.planes, on_grid(inner, part.scale))
            moments[part.name] = moments.get(part.name, 0) + share * found
            pairs[part.name] = part.pairs
    features = {}
    for name, raw in moments.items():
        means = raw[0]
        if pairs[name]:
            covariances = raw[1:] - np.outer(means, means)
            deviations = np.sqrt(np.maximum(np.diag(covariances), 0))
            one, other = np.transpose(pairs[name])
            products = deviations[one] * deviations[other]
            features[name] = (covariances[one, other] + _STABILISER) / (products + _STABILISER)
        else:
            variances = np.maximum(raw[1].real - abs(means) ** 2, 0)
            x, y = (raw[2:] - abs(means) ** 2 + _STABILISER) / (variances + _STABILISER)
            features[name] = np.array([abs(means), variances**0.5, x.real, x.imag, y.real, y.imag])
    return features


def _magnitude_moments(magnitudes: Floats, window: Window) -> Array:
    """A row of means, over the matrix of mean products."""
    means = centre(magnitudes, window)
    rows = magnitudes[:, *window].reshape(len(means), -1)
    return np.vstack(
        [means, (rows @ rows.T).astype(np.float64) / area(window) + np.outer(means, means)]
    )


def _band_moments(bands: Array, window: Window) -> Array:
    """Rows of means, and of mean products at no lag and at one along x and y, wrapping around."""
    # Only a residual, which is real, has a mean that would cost the products their digits.
    means = np.zeros(len(bands)) if np.iscomplexobj(bands) else centre(bands, window)
    sums = [
        [np.vdot(other, band) for other in (band, np.roll(band, 1, 1), np.roll(band, 1, 0))]
        for band in map(np.ascontiguousarray, bands[:, *window])
    ]
    return np.vstack([means, np.array(sums, np.complex128).T / area(window) + means**2])


STSIM = Metric(measure=stsim, aligned=True, approximate=True)
STSIM_1 = Metric(measure=stsim_1)
STSIM_2 = Metric(measure=stsim_2)
