"""Move boundaries to where the regions' own statistics put them."""

import numpy as np

from texsight.imaging.arrays import Floats
from texsight.segmentation.features import leading_axes, smoothed
from texsight.segmentation.labels import Labels, memberships

_RIDGE = 0.015
_TAILS = 12  # Degrees of freedom of each region's Student distribution.
_STRONGEST = 5.0  # The most evidence that one cell can give against a region.
_COHESION = 4.0
_ROUNDS = 8


def beliefs(features: Floats, labels: Labels) -> Floats:
    """(labels, rows, columns): each cell's probability of each label.

    `features` are lightly smoothed. They are reduced to the directions that separate these regions
    (Fisher's discriminant), and a Potts prior is applied by mean-field steps.
    """
    chances = memberships(labels)
    if len(chances) == 1:
        return chances
    evidence = _evidence(features.reshape(labels.size, -1), labels.ravel(), chances)
    evidence = np.maximum(evidence - evidence.max(axis=0), -_STRONGEST).reshape(chances.shape)
    for _ in range(_ROUNDS):
        pulls = (smoothed(each, 2.5) + smoothed(each, 1) for each in chances)
        totals = np.stack(
            [smoothed(e + _COHESION * p, 1) for e, p in zip(evidence, pulls, strict=True)]
        )
        chances = np.exp(totals - totals.max(axis=0))
        chances /= chances.sum(axis=0)
    return chances


def _evidence(points: Floats, labels: Labels, members: Floats) -> Floats:
    """Each region's log likelihood of each cell. Cells near a boundary teach little."""
    weights = np.stack([each * smoothed(each, 1.5) ** 4 for each in members]).reshape(
        len(members), -1
    )
    totals = weights.sum(axis=1) + 1e-6
    means = weights @ points / totals[:, None]
    residuals = (points[::2] - means[labels[::2]]) * np.sqrt(weights.sum(axis=0))[::2, None]
    within = residuals.T @ residuals / len(residuals) + _RIDGE * np.eye(points.shape[1])
    axes = leading_axes(totals * means.T @ means / totals.sum(), within, len(members))
    points, rows = points @ axes, []
    for label, mean in enumerate(means @ axes):
        offsets, own = points - mean, labels == label
        scatter = weights[label, own] * offsets[own].T @ offsets[own] / totals[label]
        root = np.linalg.cholesky(np.linalg.inv(0.7 * scatter + 0.3 * np.eye(len(mean))))
        whitened = offsets @ root.astype(np.float32)
        squares = np.einsum("ij,ij->i", whitened, whitened)
        spread = float(np.log(np.diag(root)).sum())
        rows.append(spread - (_TAILS + len(mean)) / 2 * np.log1p(squares / _TAILS))
    return np.stack(rows)
