"""A picture as a trial: its statistics, its loss and the gradient of that."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from texsight.descriptors.portilla import extremes_of, from_moments
from texsight.descriptors.portilla_gradient import by_pixels, by_series
from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.descriptors.portilla_moments import Trace, moments
from texsight.imaging.arrays import Doubles, Floats
from texsight.synthesis.parametric_loss import Loss
from texsight.synthesis.parametric_range import Walls
from texsight.synthesis.parametric_spectrum import shaped, unshaped
from texsight.transforms.fourier import Complex, series, sum_series
from texsight.transforms.rows import gram, mixed
from texsight.transforms.steerable import Steerable

_BY_SCALE = "_reconstructed", "_magnitude", "_real", "_std", "_mean"


@dataclass(frozen=True, eq=False)
class Picture:
    """A trial."""

    statistics: PortillaStatistics
    loss: float
    gradient: Callable[[], Floats]


class Fit:
    """The task of giving a picture the target's statistics, from scale `first` on.

    The unknowns and their `gains` are on that scale's grid.
    """

    def __init__(self, target: PortillaStatistics, gains: Floats, first: int = 0) -> None:
        self._target, self._gains = _from_scale(target, first), gains
        self._shape = gains.shape[1], gains.shape[2]
        self._loss = Loss(self._target, self._shape, finest=not first)
        self._color = target.color_axes is not None
        self._axes = np.ones((1, 1)) if target.color_axes is None else target.color_axes
        self._to_colours = np.asarray(np.linalg.pinv(self._axes), np.float64)
        self._mean = target.pixel_statistics[:, 0]
        self._walls, self._finest = Walls(target, self._to_colours), not first

    def evaluate(self, unknowns: Floats) -> Picture:
        """The picture that these unknowns stand for, which may pass the exemplar's range."""
        coefficients, components = self._components(unknowns)
        planes, trace = self._colours(components), Trace()
        found = self._measure(planes, components, coefficients, self._mean, trace)
        loss, slopes = self._loss(found)
        if self._finest:
            direct = by_pixels(found, slopes, planes, components)
            loss += self._walls.push(components, direct)
        else:
            direct = np.empty_like(components)

        def gradient() -> Floats:
            totals = by_series(found, slopes, coefficients, trace)
            for total, plane, gains in zip(totals, direct, self._gains, strict=True):
                if self._finest:
                    total += series(plane)
                unshaped(total, gains, plane)
            return direct

        return Picture(found, loss, gradient)

    def finish(self, unknowns: Floats) -> tuple[Floats, PortillaStatistics]:
        """(C, H, W) pixels within the exemplar's range, and their statistics on its colour axes."""
        _, components = self._components(unknowns)
        self._walls.confine(components)
        low, high = self._target.pixel_statistics[:, 4:].T.astype(np.float32)[..., None, None]
        planes = self._colours(components) + self._mean.astype(np.float32)[:, None, None]
        pixels = np.clip(planes, np.maximum(low, 0), np.minimum(high, 1))
        means = pixels.mean(axis=(1, 2), dtype=np.float64)
        planes = pixels - means.astype(np.float32)[:, None, None]
        components = mixed(self._axes, planes)
        return pixels, self._measure(planes, components, list(components), means)

    def _components(self, unknowns: Floats) -> tuple[list[Complex], Floats]:
        coefficients = list(map(shaped, unknowns, self._gains))
        return coefficients, np.ascontiguousarray(sum_series(np.array(coefficients)).real)

    def _colours(self, components: Floats) -> Floats:
        return mixed(self._to_colours, components) if self._color else components

    def _measure(
        self,
        planes: Floats,
        components: Floats,
        sources: list[Complex] | list[Floats],
        mean: Doubles,
        trace: Trace | None = None,
    ) -> PortillaStatistics:
        _, width, _, orientations, scales = self._target.auto_correlation_magnitude.shape
        pyramids = [Steerable(source, orientations) for source in sources]
        whole = slice(0, self._shape[0]), slice(0, self._shape[1])
        raw = moments(planes, components, pyramids, whole, scales, width, trace)
        covariance = self._to_colours @ gram(components) @ self._to_colours.T
        extremes = extremes_of(planes) + mean[:, None]
        if self._color:
            extremes = np.vstack([extremes, extremes_of(components)])
        return from_moments(raw, planes[0].size, mean, covariance, self._axes, extremes)


def _from_scale(target: PortillaStatistics, first: int) -> PortillaStatistics:
    """The statistics with scale `first` as scale 0."""
    changes = {
        name: values[..., first:] / (4.0**first if "std" in name or "mean" in name else 1)
        for name, values in vars(target).items()
        if values is not None and name.endswith(_BY_SCALE)
    }
    return replace(target, **changes)
