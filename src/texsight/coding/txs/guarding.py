"""Where a synthesis has lost or invented something that the texture around cannot hide."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import percentile_filter

from texsight.imaging.appearance import appearance, luma, opponent_planes, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.segmentation.cells import CELL_PX, by_cell, by_tiles, grid_of
from texsight.segmentation.marks import print_contrast
from texsight.transforms.filters import blur, squared_norm

# Errors are RMS differences, of full scale.
_FAINT = 0.025  # One that matters nowhere.
_HIDDEN, _HIDDEN_IF_USUAL = 4.5, 14.0  # As multiples of the cover.
_UNUSUAL = 1.6  # Times the error that nine in ten of a material's cells stay under.
# In a scene, at each scale in pixels: what is allowed, between two bounds, is twice the median.
_FINE_PX = 1.5
_IN_A_SCENE = {_FINE_PX: (_FAINT, 0.082), 3.0: (0.018, 0.05)}
_MISPRINT = 0.3  # Of the print's contrast.
_CROWDED = 0.35
_BLOB_PX, _STANDS_OUT = (4, 10), 2.5  # Two blurs, and a multiple of the region's median.
_SMUDGE = 1.6  # A ratio of contrasts.
_SQUARE_PX = 4
_MASKING = 2  # Times the grain: an error that it hides.
_OUTLINE_PX, _MOVED = 3, 0.35  # A blur, and a share of the contrast that it leaves.


class Cover(NamedTuple):
    """What each cell has to hide a change in."""

    calm: Floats
    """The contrast of the calmest places nearby. Beside edges and objects, any change shows."""
    print: Floats
    """As `print_contrast`. Other letters would look alike, so only a near copy will do."""
    blob: Floats
    """The contrast of a spot about a cell wide. One that stands out in a scene is an object."""


def cover_of(pixels: Image) -> Cover:
    return Cover(*by_tiles(_cover, pixels))


def _cover(pixels: Image) -> list[Floats]:
    plane = luma(appearance(pixels))
    size = -(-plane.shape[0] // _SQUARE_PX), -(-plane.shape[1] // _SQUARE_PX)
    variance = resized(plane * plane, size) - np.square(resized(plane, size))
    calm = percentile_filter(np.sqrt(np.maximum(variance, 0)), 20, size=7)
    spots = np.square(np.subtract(*(blur(plane, sigma_px) for sigma_px in _BLOB_PX)))
    blob = np.sqrt(np.sqrt(by_cell(spots * spots)))
    return [resized(calm, grid_of(pixels.shape)), print_contrast(plane), blob]


def spoilt(
    original: Image, painted: Image, cover: Cover, cells: Mask, *, is_material: bool
) -> Mask:
    """Among `cells`. In a material, primitives may differ as much as they usually do."""
    fine, errors, *others = by_tiles(partial(_changes, few=is_material), original, painted)
    lost = errors > np.maximum(_HIDDEN * cover.calm, _FAINT)
    # Judged over several cells, since some letters will match by chance.
    misprinted = (cover.print > 0) & (
        np.sqrt(cv2.blur(fine, (3, 3)).clip(0)) > _MISPRINT * cover.print
    )
    lost |= misprinted
    if is_material:
        usual = min(
            _UNUSUAL * np.quantile(errors[cells], 0.9),
            _HIDDEN_IF_USUAL * np.median(cover.calm[cells]),
        )
        return np.asarray(cells & (lost & (errors > usual) | misprinted))
    coarse, change = others
    for found, bounds in zip((errors, coarse), _IN_A_SCENE.values(), strict=True):
        lost |= found > np.clip(2 * np.median(found[cells]), *bounds)
    lost |= change > np.log(_SMUDGE)
    # Where most of a neighbourhood fails, what passes has only been lucky.
    failing = cv2.blur((lost & cells).astype(np.float32), (5, 5))
    lost |= failing > _CROWDED * cv2.blur(cells.astype(np.float32), (5, 5))
    near = cv2.dilate(cover.blob, np.ones((3, 3), np.uint8))
    lost |= near > max(_STANDS_OUT * float(np.median(cover.blob[cells])), 2 * _FAINT)
    return np.asarray(cells & lost)


def chopping(original: Image, painted: Image, shown: Mask) -> float:
    """How far the outlines of large primitives are from where they were. Above 1, it shows.

    Stones that have changed places have the statistics of whole ones, so `texture` misses this.
    """
    first, second = (luma(appearance(each)) for each in (original, painted))
    outlines = blur(first, _OUTLINE_PX)
    contrast, error = (
        float((outlines - other)[shown].std()) if shown.any() else 0
        for other in (blur(first, 4 * _OUTLINE_PX), blur(second, _OUTLINE_PX))
    )
    grain = float(np.median(np.abs(first - outlines)[::2, ::2]))
    return error / max(min(_FAINT, _MASKING * grain), _MOVED * contrast, 1e-3)


def _changes(original: Image, painted: Image, *, few: bool) -> list[Floats]:
    """Each cell's squared change of fine luma, its errors, and its change of grain."""
    difference: Image = cv2.subtract(painted, original, dtype=cv2.CV_32F) / 255
    planes = opponent_planes(difference.reshape(original.shape).squeeze())
    fine = by_cell(np.square(blur(planes[0], 0.7) - blur(planes[0], 4)))
    if few:
        return [fine, _errors(planes, _FINE_PX)]
    errors = [_errors(planes, sigma_px) for sigma_px in _IN_A_SCENE]
    return [fine, *errors, np.abs(np.log(_grain(painted) / _grain(original)))]


def _errors(differences: list[Floats], sigma_px: float) -> Floats:
    """For each cell, nearer to its worst than to its mean."""
    squares = squared_norm([blur(plane, sigma_px) for plane in differences])
    return np.sqrt(np.sqrt(by_cell(np.square(cv2.blur(squares, (CELL_PX // 2,) * 2)))))


def _grain(pixels: Image) -> Floats:
    plane = luma(appearance(pixels))
    return np.sqrt(by_cell(np.square(plane - blur(plane, 2)))) + np.float32(0.01)
