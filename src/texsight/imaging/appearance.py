"""An image as a viewer sees it: opaque floats, at the size that a method works at."""

from collections.abc import Iterator

import cv2
import numpy as np

from texsight.imaging.arrays import Floats, Image, has_alpha, to_float
from texsight.imaging.displays import Display

_STRIP_PIXELS = 288**2  # Converted at a time: a strip stays in the processor's cache.
_BACKDROP_STEP = 0.1

OPPONENT = np.array([[0.299, 0.587, 0.114], [0.5, -0.5, 0], [0.15, 0.15, -0.3]], np.float32)
"""From RGB to luma, red−green and yellow−blue, the colours scaled by how well they are seen."""

CONES = np.array([[18.325, 44.601, 7.462], [4.095, 28.201, 6.661], [0.0211, 0.1033, 1.0526]])
"""From linear RGB to the responses of the L, M and S cones."""


def appearance(image: Image, size: tuple[int, int] | None = None) -> Floats:
    """Opaque float32 pixels in 0..1: (H, W) if the picture is grey, else (H, W, 3).

    Every way of storing one picture gives the same array. With a smaller `size`
    (height, width), pixels are averaged by area, and the full size is never held as floats.

    Transparent parts show a plain backdrop a little off the mean visible colour. That is near
    enough not to compete with the texture, and far enough that a one-colour cut-out, such as a
    wire fence, keeps its pattern.
    """
    height, width = size or image.shape[:2]
    whole = max(1, image.shape[0] // height)
    if image.shape[0] % whole:
        whole = 1
    # Each strip is narrowed, and lowered by a whole factor; the remainder is done at the end.
    strips = [resized(s, (len(s) // whole, width)) for s in _premultiplied_strips(image, whole)]
    pixels = resized(np.concatenate(strips) if strips[1:] else strips[0], (height, width))
    if has_alpha(pixels):
        pixels = _over_backdrop(pixels)
    if pixels.ndim == 3 and _is_grey(pixels):
        return np.ascontiguousarray(pixels[..., 0])
    return pixels


def luma(pixels: Floats) -> Floats:
    """The grey version (Rec. 601 weights) of what `appearance` returns."""
    if pixels.ndim == 2:
        return pixels
    return np.asarray(cv2.transform(pixels, OPPONENT[:1]), np.float32)


def opponent_planes(pixels: Floats) -> list[Floats]:
    """Luma, and the two chromas unless it is grey."""
    if pixels.ndim == 2:
        return [pixels]
    return [np.asarray(each, np.float32) for each in cv2.split(cv2.transform(pixels, OPPONENT))]


def emitted(pixels: Floats, display: Display) -> Floats:
    """Each channel's light, as the cd/m² of a grey of that level, for what `appearance` returns."""
    light: Image = cv2.pow(np.maximum(pixels, 1e-8), display.gamma)  # Zero takes a slow path.
    light *= display.peak_cd_m2 - display.black_cd_m2
    light += display.black_cd_m2
    return light


def fitted(shape: tuple[int, ...], *, pixels: int, min_side: int = 1) -> tuple[int, int]:
    """(height, width) in proportion to `shape`, reduced to about `pixels` in all if larger."""
    height, width = shape[:2]
    scale = min(1.0, max((pixels / (height * width)) ** 0.5, min_side / min(height, width)))
    return round(height * scale), round(width * scale)


def resized(pixels: Floats, size: tuple[int, int]) -> Floats:
    """At (height, width): averaged by area when shrinking, bilinear when growing."""
    if pixels.shape[:2] == size:
        return pixels
    grows = size[0] * size[1] > pixels.shape[0] * pixels.shape[1]
    how = cv2.INTER_LINEAR if grows else cv2.INTER_AREA
    return np.asarray(cv2.resize(pixels, size[::-1], interpolation=how), np.float32)


def spread(weighted: Floats) -> Floats:
    """Premultiplied colours and their weight, with the gaps filled from coarser copies."""
    height, width = weighted.shape[:2]
    weight = weighted[..., -1:]
    if height * width == 1:
        return np.asarray(weighted / np.maximum(weight, 1e-12), np.float32)
    coarser = spread(resized(weighted, (-(-height // 2), -(-width // 2))))
    return np.asarray(weighted + (1 - weight) * resized(coarser, (height, width)), np.float32)


def _premultiplied_strips(image: Image, multiple: int) -> Iterator[Floats]:
    if image.ndim == 3 and image.shape[2] == 1:
        image = image[..., 0]
    rows = multiple * max(1, _STRIP_PIXELS // (image.shape[1] * multiple))
    for top in range(0, len(image), rows):
        strip = to_float(image[top : top + rows])
        if has_alpha(strip) and strip[..., -1].min() < 1:
            strip[..., :-1] *= strip[..., -1:]
        yield strip


def _over_backdrop(premultiplied: Floats) -> Floats:
    colour, alpha = premultiplied[..., :-1], premultiplied[..., -1:]
    if alpha.min() > 1 - 1e-5:
        if colour.shape[2] == 1:
            return colour
        # Ten times as fast as NumPy's copy of three channels in four.
        return np.asarray(cv2.cvtColor(premultiplied, cv2.COLOR_RGBA2RGB), np.float32)
    *totals, coverage = premultiplied.mean(axis=(0, 1), dtype=np.float64)
    mean = np.array(totals) / max(coverage, 1e-12)
    step = -_BACKDROP_STEP if mean.mean() > 2 * _BACKDROP_STEP else _BACKDROP_STEP
    backdrop = np.clip(mean + step, 0, 1).astype(np.float32)
    return np.asarray(colour + (1 - alpha) * backdrop, np.float32)


def _is_grey(pixels: Floats) -> bool:
    # A few rows settle nearly every colour picture.
    return all(np.abs(rows - rows[..., :1]).max() < 1e-6 for rows in (pixels[::64], pixels))
