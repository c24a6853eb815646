"""How strongly a visible pattern repeats, at any scale.

The texture is searched at a ladder of zooms, each for periods of a few to 24 of its own pixels.
Blur in proportion to the period is what lets a hand-laid wall or a draped cloth still match.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats
from texsight.structure.views import BASE_SIDE_PX, QUARTERS, Planes, Views
from texsight.transforms.filters import blur, squared_norm
from texsight.transforms.fourier import self_match

_COARSEST_SIDE_PX = 64
_WINDOW_PX = 128
_BAND_SIGMAS_PX = 0.7, 4.0
_CONTRAST_SIGMA_PX = 8.0
_MAX_PERIOD_PX = 24
_MAX_PERIOD_SHARE = 0.36  # Of the height or width: a pattern shows about three times or more.
_CHANCE_ERRORS = 5.0  # The best lag of a random texture matches by so many standard errors.
_LOBE_STEPS = 17
_VISIBLE = 0.12, 0.35  # The share of all contrast at which a band starts, and is sure, to be seen.
_PLAIN_PERIOD_PX = 12
_FAINT = 2 / 255  # Added to all contrast, so that the steps of a smooth gradient are no pattern.

_STEP_PX = 0.5
_ANGLES = np.linspace(0, np.pi, 120, endpoint=False, dtype=np.float32)[:, None]
_RADII = np.arange(0, 2 * _MAX_PERIOD_PX, _STEP_PX, dtype=np.float32)
_RAYS_Y, _RAYS_X = _RADII * np.sin(_ANGLES), _RADII * np.cos(_ANGLES)


@dataclass(frozen=True)
class Repeat:
    """The best repeat in one band."""

    match: float
    """How well the band matches itself one and two periods on, beyond chance: 0..1."""
    contrast_share: float
    period_px: float
    of_edges: bool

    @property
    def visibility(self) -> float:
        """How much the band counts, from 0 (lost under other detail) to 1."""
        return float(np.interp(self.contrast_share, _VISIBLE, (0, 1)))

    @property
    def strength(self) -> float:
        return self.match * self.visibility

    @property
    def boldness(self) -> float:
        """Strength, with near ties going to the band that has more contrast."""
        return float(self.strength * self.contrast_share**0.25)


def repeats(views: Views, edges: Floats) -> Iterator[Repeat]:
    """The best repeat at each zoom, in the colours and in `edges`, the base's gradient length."""
    contrast = math.sqrt(views.bands[:-1].sum()) + _FAINT
    edge_contrast = cv2.mean(edges)[0] + 0.05 * contrast + _FAINT / 2
    base_side = views.base_side_px
    halves = np.arange(2 * math.log2(BASE_SIDE_PX / _COARSEST_SIDE_PX))
    sides = [s for s in _COARSEST_SIDE_PX * 2 ** (halves / 2) if s < 0.9 * base_side]
    for side in [*sides, base_side]:
        size, image_px = views.size_at(side), views.side_px / side
        yield _best_repeat([[resized(p, size) for p in views.base]], contrast, image_px)
        yield _best_repeat([[resized(edges, size)]], edge_contrast, image_px, of_edges=True)
    side = base_side
    while side < 0.9 * views.side_px:
        side = min(2 * side, views.side_px)
        windows = [views.window(side, _WINDOW_PX, centre)[0] for centre in QUARTERS]
        yield _best_repeat(windows, contrast, views.side_px / side)


def boldest_period_px(found: list[Repeat]) -> float:
    """Of repeats that are about as strong, the boldest one's: the others may be its moiré."""
    return max(found, key=lambda repeat: repeat.boldness).period_px


def stripe_period_px(found: list[Repeat]) -> float:
    """The shortest strong period. Stripes also repeat at every slant, and their edges twice."""
    strong = [r for r in found if r.strength >= 0.7 * max(r.strength for r in found)]
    strong = [r for r in strong if not r.of_edges] or strong
    return min(r.period_px for r in strong if r.boldness >= 0.85 * max(r.boldness for r in strong))


