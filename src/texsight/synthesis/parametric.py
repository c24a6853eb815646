"""Synthesis from the statistics of Portilla and Simoncelli (2000)."""

from dataclasses import dataclass, replace

import numpy as np

from texsight.descriptors.portilla import measure
from texsight.descriptors.portilla_groups import ORIENTATIONS, SCALES, PortillaStatistics
from texsight.errors import OptionError
from texsight.imaging.appearance import appearance
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.entry import ImageSource
from texsight.imaging.masks import as_mask
from texsight.options import check_choice, check_whole
from texsight.synthesis.parametric_borders import usable_window, wrapped
from texsight.synthesis.parametric_descent import descend
from texsight.synthesis.parametric_fit import Fit, Picture
from texsight.synthesis.parametric_spectrum import coarse_part, noise, set_coarse_part
from texsight.transforms.steerable import grid

MAX_PIXELS = 2048**2
"""The largest output, with up to four orientations."""

DEFAULT_SCALES, DEFAULT_ORIENTATIONS = 4, 4
_ITERATIONS = {1: 48, 3: 40}  # By channels.
_TOLERANCE = 0.1  # No group of a converged synthesis is further off.
_CLOSE_MEDIAN, _CLOSE_WORST = 0.0007, 0.01  # Descent stops at these errors,
_CLOSE_LOSS = 1e-5  # and on the coarser grids at this loss.
_LEAST_GRID_PX = 7  # One neighbourhood.
_BORDERS_COUNT_PX = 2048**2  # In a larger exemplar they are too small a part to matter.


@dataclass(frozen=True, eq=False)
class Parametric:
    """A synthesis, and how well it meets its target."""

    pixels: Floats
    """In 0..1: (H, W) if the picture is grey, else (H, W, 3). It wraps around."""
    errors: dict[str, float]
    """For each group of statistics, the norm of the difference over that of the target."""
    converged: bool
    """Whether no error is over 0.1, with minima and maxima left aside."""
    iterations: int
    """The steps taken at full resolution."""
    statistics: PortillaStatistics
    """The target."""


def portilla_synthesis(
    source: Image | PortillaStatistics,
    size: tuple[int, int],
    *,
    seed: int = 0,
    scales: int = DEFAULT_SCALES,
    orientations: int = DEFAULT_ORIENTATIONS,
    iterations: int | None = None,
    exemplar_wraps: bool = False,
    mask: ImageSource | None = None,
) -> Parametric:
    """Noise of (height, width), changed until it has the statistics of the source.

    `iterations` bounds the steps at full resolution; coarser grids, which cost little, get more.
    Of a `mask`, the largest rectangle is used.
    """
    if iterations is not None:
        check_whole("iterations", iterations, 1)
    check_whole("seed", seed, 0)
    check_whole("scales", scales, SCALES[0], SCALES[-1])
    check_whole("orientations", orientations, ORIENTATIONS[0], ORIENTATIONS[-1])
    check_choice("exemplar_wraps", exemplar_wraps, (False, True))
    if isinstance(source, PortillaStatistics):
        target = _checked(source, scales, orientations, exemplar_wraps or mask is not None)
        shape = _checked_size(size, target.magnitude_std.shape[1])
    else:
        shape = _checked_size(size, orientations)
        target = exemplar_statistics(source, scales, orientations, exemplar_wraps, mask)

    steps = int(iterations or _ITERATIONS[len(target.pixel_statistics)])
    unknowns, gains = noise(target, shape, seed)
    for first in range(target.magnitude_std.shape[2] - 1, 0, -1):
        if min(coarse := grid(shape, first)) >= _LEAST_GRID_PX:
            fit, more = Fit(target, coarse_part(gains, coarse), first), steps * (first + 1)
            part = coarse_part(unknowns, coarse)
            part, _ = descend(fit.evaluate, part, more, lambda tried: tried.loss < _CLOSE_LOSS)
            set_coarse_part(unknowns, part)

    def close(tried: Picture) -> bool:
        errors = _errors_within_range(tried.statistics, target)
        return bool(np.median(errors) < _CLOSE_MEDIAN and max(errors) < _CLOSE_WORST)

    fit = Fit(target, gains)
    unknowns, taken = descend(fit.evaluate, unknowns, steps, close)
    planes, found = fit.finish(unknowns)
    return Parametric(
        pixels=planes[0] if len(planes) == 1 else np.ascontiguousarray(planes.transpose(1, 2, 0)),
        errors=group_errors(found, target),
        converged=max(_errors_within_range(found, target)) <= _TOLERANCE,
        iterations=int(taken),
        statistics=target,
    )


def group_errors(found: PortillaStatistics, target: PortillaStatistics) -> dict[str, float]:
    """For each group, the norm of the difference over that of the target, unless that is tiny."""
    groups, errors = found.groups(), {}
    for name, wanted in target.groups().items():
        least = 1e-6 if "var" in name else 1e-3 if "std" in name else 1e-2
        errors[name] = _norm(groups[name] - wanted) / max(_norm(wanted), least)
    return errors


def _errors_within_range(found: PortillaStatistics, target: PortillaStatistics) -> list[float]:
    """Minima and maxima are limits, which a synthesis need not reach."""
    changes = {
        name: np.hstack([getattr(found, name)[:, :-2], wanted[:, -2:]])
        for name in ("pixel_statistics", "component_statistics")
        if (wanted := getattr(target, name)) is not None
    }
    return list(group_errors(replace(found, **changes), target).values())


def _norm(values: Doubles) -> float:
    return float(np.sqrt(np.square(values).sum()))


def exemplar_statistics(
    image: Image, scales: int, orientations: int, wraps: bool, mask: ImageSource | None
) -> PortillaStatistics:
    if mask is not None:
        whole, image = image.shape, image[usable_window(as_mask(mask, image.shape))]
        wraps = wraps and image.shape == whole
    height, width = image.shape[:2]
    fitting = int(np.log2(min(height, width) / _LEAST_GRID_PX))
    if not wraps and height * width <= _BORDERS_COUNT_PX:
        image = wrapped(appearance(image))
    return measure(image, min(scales, fitting), orientations)


def _checked(
    statistics: PortillaStatistics, scales: int, orientations: int, about_exemplar: bool
) -> PortillaStatistics:
    statistics.check()
    own = statistics.magnitude_std.shape[:0:-1]
    asked = zip((scales, orientations), own, (DEFAULT_SCALES, DEFAULT_ORIENTATIONS), strict=True)
    if about_exemplar or any(value not in allowed for value, *allowed in asked):
        raise OptionError(
            f"these statistics were taken with {own[0]} scales and {own[1]} orientations; leave "
            "out scales, orientations, exemplar_wraps and mask, or pass the exemplar"
        )
    return statistics


def _checked_size(size: tuple[int, int], orientations: int) -> tuple[int, int]:
    for name, side in zip(("height", "width"), size, strict=True):
        check_whole(f"the output's {name}", side, 1)
    height, width = map(int, size)
    limit = MAX_PIXELS * 4 // max(int(orientations), 4)
    if height * width > limit:
        side = int(limit**0.5)
        raise OptionError(
            f"the output is {width}x{height} px, over the limit of {limit:,} pixels "
            f"({side}x{side}) for 'portilla'; make a smaller one, which tiles, or use 'graphcut'"
        )
    return height, width
