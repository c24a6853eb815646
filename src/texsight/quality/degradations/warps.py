"""The two warps that should leave regularity alone (Varadarajan 2014, §4.3)."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Floats, Image, has_alpha, to_float
from texsight.quality.repainting import TILE_PX, store
from texsight.transforms.tiling import tiles

Matrix = NDArray[np.float64]


def affine1(image: Image) -> Image:
    """Scale x by 0.9 and y by 1.1, turn 5° clockwise, and shift 1 px right and 1 px up.

    The result is the largest centred rectangle that the moved image fills.
    """
    return _warp(image, rotation(5) @ np.diag([0.9, 1.1]), shift_px=(1, -1))


def affine2(image: Image) -> Image:
    """Scale x by 1.05 and y by 0.95, turn 5° anticlockwise, and shift 2 px down.

    The result is the largest centred rectangle that the moved image fills.
    """
    return _warp(image, rotation(-5) @ np.diag([1.05, 0.95]), shift_px=(0, 2))


def rotation(degrees: float) -> Matrix:
    """Turns the first axis towards the second."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def _warp(image: Image, forward: Matrix, shift_px: tuple[int, int]) -> Image:
    """Move each (x, y), measured from the centre, to `forward` @ (x, y) + `shift_px`."""
    backward = np.linalg.inv(forward)
    centre = (np.array(image.shape[1::-1]) - 1) / 2
    reach = _largest_rectangle(np.abs(backward), centre - np.abs(backward @ shift_px))
    size = np.floor(2 * reach).astype(int) + 1
    origin = centre - backward @ ((size - 1) / 2 + shift_px)
    result = np.empty((size[1], size[0], *image.shape[2:]), image.dtype)
    for rows, columns in tiles(result.shape, TILE_PX):
        tile = np.atleast_3d(result[rows, columns])
        corners = [(x, y) for x in (columns.start, columns.stop) for y in (rows.start, rows.stop)]
        sources = corners @ backward.T + origin
        left, top = np.maximum(sources.min(axis=0), 0).astype(int)
        right, bottom = np.maximum(sources.max(axis=0), 0).astype(int) + 2
        mapping = np.column_stack([backward, sources[0] - (left, top)])
        store(_sample(to_float(image[top:bottom, left:right]), mapping, tile.shape), tile)
    return result


def _largest_rectangle(weights: Matrix, room: Matrix) -> Matrix:
    """The half-sides with the greatest product for which `weights` @ half-sides ≤ `room`."""
    room = np.maximum(room, 0)
    # The best under one limit alone, if it keeps the other; if neither does, both bind.
    for half_sides in room[:, None] / (2 * weights):
        if (weights @ half_sides <= room + 1e-9).all():
            return np.asarray(half_sides)
    return np.asarray(np.linalg.solve(weights, room), np.float64)


def _sample(source: Floats, mapping: Matrix, shape: tuple[int, ...]) -> Floats:
    """Bilinear samples. Colour hidden under alpha 0 is kept, but never leaks into view."""

    def warped(values: Floats) -> Floats:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        moved = cv2.warpAffine(values, mapping, shape[1::-1], None, flags, cv2.BORDER_REPLICATE)
        return np.asarray(moved, np.float32).reshape(shape)

    plain = warped(source)
    if has_alpha(source) and source[..., -1].min() < 1:
        weighted, alpha = warped(source * source[..., -1:]), plain[..., -1:]
        np.divide(weighted[..., :-1], alpha, out=plain[..., :-1], where=alpha > 0)
    return plain