def evened(bands: Planes, sigma_px: float) -> Planes:
    """Zero-mean bands divided by their local contrast, which takes out uneven light."""
    energy = blur(squared_norm(bands), sigma_px)
    gain = 1 / np.sqrt(energy + np.float32(0.1 * cv2.mean(energy)[0] + 1e-10))
    scaled = [band * gain for band in bands]
    return [band - np.float32(cv2.mean(band)[0]) for band in scaled]


def _best_repeat(
    windows: list[Planes], contrast: float, image_px: float, *, of_edges: bool = False
) -> Repeat:
    bands = [_strongest_colour_band(planes) for planes in windows]
    height, width = bands[0].shape
    lag_y, lag_x = (
        min(2 * _MAX_PERIOD_PX, int(2 * _MAX_PERIOD_SHARE * n)) for n in (height, width)
    )
    matches = self_match([evened([b], _CONTRAST_SIGMA_PX)[0] for b in bands], (lag_y, lag_x))
    rays = cv2.remap(matches, lag_x + _RAYS_X, lag_y + _RAYS_Y, cv2.INTER_CUBIC)
    # A peak counts by its rise above the valley before it, so a streak's long ridge does not.
    steps = np.arange(len(_RADII) // 2)
    near = rays[:, : len(steps)]
    valleys = np.maximum(np.minimum.accumulate(near, axis=1), 0)
    first = near - valleys
    second = np.maximum(rays[:, ::2] - np.maximum(rays[:, steps * 3 // 2], 0), 0)
    # Along a grid, its own lines fill half of the valley: the rise is a share of what is left.
    rises = np.minimum(first, (first + second) / 2) / (1 - np.minimum(valleys, 0.5))
    best = float(rises.max())
    # Multiples of a period match as well as it does: take the first that is nearly the best.
    profile = rises.max(axis=0)
    start = int(np.argmax(profile >= best - 0.1 * abs(best)))
    ray = int(np.argmax(rises[:, start]))
    step = start + int(np.argmax(near[ray, start : start * 5 // 4 + 1]))
    # Bartlett's formula: the broader the central lobe, the fewer independent samples there are.
    lobe = np.pi * (valleys[:, :_LOBE_STEPS] ** 2 @ _RADII[:_LOBE_STEPS]).mean()
    chance = min(0.9, _CHANCE_ERRORS * math.sqrt(lobe / (len(bands) * height * width)))
    energy = np.mean([cv2.norm(band, cv2.NORM_L2SQR) / band.size for band in bands])
    # Detail far finer than the period, as in tiled noise, does not show the repeat to the eye.
    # A long period is therefore left to a coarser zoom, where there is one.
    coarsest = math.sqrt(height * width) < 1.2 * _COARSEST_SIDE_PX
    plain = 1 if coarsest else _PLAIN_PERIOD_PX / max(_PLAIN_PERIOD_PX, step * _STEP_PX)
    return Repeat(
        match=min(1, max(0, (best - chance) / (1 - chance))),
        contrast_share=plain * math.sqrt(energy) / contrast,
        period_px=step * _STEP_PX * image_px,
        of_edges=of_edges,
    )


def _strongest_colour_band(planes: Planes) -> Floats:
    """The band along the colour axis on which it varies most, be that brightness or hue."""
    fine, coarse = _BAND_SIGMAS_PX
    bands = [blur(plane, fine) - blur(plane, coarse) for plane in planes]
    if len(bands) == 1:
        return bands[0]
    flat = np.reshape(bands, (len(bands), -1))
    axis = np.linalg.eigh(np.vecdot(flat[:, None], flat)).eigenvectors[:, -1]
    return np.asarray(axis @ flat, np.float32).reshape(bands[0].shape)
