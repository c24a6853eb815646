"""From an image to a label for each pixel."""

import cv2
import numpy as np

from texsight.imaging.appearance import fitted, resized
from texsight.imaging.arrays import Floats, Image
from texsight.imaging.masks import Mask
from texsight.segmentation.features import features_of, slow_features, smoothed
from texsight.segmentation.labels import Labels, memberships, renumbered, superpixels
from texsight.segmentation.merging import merged
from texsight.segmentation.refining import beliefs
from texsight.segmentation.unifying import unified

MAX_REGIONS = 64
_SUPERPIXELS = 64
_MOST_FOUND = 18
_DISTINCT = 28.0  # The cost of a join from which two regions are different textures.
_SMOOTHEST_PIXELS = 2048**2


def partition(
    image: Image, count: int | None, *, clear: Mask | None = None, fineness: float = 1
) -> Image:
    """(H, W) bytes, with the largest region as 0. A `count` is met if the image has room for it.

    Without one, a `fineness` above 1 keeps regions apart that differ less. The `clear` part is
    one region, and the others do not see it.
    """
    if clear is None or count == 1:
        return _by_area(_visible(image, count, None, fineness))
    visible = _visible(image, count and count - 1, clear, fineness)
    return _by_area(np.where(clear, np.uint8(0), visible + 1))


def _by_area(labels: Image) -> Image:
    """Numbered from the largest, and so without gaps."""
    areas = np.array([np.count_nonzero(labels == label) for label in range(labels.max() + 1)])
    return np.asarray(np.argsort(np.argsort(-areas, kind="stable")).astype(np.uint8)[labels])


def _visible(image: Image, count: int | None, clear: Mask | None, fineness: float) -> Image:
    if count == 1:
        return np.zeros(image.shape[:2], np.uint8)
    described = features_of(image, clear)
    slow, features = slow_features(described.stack), smoothed(described.stack, 1)
    least = count or 1

    def refined(labels: Labels) -> tuple[Labels, Floats]:
        chances = beliefs(features, labels)
        moved = renumbered(chances.argmax(axis=0))
        if moved.max() + 1 < min(least, len(chances)):
            return labels, memberships(labels)
        return moved, chances

    labels = superpixels(slow, max(_SUPERPIXELS, 3 * least))
    first = 2 * count + 4 if count else _MOST_FOUND
    labels, chances = refined(merged(slow, labels, first, trimmed=False))
    if count:
        stages = [(count + 2, np.inf), (count, np.inf), (count, np.inf)]
    else:
        stages = [(1, share * _DISTINCT / fineness) for share in (0.3, 0.6, 1, 1)]
    for stage in stages:
        labels, chances = refined(merged(slow, labels, *stage))
    if not count and fineness <= 1:
        fewer = unified(image, described, slow, labels)
        if fewer.max() < labels.max():
            labels, chances = refined(fewer)
    if not labels.any():
        return np.zeros(image.shape[:2], np.uint8)
    return _enlarged(chances, (image.shape[0], image.shape[1]))


def _enlarged(chances: Floats, size: tuple[int, int]) -> Image:
    """Probabilities are interpolated, so that boundaries do not follow the cells."""
    areas = np.bincount(chances.argmax(axis=0).ravel(), minlength=len(chances))
    fine = fitted(size, pixels=_SMOOTHEST_PIXELS)
    labels, highest = np.zeros(fine, np.uint8), np.zeros(fine, np.float32)
    for label, index in enumerate(np.argsort(-areas, kind="stable")[: np.count_nonzero(areas)]):
        plane = resized(chances[index], fine)
        labels[plane > highest] = label
        np.maximum(highest, plane, out=highest)
    return cv2.resize(labels, size[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
