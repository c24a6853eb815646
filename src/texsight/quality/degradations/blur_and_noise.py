"""Blur and noise."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from texsight.errors import OptionError
from texsight.imaging.arrays import Floats, Image, has_alpha, to_float
from texsight.options import check_positive, check_whole
from texsight.quality.repainting import colour_of, is_grey, map_colour, repainted
from texsight.transforms.tiling import Window, with_margin

_TILE_PX = 256
_MAX_BOX_PX = 1001
_MAX_SIGMA_PX = 100
_REACH_SIGMAS = 4


def box(image: Image, *, size_px: int = 3) -> Image:
    """Average over a square. Sizes 3 and 5 are the filters B and C of Filip et al."""
    check_whole("size_px", size_px, 1, _MAX_BOX_PX)
    if size_px % 2 == 0:
        raise OptionError(f"size_px is {size_px}, which would shift the image; pass an odd number")
    size = int(size_px), int(size_px)
    return _smoothed(
        image, size_px // 2, lambda piece: cv2.blur(piece, size, borderType=cv2.BORDER_REFLECT)
    )


def blur(image: Image, *, sigma_px: float = 2.0) -> Image:
    """Smooth with a Gaussian, cut at four deviations."""
    _check_at_most("sigma_px", sigma_px, _MAX_SIGMA_PX, "reduce the image instead")
    reach = int(_REACH_SIGMAS * sigma_px + 0.5)
    taps = cv2.getGaussianKernel(2 * reach + 1, float(sigma_px), cv2.CV_32F)
    return _smoothed(
        image,
        reach,
        lambda piece: cv2.sepFilter2D(piece, -1, taps, taps, borderType=cv2.BORDER_REFLECT),
    )


def noise(image: Image, *, sigma: float = 0.05, seed: int = 0) -> Image:
    """Add white Gaussian noise, `sigma` of full scale, to each channel. Grey stays grey."""
    _check_at_most("sigma", sigma, 1, "it is a share of full scale, so divide 8-bit levels by 255")
    check_whole("seed", seed, 0)
    generator, channels = np.random.default_rng(seed), 1 if is_grey(image) else 3

    def noisy(colour: Floats) -> Floats:
        grain = generator.standard_normal((*colour.shape[:2], channels), np.float32)
        return colour + np.float32(sigma) * grain

    return map_colour(image, noisy)


def _check_at_most(name: str, value: float, limit: float, remedy: str) -> None:
    check_positive(name, value)
    if value > limit:
        raise OptionError(f"{name} is {value}, over the limit of {limit}; {remedy}")


def _smoothed(image: Image, reach_px: int, smooth: Callable[[Floats], Any]) -> Image:
    """Each pixel weighs as much as its alpha, so that hidden colour never leaks into view."""

    def paint(window: Window) -> Floats:
        inner, piece = with_margin(image, window, reach_px)
        values = to_float(piece)
        if not has_alpha(values) or values[..., -1].min() == 1:
            return colour_of(smooth(values)[inner])
        values[..., :-1] *= values[..., -1:]
        values = smooth(values)[inner]
        return np.asarray(values[..., :-1] / np.maximum(values[..., -1:], 1e-30), np.float32)

    return repainted(image, paint, max(_TILE_PX, 8 * reach_px))
