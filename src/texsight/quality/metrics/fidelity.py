"""Is a copy, pixel against pixel, as good as its original? The judge that compression searches by.

The score is set by the worst of five guards. docs/compressing.md explains each.
"""

import math
from functools import partial

import numpy as np

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display, as_display
from texsight.quality.metric import Finding, Metric
from texsight.quality.metrics.fidelity_bands import (
    EYE,
    GRAIN_BANDS,
    Band,
    Eye,
    bands,
    grain_change,
    visible_errors,
)
from texsight.quality.regions import CELL_PX, busy_mean, cell_grid, cells_in, worst_mean
from texsight.transforms.tiling import appearance_tiles

_TILE_PX = 512
_RINGING_CELL_PX = 4

# How much worse than the whole a part may be, and what a change of contrast costs. At the default
# target of compression, 20% of the grain may go and flat places may gain 60% of their contrast.
_BUSY_LEEWAY, _WORST_LEEWAY = 1.3, 2.2
_LOST_GRAIN, _RINGING = 0.0526 / 0.2, 0.0526 / 0.6


def fidelity(
    reference: Image, test: Image, *, display: str | Display = EVERYDAY_DISPLAY
) -> Finding:
    """1 for no damage, and 0.95 where it is hard to see side by side."""
    damage, local = damage_of(reference, test, as_display(display), EYE)
    return Finding(1 / (1 + max(damage.values())), partial(_map, local), damage)


def damage_of(
    reference: Image, test: Image, display: Display, eye: Eye
) -> tuple[dict[str, float], Floats]:
    """What each guard finds, and the visible error of each cell."""
    local = cell_grid(reference.shape)
    errors: dict[tuple[int, int], float] = {}
    grain, ringing = np.zeros((2, GRAIN_BANDS))
    pieces = (appearance_tiles(image, _TILE_PX, 0) for image in (reference, test))
    for (window, _, first), (_, _, second) in zip(*pieces, strict=True):
        share = math.prod(first.shape[:2]) / math.prod(reference.shape[:2])
        cells = cells_in(local, window)
        for index, band in enumerate(bands(first, second, display)):
            for channel, error in enumerate(visible_errors(band, eye, is_finest=not index)):
                means = resized(error, (cells.shape[0], cells.shape[1]))
                cells += means * means
                errors[index, channel] = errors.get((index, channel), 0) + share * means.mean()
            if index < GRAIN_BANDS:
                lost, gained = _grain(band, index)
                grain[index] += share * lost
                ringing[index] += share * gained
    np.sqrt(local, out=local)

    def seen(square: float) -> float:
        return float(eye.gain * square ** (eye.exponent / 2))

    damage = {
        "error": seen(math.hypot(*errors.values())),
        "busy_regions": seen(busy_mean(local)) / _BUSY_LEEWAY,
        "worst_region": seen(worst_mean(local)) / _WORST_LEEWAY,
        "lost_grain": _LOST_GRAIN * math.sqrt(grain @ (1, 4)),  # The coarser band shows more.
        "ringing": _RINGING * math.sqrt(np.sqrt(ringing).sum()),
    }
    return damage, eye.gain * local ** np.float32(eye.exponent / 2)


def _grain(band: Band, index: int) -> tuple[float, float]:
    """The mean square of the contrast lost, and the mean fourth power of that gained."""
    lost = np.minimum(grain_change(band, CELL_PX >> index), 0)
    gained = np.maximum(grain_change(band, _RINGING_CELL_PX >> index), 0)
    return float(np.square(lost).mean()), float(np.square(np.square(gained)).mean())


def _map(local: Floats) -> Floats:
    return np.asarray(np.tanh(4 * local), np.float32)


FIDELITY = Metric(measure=fidelity, aligned=True)
