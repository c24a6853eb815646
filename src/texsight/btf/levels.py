"""Between an image's sRGB levels and linear light."""

from functools import cache

import numpy as np

from texsight.imaging.arrays import Floats, Image, to_float, to_unsigned
from texsight.imaging.linear import linear_to_srgb, srgb_to_linear
from texsight.transforms.compiling import compiled

Depth = type[np.uint8] | type[np.uint16]

_BINS = 4096  # Each is narrower than the darkest of 256 levels.


def light_of(dtype: Depth) -> Floats:
    """The linear light of each level."""
    levels = np.arange(np.iinfo(dtype).max + 1, dtype=dtype)
    return srgb_to_linear(to_float(levels)).astype(np.float32)


def encoded(light: Floats, dtype: Depth) -> Image:
    """Linear light as sRGB. What is brighter than white is clipped, as by a camera."""
    if dtype != np.uint8:
        return to_unsigned(linear_to_srgb(light.clip(1e-9, 1)), dtype)
    return _looked_up(light.clip(0, 1).ravel(), *_table()).reshape(light.shape)


@cache
def _table() -> tuple[Image, Floats]:
    """For each bin of light, its first level, and the light at which the next begins."""
    edges = np.append(srgb_to_linear(np.arange(0.5, 255) / 255), 2).astype(np.float32)
    firsts = edges.searchsorted(np.arange(_BINS + 1) / _BINS, "right")
    return firsts.astype(np.uint8), edges[firsts]


@compiled
def _looked_up(light: Floats, firsts: Image, edges: Floats) -> Image:
    levels = np.empty(len(light), np.uint8)
    for index in range(len(light)):
        place = min(np.uint32(light[index] * np.float32(_BINS)), np.uint32(_BINS))
        levels[index] = firsts[place] + np.uint8(light[index] >= edges[place])
    return levels
