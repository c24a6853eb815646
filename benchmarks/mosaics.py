"""Mosaics whose regions are known, and how well a segmentation recovers them."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def voronoi_mosaic(
    textures: list[np.ndarray], random: np.random.Generator, side_px: int
) -> tuple[np.ndarray, np.ndarray]:
    """The image and its labels. Each texture has at least half of an equal share."""
    y, x = np.indices((side_px, side_px))[..., None]
    while True:
        rows, columns = random.uniform(0, side_px, (2, len(textures)))
        truth = ((y - rows) ** 2 + (x - columns) ** 2).argmin(axis=2)
        if np.bincount(truth.ravel(), minlength=len(textures)).min() > truth.size / len(rows) / 2:
            return np.choose(truth, [each[:side_px, :side_px] for each in textures]), truth


def share_right(labels: np.ndarray, truth: np.ndarray) -> float:
    """Of the pixels, under the best one-to-one pairing of labels."""
    table = np.zeros((labels.max() + 1, truth.max() + 1))
    np.add.at(table, (labels, truth), 1)
    return table[linear_sum_assignment(-table)].sum() / table.sum()
