"""The three changes of colour that should leave regularity alone (Varadarajan 2014, §4.3)."""

from functools import reduce

import cv2
import numpy as np

from texsight.imaging.arrays import Floats, Image, to_float
from texsight.imaging.linear import linear_to_srgb, srgb_to_linear
from texsight.quality.degradations.warps import Matrix, rotation
from texsight.quality.repainting import map_colour, visible_colours

_SATURATED_SHARE = 0.005
_LEVELS = 2**16 - 1

# Linear sRGB to XYZ, each row scaled so that white is exactly (1, 1, 1) and grey has no chroma.
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)
_FROM_XYZ = np.linalg.inv(_TO_XYZ)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])  # From the cube roots of XYZ.
_LAB_KNEE = 6 / 29
_LAB_SLOPE = 3 * _LAB_KNEE**2


def hue(image: Image) -> Image:
    """Turn every colour by 15° in CIELAB, from red towards yellow. Grey is unchanged."""
    return _map_chroma(image, rotation(15))


def saturation(image: Image) -> Image:
    """Double the chroma in CIELAB, clipping to sRGB. Grey is unchanged."""
    return _map_chroma(image, 2 * np.eye(2))


def contrast(image: Image) -> Image:
    """Stretch HSV's value so that 0.5% of the visible pixels saturate at each end.

    An image with no range between those two points is unchanged.
    """
    low, high = _value_range(image)
    if low == high:
        return image.copy()

    def stretch(colour: Floats) -> Floats:
        value = _value(colour)[..., None]
        stretched = np.clip((value - low) / (high - low), 0, 1)
        return np.asarray(colour / np.maximum(value, 1e-12) * stretched, np.float32)

    return map_colour(image, stretch)


def _map_chroma(image: Image, chroma: Matrix) -> Image:
    """Multiply each pixel's (a*, b*) by a 2×2 matrix."""
    if image.ndim == 2 or image.shape[2] < 3:
        return image.copy()
    in_lab = np.eye(3)
    in_lab[1:, 1:] = chroma
    in_roots = np.linalg.inv(_TO_LAB) @ in_lab @ _TO_LAB

    def change(rgb: Floats) -> Floats:
        # CIELAB's curve is a cube root above its knee, and goes on along the tangent below it.
        xyz = _mixed(srgb_to_linear(rgb), _TO_XYZ)
        above = np.maximum(xyz, _LAB_KNEE**3)
        roots = _mixed(np.asarray(cv2.pow(above, 1 / 3)) + (xyz - above) / _LAB_SLOPE, in_roots)
        above = np.maximum(roots, _LAB_KNEE)
        xyz = above * above * above + (roots - above) * _LAB_SLOPE
        changed = linear_to_srgb(np.clip(_mixed(xyz, _FROM_XYZ), 0, 1))
        grey = (rgb[..., 0] == rgb[..., 1]) & (rgb[..., 0] == rgb[..., 2])
        changed[grey] = rgb[grey]  # Not even rounding may tint a grey.
        return changed

    return map_colour(image, change)


def _mixed(channels: Image, matrix: Matrix) -> Floats:
    return np.asarray(cv2.transform(channels, matrix), np.float32)


def _value_range(image: Image) -> tuple[float, float]:
    counts = np.zeros(_LEVELS + 1, np.int64)
    for colours in visible_colours(image):
        levels = np.rint(_value(to_float(colours)) * _LEVELS).astype(np.intp)
        counts += np.bincount(levels.ravel(), minlength=len(counts))
    below = np.cumsum(counts)
    outside = int(_SATURATED_SHARE * below[-1])
    low, high = np.searchsorted(below, [min(outside + 1, below[-1]), below[-1] - outside])
    return int(low) / _LEVELS, int(high) / _LEVELS


def _value(colour: Floats) -> Floats:
    return np.asarray(reduce(np.maximum, np.moveaxis(colour, -1, 0)))
