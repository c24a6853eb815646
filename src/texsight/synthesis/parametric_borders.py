"""What of an exemplar is measured: its usable part, made to wrap so that no border counts."""

import numpy as np

from texsight.errors import ImageError
from texsight.imaging.arrays import Floats
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.imaging.masks import Mask
from texsight.transforms.rectangles import largest_window
from texsight.transforms.tiling import Window

_SPARE_SHARE = 4  # One part in so many of each side may be cut off,
_MOST_CUT_PX = 256  # up to this.
_COMPARED_ROWS = 48
_CLEAR_SLOPE = 3  # Its rise, in deviations of the rows' means about it.


def usable_window(mask: Mask) -> Window:
    """The largest rectangle within a mask that is large enough to measure."""
    window = largest_window(mask, MIN_SIDE_PX)
    if window is None:
        raise ImageError(
            f"the mask leaves no unbroken {MIN_SIDE_PX}x{MIN_SIDE_PX} px of the exemplar; "
            "make more of it white"
        )
    return window


def wrapped(pixels: Floats) -> Floats:
    """A slightly smaller picture whose opposite borders continue each other."""
    planes = np.atleast_3d(pixels)
    for _ in range(2):
        planes = np.ascontiguousarray(_joined(_levelled(planes)).swapaxes(0, 1))
    return planes if pixels.ndim == 3 else planes[..., 0]


def _levelled(pixels: Floats) -> Floats:
    """Without a slope of lighting from top to bottom, if one stands out from the texture."""
    means = pixels.mean(axis=1, dtype=np.float64)
    ramp = np.linspace(-0.5, 0.5, len(pixels))[:, None]
    rise = (means * ramp).sum(axis=0) / np.square(ramp).sum()
    if np.square(rise).sum() <= _CLEAR_SLOPE**2 * np.var(means - ramp * rise, axis=0).sum():
        return pixels
    level: Floats = pixels - (ramp * rise).astype(np.float32)[:, None]
    return np.clip(level, pixels.min(axis=(0, 1)), pixels.max(axis=(0, 1)), out=level)


def _joined(pixels: Floats) -> Floats:
    """Cut where the first rows recur best, and faded from one into the other."""
    overlap = min(max(len(pixels) // 32, 2), 8)
    kept = _recurrence(pixels, overlap)
    fade = (overlap - 0.5 - np.arange(overlap, dtype=np.float32)[:, None, None]) / overlap
    result = pixels[:kept].copy()
    result[:overlap] += (pixels[kept : kept + overlap] - result[:overlap]) * fade
    return result


def _recurrence(pixels: Floats, overlap: int) -> int:
    height = len(pixels)
    rows = np.ascontiguousarray(pixels[:, :: 1 + pixels.shape[1] // 512])
    chance = 2 * float(np.std(rows, axis=(0, 1)).mean()) + 1e-6

    def misfit(y: int) -> float:
        """A match of few rows may be luck. Among equals, the cut that keeps most is best."""
        again = rows[y : y + _COMPARED_ROWS]
        total = len(again) * float(np.abs(again - rows[: len(again)]).mean())
        return float((total + chance / 2) / (len(again) + 0.5) / y**0.5)

    least = max(height - height // _SPARE_SHARE - overlap, height - _MOST_CUT_PX)
    return min(range(least, height - overlap + 1), key=misfit)
