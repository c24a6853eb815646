"""Frequency-tuned saliency (Achanta, Hemami, Estrada and Süsstrunk 2009)."""

from collections.abc import Iterator

import cv2
import numpy as np

from texsight.attention.working import NOTHING, as_rgb, check_smoothing, smoothed
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.linear import srgb_to_linear
from texsight.transforms.tiling import Window, appearance_tiles

_TILE_PX = 512
_BINOMIAL = np.array([1, 4, 6, 4, 1], np.float32) / 16
_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_RELATIVE_XYZ = _XYZ / _XYZ.sum(axis=1, keepdims=True)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], np.float32)
_FLAT_DELTA_E = 1e-3


def fts(image: Image, *, smoothing: float = 0.0) -> Floats:
    """Each slightly blurred pixel's distance in CIELAB from the image's mean, at full size."""
    check_smoothing(smoothing)
    distances = np.empty(image.shape[:2], np.float32)
    # A large image is converted twice, so that its colours are never all held.
    kept = list(_tiles(image)) if distances.size <= 16 * _TILE_PX**2 else None
    mean = sum(np.array(cv2.sumElems(lab)[:3]) for _, lab in kept or _tiles(image)) / distances.size
    for window, lab in kept or _tiles(image):
        offsets = cv2.transform(lab, np.column_stack([np.eye(3), -np.asarray(mean)]))
        distances[window] = np.sqrt(cv2.transform(offsets * offsets, np.ones((1, 3))))
    return smoothed(distances, smoothing) if np.ptp(distances) > _FLAT_DELTA_E else NOTHING


def _tiles(image: Image) -> Iterator[tuple[Window, Floats]]:
    """OpenCV's own conversion reads a coarse table, whose steps would show in a faint picture."""
    for window, inner, piece in appearance_tiles(image, _TILE_PX, 2):
        blurred = np.asarray(cv2.sepFilter2D(as_rgb(piece), -1, _BINOMIAL, _BINOMIAL), np.float32)
        xyz = cv2.transform(srgb_to_linear(blurred[inner]), _RELATIVE_XYZ)
        above = np.maximum(xyz, (6 / 29) ** 3)  # Below, the curve goes on along its tangent.
        roots = cv2.pow(above, 1 / 3) + (xyz - above) * (841 / 108)
        yield window, np.asarray(cv2.transform(roots, _TO_LAB), np.float32)
