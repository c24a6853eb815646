"""The transparent part of a picture, which holds nothing to measure."""

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from texsight.imaging.appearance import resized
from texsight.imaging.arrays import Floats, Image, has_alpha
from texsight.imaging.masks import Mask

_HOLE_PX = 24  # Smaller ones, as in a net, are part of a texture.
_REACH = 9  # Of a cell's features, in cells from side to side.
_FOLDS = 4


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
