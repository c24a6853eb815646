"""A texture as points that lie near those of its look-alikes.

Indexes store these points, so any change to them is a new version of the format.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from texsight.descriptors.gabor import gabor
from texsight.descriptors.lbp import lbp
from texsight.descriptors.sar import mrsar
from texsight.imaging.appearance import OPPONENT, appearance, fitted, luma
from texsight.imaging.arrays import Doubles, Floats, Image

PATTERN_AXES = 64
AXES = PATTERN_AXES + 5

_SIDE_PX = 256
_FLOOR_LEVELS = 0.3  # Contrast below this is taken for rounding noise.
# Of mean luma, and the two chromas' means and deviations. Along an axis of pattern, parts of one
# texture differ by about 1.
_COLOUR_GAINS = np.array([25, 200, 200, 100, 100])


def points_of(image: Image) -> Floats:
    """(2, AXES): the whole, reduced, to match copies; and the middle, unscaled, to match crops."""
    size = fitted(image.shape, pixels=_SIDE_PX**2, min_side=32)
    whole = _point(appearance(image, size))
    if max(image.shape[:2]) <= _SIDE_PX:
        return np.stack([whole, whole])
    top, left = (max(0, side - _SIDE_PX) // 2 for side in image.shape[:2])
    middle = image[top : top + _SIDE_PX, left : left + _SIDE_PX]
    return np.stack([whole, _point(appearance(middle))])


def features_of(grey: Floats) -> Doubles:
    """Classic features, each on a scale on which its noise is about even."""
    # As in an 8-bit copy, whose smooth parts are full of ties.
    grey = np.asarray(np.rint(grey * 255) / 255, np.float32)
    fits = mrsar(grey).reshape(-1, 5)
    patterns = [
        lbp(grey, variant="riu2", circles=[(8, 1), (16, 2), (16, 4)]),
        lbp(grey, variant="u2", circles=[(8, 1), (8, 3)]),
    ]
    contrasts = np.append(gabor(grey), fits[:, 4]) + _FLOOR_LEVELS
    return np.concatenate([np.log(contrasts), fits[:, :4].ravel(), *map(np.sqrt, patterns)])


def _point(pixels: Floats) -> Floats:
    grey, colour = luma(pixels), np.zeros(5)
    colour[0] = cv2.mean(grey)[0]
    if pixels.ndim == 3:
        colour[1:] = np.ravel(cv2.meanStdDev(cv2.transform(pixels, OPPONENT[1:])))
    centre, axes = _projection()
    return np.append((features_of(grey) - centre) @ axes, colour * _COLOUR_GAINS).astype(np.float32)


@cache
def _projection() -> tuple[Floats, Floats]:
    with files(__package__).joinpath("axes.npz").open("rb") as file, np.load(file) as arrays:
        return arrays["centre"], arrays["axes"]
