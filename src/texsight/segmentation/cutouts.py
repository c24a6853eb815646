"""The transparent part or the plain ground of a picture, which holds nothing to measure."""

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from texsight.imaging.appearance import appearance, fitted, resized
from texsight.imaging.arrays import Floats, Image, has_alpha
from texsight.imaging.masks import Mask
from texsight.structure.analysis import analyze

_HOLE_PX = 24  # Smaller ones, as in a net, are part of a texture.
_REACH = 9  # Of a cell's features, in cells from side to side.
_FOLDS = 4
_GROUND_PIXELS = 1024**2
_GROUND_SHARE = 1 / 6  # Of the shorter side: a plain ground has room for such a square.
_PLAIN = 1.5 / 255


def clear_part(image: Image) -> Mask | None:
    """Where alpha is 0, if that is more than small holes."""
    if not has_alpha(image):
        return None
    clear = image[..., -1] == 0
    plane, square = clear.astype(np.uint8), np.ones((_HOLE_PX, _HOLE_PX), np.uint8)
    # A margin counts as going on past the picture's edge, but a hole in a corner does not.
    runs = (cv2.erode(plane, line, borderValue=(0,)) for line in (square[:1], square[:, :1]))
    is_open = (cv2.erode(plane, square) & np.bitwise_or(*runs)).any()
    return clear if is_open else None


def plain_ground(image: Image) -> Mask | None:
    """A wide part of just one colour, if there is one that is not all, nor part of a pattern."""
    pixels = np.atleast_3d(appearance(image, fitted(image.shape, pixels=_GROUND_PIXELS)))
    side = max(_HOLE_PX, round(_GROUND_SHARE * min(pixels.shape[:2])))
    step = side // 4
    lattice, near = pixels[::step, ::step], np.ones((4, 4), np.uint8)
    ranges = cv2.morphologyEx(lattice, cv2.MORPH_GRADIENT, near).reshape(lattice.shape)
    if not len(tones := lattice[ranges.max(axis=2) < _PLAIN]):
        return None
    tone = tones[tones.sum(axis=1).argsort()[len(tones) // 2]].astype(np.float64)
    plain = cv2.inRange(pixels, tone - _PLAIN, tone + _PLAIN)
    cores = cv2.erode(plain, np.ones((side | 1, side | 1), np.uint8), borderValue=(0,)) > 0
    if plain.all() or not cores.any():
        return None
    found = analyze(image)
    if found.kind == "regular" and found.primitive_size_px > side * len(image) / len(pixels):
        return None
    wide = cv2.morphologyEx(plain, cv2.MORPH_OPEN, np.ones((_HOLE_PX + 1,) * 2, np.uint8))
    pieces = cv2.connectedComponents(wide)[1]
    ground = np.isin(pieces, pieces[cores], kind="table").view(np.uint8)
    return cv2.resize(ground, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0


def mirrored(planes: Floats, clear: Mask) -> Floats:
    """With the cells in or near the clear part taken from the other side of its edge."""
    share = resized(clear.astype(np.float32), planes.shape[:2])
    void = cv2.dilate((share > 0.5).view(np.uint8), np.ones((_REACH, _REACH), np.uint8)) > 0
    if void.all():
        return np.zeros_like(planes)
    nearest = distance_transform_edt(void, return_distances=False, return_indices=True)
    places, last = np.indices(void.shape), np.reshape(void.shape, (2, 1, 1)) - 1
    for _ in range(_FOLDS):
        places = (last - np.abs(last - np.abs(2 * nearest[:, *places] - places))).clip(0)
    return np.asarray(planes[*nearest[:, *places]])
