"""Regularity from the saliency map (Varadarajan 2014, chapter 4)."""

from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.attention.gbvs import gbvs
from texsight.attention.maps import rendered
from texsight.imaging.arrays import Doubles, Floats, Image
from texsight.imaging.drawing import CYAN, Picture, draw_dots, preview
from texsight.options import check_choice, check_positive, check_whole
from texsight.structure.results import Regularity

Plateaus = Literal["center", "ignore"]

_SAMPLES_PER_CELL = 16  # Of GBVS's grid, so the map is at most 512 px a side.
_LAST_PEAK_RANGE, _USUAL_TAIL_START = (0.5, 0.65), 0.6  # Eq. 4.2.
_LOW_PEAK, _HIGH_PEAK, _BETA = 0.45, 0.55, 2  # Eq. 4.5.
_PEAK_REACH_PX = 4  # Half of the 8×8 neighbourhood.
_KAPPA = 0.5  # Eq. 4.9.
_DECAY_RANGE = (-100, 300)
_GREY = (205, 205, 205)


@dataclass(frozen=True, kw_only=True, eq=False)
class SaliencyRegularity(Regularity):
    """The thesis's score, `similarity` · √(`spread` · `placement`), and all its parts."""

    map: Floats = field(repr=False)
    """The saliency map: of the image's size, or 512 px along the longer side if that is less."""
    histogram: Doubles = field(repr=False)
    """The share of the map in each of equal bins from 0 to 1."""
    tail_start: float
    """The saliency from which the histogram's tail is read (eq. 4.2)."""
    peakedness: float
    """The histogram at `tail_start` (eq. 4.3)."""
    decay: float
    """The rate of the exponential that best fits the tail (eq. 4.1)."""
    similarity: float
    """How alike the primitives are, in 0..1 (eq. 4.4)."""
    peaks: Doubles = field(repr=False)
    """The significant peaks, strongest first: (N, 2), each (y, x) in image pixels (eq. 4.5)."""
    weak_peaks: Doubles = field(repr=False)
    """The peaks below the threshold of significance, likewise."""
    spacing_px: float | None
    """L, the mean distance from a peak to its nearest (eq. 4.8); None with under two peaks."""
    spread_mask: NDArray[np.bool_] = field(repr=False)
    """The union of L×L squares around the peaks, of the size of `map` (eq. 4.10)."""
    spread: float
    """How much of the image the primitives cover, in 0..1 (eq. 4.9)."""
    placement: float
    """How evenly they are spaced, in 0..1 (eq. 4.12, or eq. 4.14 with few peaks)."""
    size: tuple[int, int]
    """The image's (height, width)."""

    def picture(self) -> Picture:
        """The saliency map over the image, with peaks in cyan and weak peaks in grey."""
        picture = super().picture()
        draw_dots(picture, _rescaled(self.weak_peaks, self.size, picture.shape), _GREY, 2)
        draw_dots(picture, _rescaled(self.peaks, self.size, picture.shape), CYAN, 4)
        return picture


def saliency_regularity(
    image: Image,
    *,
    bins: int = 20,
    min_peaks: int = 5,
    max_placement_irregularity: float = 1.0,
    max_peakedness: float = 0.16,
    max_decay: float = 12.5,
    center_bias: bool = True,
    plateaus: Plateaus = "center",
) -> SaliencyRegularity:
    """Regular textures have many equally salient primitives, evenly spread. A flat image gets 0.

    Parameters
    ----------
    bins
        Of the saliency histogram.
    min_peaks
        N_Th. With fewer peaks, placement is the spread rounded to thirds.
    max_placement_irregularity
        The ratio of deviation to mean, among the distances between peaks, at which placement
        falls to 0. The thesis's 100 is read as a percentage; pass 100 for the letter of it.
    max_peakedness, max_decay
        Where these two saturate.
    center_bias
        Of GBVS.
    plateaus
        Whether a peak with a level top counts once, at its ``"center"``, or not (``"ignore"``).
    """
    check_whole("bins", bins, 5, 1000)
    check_whole("min_peaks", min_peaks, 2)
    check_positive("max_placement_irregularity", max_placement_irregularity)
    check_positive("max_peakedness", max_peakedness)
    check_positive("max_decay", max_decay)
    check_choice("plateaus", plateaus, ("center", "ignore"))
    size = image.shape[:2]
    cells = gbvs(image, center_bias=center_bias)
    height, width = np.minimum(size, _SAMPLES_PER_CELL * np.array(cells.shape)).tolist()
    values = rendered(cells, (height, width))

    counts = np.bincount(np.minimum(values * bins, bins - 1).astype(np.intp).ravel(), None, bins)
    histogram = counts / values.size
    tail_start = _tail_start(histogram)
    tail = slice(int(tail_start * bins + 1e-9), None)
    peakedness = float(histogram[tail][0])
    decay = _decay(histogram[tail], 1 / bins)
    similarity = float(np.clip([peakedness / max_peakedness, decay / max_decay], 0, 1).mean())

    peaks, weak_peaks = (_rescaled(found, values.shape, size) for found in _peaks(values, plateaus))
    spacing_px, irregularity = _spacing(peaks)
    spread_mask = _spread_mask(peaks, spacing_px or 0, size, values.shape)
    spread = min(float(spread_mask.mean()) / _KAPPA, 1.0)
    if len(peaks) < min_peaks:
        placement = int(3 * spread + 0.5) / 3
    else:
        placement = max(1 - irregularity / float(max_placement_irregularity), 0.0)

    return SaliencyRegularity(
        score=similarity * (spread * placement) ** 0.5,
        method="saliency",
        version=1,
        settings={
            "bins": bins,
            "min_peaks": min_peaks,
            "max_placement_irregularity": max_placement_irregularity,
            "max_peakedness": max_peakedness,
            "max_decay": max_decay,
            "center_bias": center_bias,
            "plateaus": plateaus,
        },
        preview=preview(image),
        map=values,
        histogram=histogram,
        tail_start=tail_start,
        peakedness=peakedness,
        decay=decay,
        similarity=similarity,
        peaks=peaks,
        weak_peaks=weak_peaks,
        spacing_px=spacing_px,
        spread_mask=spread_mask,
        spread=spread,
        placement=placement,
        size=size,
    )


