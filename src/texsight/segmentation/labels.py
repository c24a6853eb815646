"""Grids of labels, numbered from 0 without gaps."""

import cv2
import numpy as np
from numpy.typing import NDArray

from texsight.imaging.arrays import Floats, Image

Labels = NDArray[np.intp]

_NEARNESS = 6  # The distance in features that counts as much as one seed's spacing.
_ROUNDS = 6


def renumbered(labels: Image) -> Labels:
    return (np.cumsum(np.bincount(labels.ravel()) > 0) - 1)[labels]


def memberships(labels: Labels) -> Floats:
    """(labels, rows, columns): 1 where a cell has the label."""
    return np.equal.outer(np.arange(labels.max() + 1), labels).astype(np.float32)


def borders(labels: Labels) -> NDArray[np.float64]:
    """For each two labels, the length of their common boundary."""
    count = int(labels.max()) + 1
    pairs = [count * labels[1:] + labels[:-1], count * labels[:, 1:] + labels[:, :-1]]
    lengths = np.bincount(np.concatenate(pairs, axis=None), minlength=count**2).reshape(
        count, count
    )
    return np.asarray((lengths + lengths.T) * (1 - np.eye(count)))


def interior(labels: Labels, depth: int) -> NDArray[np.bool_]:
    """The cells with no other label within `depth`."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * depth + 1,) * 2)
    return np.asarray(cv2.morphologyEx(labels.astype(np.uint16), cv2.MORPH_GRADIENT, disc) == 0)


def superpixels(features: Floats, count: int) -> Labels:
    """About `count` compact pieces, by k-means on features and place."""
    height, width = features.shape[:2]
    spacing = (height * width / count) ** 0.5
    rows = max(1, round(height / spacing))
    columns = max(1, round(count / rows))
    y, x = np.indices((height, width))
    labels = (y * rows // height * columns + x * columns // width).ravel()
    points = np.dstack([features, y * _NEARNESS / spacing, x * _NEARNESS / spacing])
    points = points.reshape(height * width, -1).astype(np.float32)
    points -= points.mean(axis=0)
    for _ in range(_ROUNDS):
        members = memberships(labels)
        centres = members @ points / members.sum(axis=1, keepdims=True).clip(1)
        labels = renumbered(
            (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        )
    return np.reshape(labels, (height, width))
