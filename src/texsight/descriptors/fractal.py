"""The box-counting dimension of the surface whose height is the grey level."""

import numpy as np

from texsight.descriptors.pieces import Channels, by_channel, pieces, too_small
from texsight.imaging.arrays import Doubles, Image
from texsight.imaging.entry import ImageSource
from texsight.options import check_whole

_TILE_PX = 512
_FLAT_LEVELS = 1e-3


def fractal(
    image: Image, *, levels: int = 4, channels: Channels = "auto", mask: ImageSource | None = None
) -> Doubles:
    """For each channel, the dimension over all sizes of box, then from each size to the next."""
    check_whole("levels", levels, 2, 9)
    heights, cells = [np.zeros(1) for _ in range(levels)], np.zeros(levels)
    for piece in pieces(image, mask, channels, side=_TILE_PX, margin=1):
        for level in range(levels):
            # Nine points for a cell of any size: more would find more extremes in the larger.
            rows, columns = (slice(each.start, each.stop + 1, 2**level) for each in piece.own)
            planes, whole = piece.planes[:, rows, columns], piece.inside[rows, columns]
            ranges = _of_cells(np.maximum, planes) - _of_cells(np.minimum, planes)
            whole = _of_cells(np.minimum, whole)
            heights[level] = heights[level] + (ranges * whole).sum((1, 2), np.float64)
            cells[level] += np.count_nonzero(whole)
    if not cells.all():
        raise too_small(mask, f"cell of {2**levels + 1} px", "'fractal'", "levels")
    means = np.stack(heights) / cells[:, None]
    logs = np.log2(np.maximum(means, _FLAT_LEVELS))
    slopes = np.vstack([np.polyfit(np.arange(levels), logs, 1)[0], np.diff(logs, axis=0)])
    is_flat = means.max(axis=0) <= _FLAT_LEVELS
    return by_channel(np.where(is_flat, 2, np.clip(3 - slopes, 2, 3)).T, channels)


def _of_cells(extreme: np.ufunc, values: Image) -> Image:
    """Of each three by three. Cells share their edges, so that the boxes leave no gap."""
    for _ in range(2):
        ends = extreme(values[..., :-2:2, :], values[..., 2::2, :])
        values = extreme(ends, values[..., 1:-1:2, :]).swapaxes(-1, -2)
    return values