def _tail_start(histogram: Doubles) -> float:
    """The centre of the histogram's last peak if that is in range, else the usual start."""
    inner = histogram[1:-1]
    tops = np.flatnonzero((inner > histogram[:-2]) & (inner >= histogram[2:])) + 1
    last = (int(tops[-1]) + 0.5) / len(histogram) if len(tops) else 0
    return last if _LAST_PEAK_RANGE[0] <= last <= _LAST_PEAK_RANGE[1] else _USUAL_TAIL_START


def _decay(tail: Doubles, bin_width: float) -> float:
    """The d of the least-squares fit a·exp(−d·v); 0 for an empty tail."""
    if not tail.any():
        return 0.0
    # The best a for each d is known, which leaves one dimension to search, on ever finer grids.
    low, high = _DECAY_RANGE
    for _ in range(4):
        rates = np.linspace(low, high, 101)
        curves = np.exp(-np.outer(rates, bin_width * np.arange(len(tail))))
        best = int(np.argmax((curves @ tail) ** 2 / (curves**2).sum(axis=1)))
        low, high = rates[max(best - 1, 0)], rates[min(best + 1, len(rates) - 1)]
    return float(rates[best])


def _peaks(values: Floats, plateaus: Plateaus) -> tuple[Doubles, Doubles]:
    """The significant and the weak peaks, as (y, x) on the map, strongest first."""
    points, heights = _local_maxima(values, plateaus)
    lenient = (heights > _LOW_PEAK).sum() >= _BETA * (heights > _HIGH_PEAK).sum()
    significant = heights > (_LOW_PEAK if lenient else _HIGH_PEAK)
    kept = np.ones(len(points), bool)
    for index in np.flatnonzero(significant):
        if kept[index]:
            distances = np.abs(points[index + 1 :] - points[index]).max(axis=1)
            kept[index + 1 :] &= distances > _PEAK_REACH_PX
    return points[kept & significant], points[kept & ~significant]


def _local_maxima(values: Floats, plateaus: Plateaus) -> tuple[Doubles, Floats]:
    """Places off the border that top their neighbours along both axes, and their heights."""
    cross = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.uint8)
    around = cv2.dilate(values, cross)
    tops = (values >= around) & (values > 0) if plateaus == "center" else values > around
    # Tops that touch are equally high.
    count, labels = cv2.connectedComponents(tops.view(np.uint8), connectivity=4)
    places = np.flatnonzero(tops)
    owners = labels.ravel()[places].astype(np.intp) - 1
    sums = [np.bincount(owners, axis) for axis in np.unravel_index(places, values.shape)]
    points = np.column_stack(sums) / np.bincount(owners)[:, None]
    heights = np.zeros(count - 1, np.float32)
    heights[owners] = values.ravel()[places]
    inside = np.flatnonzero(((points > 0) & (points < np.subtract(values.shape, 1))).all(axis=1))
    order = inside[np.argsort(-heights[inside], kind="stable")]
    return points[order], heights[order]


def _spacing(peaks: Doubles) -> tuple[float | None, float]:
    """The mean distance from a peak to its nearest, and those distances' deviation over it."""
    if len(peaks) < 2:
        return None, 0.0
    distances = np.linalg.norm(peaks[:, None] - peaks, axis=2)
    np.fill_diagonal(distances, np.inf)
    nearest = distances.min(axis=1)
    return float(nearest.mean()), float(nearest.std(ddof=1) / nearest.mean())


def _spread_mask(
    peaks: Doubles, side_px: float, size: tuple[int, ...], shape: tuple[int, ...]
) -> NDArray[np.bool_]:
    mask = np.zeros(shape, bool)
    reach = (side_px - 1) / 2
    starts = np.ceil(_rescaled(peaks - reach, size, shape)).clip(0).astype(int)
    stops = np.floor(_rescaled(peaks + reach, size, shape)).astype(int) + 1
    for (top, left), (bottom, right) in zip(starts, stops, strict=True):
        mask[top:bottom, left:right] = True
    return mask


def _rescaled(points: Doubles, old: tuple[int, ...], new: tuple[int, ...]) -> Doubles:
    """(y, x) points on an array of one shape, at the same places on an array of another."""
    return np.asarray((points + 0.5) * np.divide(new[:2], old[:2]) - 0.5)
