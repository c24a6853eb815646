"""What a height field hides from a view, and from a light. Heights are in pixels, and wrap."""

import math

import cv2
import numpy as np

from texsight.imaging.arrays import Doubles, Floats

_STEP_PX = 0.7
_LIGHT_WIDTH_RAD = 0.1


def at(values: Floats, places: Floats) -> Floats:
    """Bilinear samples at (H, W, 2) places, each (x, y)."""
    found = cv2.remap(values, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return np.asarray(found, np.float32)


def normals_of(heights: Floats) -> Floats:
    """(H, W, 3) unit vectors; y is up the image."""
    left, right, above, below = (np.roll(heights, by, axis) for axis in (1, 0) for by in (1, -1))
    normals = np.dstack([(left - right) / 2, (below - above) / 2, np.ones_like(heights)])
    return np.asarray(normals / np.linalg.norm(normals, axis=2, keepdims=True))


def seen_places(heights: Floats, view: Doubles) -> Floats:
    """(H, W, 2): the (x, y) where the ray through each texel of the plane at 0 first meets it."""
    drift, grid = _drift(view), _grid(heights)
    top, bottom = float(heights.max()) + 1e-3, float(heights.min()) - 1e-3
    levels = np.linspace(top, bottom, 2 + int((top - bottom) * math.hypot(*drift) / _STEP_PX))
    met, is_open = np.zeros_like(heights), np.ones(heights.shape, bool)
    clearance = top - _shifted(heights, top * drift)
    for level in levels[1:].tolist():
        before, clearance = clearance, level - _shifted(heights, level * drift)
        crossing = is_open & (clearance <= 0)
        under = clearance[crossing]
        met[crossing] = level + (top - levels[1]) * under / (under - before[crossing])
        is_open &= ~crossing
    return np.asarray(grid + met[..., None] * drift, np.float32)


def lit_shares(heights: Floats, light: Doubles) -> Floats:
    """How much of a small, distant light each texel sees over its horizon."""
    drift = _drift(light)
    slant = math.hypot(*drift)
    steepest = np.full_like(heights, -1)
    for distance in np.arange(1, 1.5 * slant * float(np.ptp(heights)), _STEP_PX).tolist():
        rise = _shifted(heights, drift * (distance / slant)) - heights
        np.maximum(steepest, rise / np.float32(distance), out=steepest)
    above = math.atan2(1, slant) - np.arctan(steepest)
    return np.asarray(np.clip(0.5 + above / _LIGHT_WIDTH_RAD, 0, 1), np.float32)


def _drift(direction: Doubles) -> Doubles:
    """The (x, y) that a ray moves over the image as it rises by 1."""
    return np.asarray(direction[:2] * (1, -1) / direction[2])


def _grid(heights: Floats) -> Floats:
    return np.moveaxis(np.indices(heights.shape, np.float32)[::-1], 0, -1).copy()


def _shifted(heights: Floats, by: Doubles) -> Floats:
    """The heights at each texel plus (x, y)."""
    whole = np.floor(by).astype(int)
    x, y = (by - whole).tolist()
    moved = np.pad(np.roll(heights, -whole, (1, 0)), (0, 1), "wrap")
    across = cv2.addWeighted(moved[:, :-1], 1 - x, moved[:, 1:], x, 0)
    return np.asarray(cv2.addWeighted(across[:-1], 1 - y, across[1:], y, 0), np.float32)
