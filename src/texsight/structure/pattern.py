"""Chetverikov's pattern regularity: deep and periodic minima of contrast along some direction."""

from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.appearance import appearance, fitted, luma
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.drawing import YELLOW, Picture, draw_lines, preview
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.options import check_choice, check_whole
from texsight.structure.results import Regularity
from texsight.transforms.differences import mean_absolute_differences
from texsight.transforms.fourier import autocorrelation
from texsight.transforms.tiling import middle

Form = Literal["autocorrelation", "egldh"]

_ANGLES = np.radians(np.arange(180))
_FLAT_RANGE = 1e-6
_LEAST_DROP = 1e-3  # A smaller fall of the contrast function is rounding noise.


@dataclass(frozen=True, kw_only=True, eq=False)
class PatternRegularity(Regularity):
    """The regularity along the most regular direction."""

    by_angle: Doubles = field(repr=False)
    """The regularity at each degree from 0 to 179, anticlockwise from the x axis."""
    angle_deg: int | None
    """The most regular direction; None if the score is 0."""
    period_px: float | None
    """The distance to the nearer of the two lowest minima along it; None if the score is 0."""
    intensity: float
    """R_int along it: how deep the minima are, in 0..1."""
    position: float
    """R_pos along it: how periodic they are, in 0..1."""
    size: tuple[int, int]
    """The image's (height, width)."""

    def picture(self) -> Picture:
        """The image, with one period drawn through its centre."""
        picture = super().picture()
        if self.angle_deg is not None and self.period_px is not None:
            angle, size = _ANGLES[self.angle_deg], np.array(picture.shape[:2])
            step = self.period_px * np.array([-np.sin(angle), np.cos(angle)]) * size / self.size
            draw_lines(picture, [[(size - 1 - step) / 2, (size - 1 + step) / 2]], YELLOW, 2)
        return picture


def pattern_regularity(
    image: Image, *, form: Form = "autocorrelation", median: bool = True, max_pixels: int = 2**20
) -> PatternRegularity:
    """The greatest (R_int · R_pos)² over all directions, on the grey image. A flat image gets 0.

    Parameters
    ----------
    form
        The contrast function: one minus the ``"autocorrelation"`` (Chetverikov 2000), or the
        mean of the extended grey-level difference histogram, ``"egldh"`` (Chetverikov 1998).
    median
        Whether the contrast function is median-filtered, as published. The filter also removes
        true minima that are one pixel wide, such as those of tiled white noise.
    max_pixels
        A larger image is reduced to this, which bounds time and memory. A period must still
        span some 4 px after that.
    """
    check_choice("form", form, ("autocorrelation", "egldh"))
    check_choice("median", median, (True, False))
    check_whole("max_pixels", max_pixels, MIN_SIDE_PX**2)
    grey, pixel_px = _reduced_grey(image, int(max_pixels))
    intensity, position, period = _directional_regularity(_contrast_functions(grey, form), median)
    by_angle = (intensity * position) ** 2
    best = int(np.argmax(by_angle))
    found = by_angle[best] > 0
    return PatternRegularity(
        score=float(by_angle[best]),
        method="pattern",
        version=1,
        settings={"form": form, "median": median, "max_pixels": max_pixels},
        preview=preview(image),
        by_angle=by_angle,
        angle_deg=best if found else None,
        period_px=float(period[best] * pixel_px) if found else None,
        intensity=float(intensity[best]),
        position=float(position[best]),
        size=image.shape[:2],
    )


def _reduced_grey(image: Image, max_pixels: int) -> tuple[Floats, float]:
    """The grey image within `max_pixels`, and the side of its pixels in the image's."""
    # A ribbon that cannot be reduced enough loses its ends.
    part = middle(image, min(image.shape[:2]) * max_pixels // MIN_SIDE_PX**2)
    grey = luma(appearance(part, fitted(part.shape, pixels=max_pixels)))
    return grey, (part.shape[0] * part.shape[1] / grey.size) ** 0.5


def _contrast_functions(grey: Floats, form: Form) -> Floats:
    """F(angle, d) for d from 0 to half the shorter side: 0 for a match, near 1 for no relation."""
    reach = min(grey.shape) // 2
    if np.ptp(grey) < _FLAT_RANGE:
        return np.zeros((len(_ANGLES), reach + 1), np.float32)
    if form == "egldh":
        contrast = mean_absolute_differences(grey, (reach, reach))
    else:
        contrast = 1 - autocorrelation([grey - grey.mean()], (reach, reach))
    ways = np.cos(_ANGLES), -np.sin(_ANGLES)
    x, y = ((reach + np.outer(way, range(reach + 1))).astype(np.float32) for way in ways)
    polar = cv2.remap(contrast, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.maximum(np.asarray(polar, np.float32), 0)


def _directional_regularity(raw: Floats, median: bool) -> tuple[Doubles, Doubles, Doubles]:
    """R_int, R_pos and the period, for each row of contrast functions."""
    contrast = raw.astype(np.float64)
    if median:
        before, here, after = raw[:, :-2], raw[:, 1:-1], raw[:, 2:]
        contrast[:, 1:-1] = np.clip(here, np.minimum(before, after), np.maximum(before, after))
    rows = np.arange(len(contrast))
    is_minimum, is_maximum = _minima(contrast), _minima(-contrast)

    # The largest drop from a maximum to a minimum with no higher maximum between them.
    highest = np.maximum.accumulate(np.where(is_maximum, contrast, 0), axis=1)
    drops = np.where(is_minimum, highest - contrast, 0)
    deepest = rows, drops.argmax(axis=1)
    intensity = np.where(drops[deepest] > _LEAST_DROP, drops[deepest], 0)
    intensity /= np.maximum(highest[deepest], _LEAST_DROP)

    lowest = np.argsort(np.where(is_minimum, contrast, np.inf), axis=1, kind="stable")[:, :2]
    count = is_minimum.cumsum(axis=1)
    several = count[:, -1] > 1
    near, far = np.sort(lowest, axis=1).T
    # With one minimum, the highest maximum should lie half way to it.
    top = np.where(is_maximum, contrast, -np.inf).argmax(axis=1)
    ratio = np.where(several, near / far, top / np.maximum(lowest[:, 0], 1))
    position = 1 - np.abs(1 - 2 * ratio)
    apart = several & (count[rows, far] - count[rows, near] > 1)
    position = np.maximum(position, np.where(apart, 1 - np.abs(1 - 3 * ratio), 0))
    period = np.where(several, near, lowest[:, 0]).astype(np.float64)
    return intensity, np.where(count[:, -1] > 0, position, 0), period


def _minima(curves: Doubles) -> NDArray[np.bool_]:
    """Where each row has an interior minimum. A level bottom counts once, at its middle."""
    slopes = np.sign(np.diff(curves))
    rows, steps = np.nonzero(slopes)
    signs = slopes[rows, steps]
    turns = np.flatnonzero((signs[:-1] < signs[1:]) & (rows[:-1] == rows[1:]))
    found = np.zeros(curves.shape, bool)
    found[rows[turns], (steps[turns] + 1 + steps[turns + 1]) // 2] = True
    return found
