"""How each descriptor in Table 1 of Filip et al. responds to a degraded cube.

Every response grows with the difference, so one that follows people correlates positively with
their accuracy.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from texsight.btf.cube import Cube
from texsight.descriptors.distances import DISTANCES, PUBLISHED
from texsight.descriptors.vectors import describe, vector_distance
from texsight.imaging.arrays import Doubles
from texsight.imaging.drawing import Picture
from texsight.imaging.masks import Mask
from texsight.quality.comparison import compare
from texsight.transforms.tiling import Window

_CAR_DISTANCES = {"L1": "l1", "L0.2": "l0.2", "FC3": "fc3"}
_CAR_PUBLISHED = {
    ("2D", "GP", 1): (0.777, 0.787, 0.677),
    ("3D", "GP", 1): (0.550, 0.542, 0.581),
    ("2D", "GP", 2): (0.710, 0.752, 0.644),
    ("3D", "GP", 2): (0.517, 0.552, 0.573),
    ("2D", "GLP", 2): (0.654, 0.714, 0.638),
    ("3D", "GLP", 2): (0.360, 0.362, 0.573),
    ("2D", "GLP", 3): (0.648, 0.677, 0.620),
    ("3D", "GLP", 3): (0.422, 0.439, 0.475),
}
_PYRAMIDS = {"GP": "gaussian", "GLP": "laplacian"}

_VECTORS: dict[str, tuple[str, dict[str, Any]]] = {
    **{
        f"CAR {model} {pyramid} {levels}": (
            "car",
            {
                "model": model.lower(),
                "pyramid": _PYRAMIDS[pyramid],
                "levels": levels,
                "channels": "rgb",
            },
        )
        for model, pyramid, levels in _CAR_PUBLISHED
    },
    "LBP grey": ("lbp", {"channels": "grey"}),
    "LBP RGB": ("lbp", {"channels": "rgb"}),
    "GF grey": ("gabor", {"channels": "grey"}),
    "GF RGB": ("gabor", {"channels": "rgb"}),
    "OGF": ("opponent-gabor", {}),
}

VARIANTS: dict[str, float | None] = {
    "SSIM": 0.125,
    "VDP 75%": 0.107,
    "VDP 95%": 0.097,
    **{
        f"CAR {model} {pyramid} {levels} {distance}": figure
        for (model, pyramid, levels), figures in _CAR_PUBLISHED.items()
        for distance, figure in zip(_CAR_DISTANCES, figures, strict=True)
    },
    "LBP grey": 0.610,
    "LBP RGB": 0.712,
    "GF grey": 0.569,
    "GF RGB": 0.578,
    "OGF": 0.322,
    "texture": None,
    "fidelity": None,
}
"""Each with the correlation that the paper found. The last two are texsight's own."""

FIGURE_6 = "SSIM", "VDP 75%", "CAR 2D GP 1 L0.2", "CAR 2D GLP 2 L0.2", "GF RGB", "LBP RGB"


class Reading(NamedTuple):
    """What can be measured on one condition of one material, without the others."""

    vectors: Mapping[str, Doubles]
    """(the original and then each filter, regions, features)."""
    direct: Mapping[str, list[float]]
    """For each filter, the responses that compare the two images themselves."""


def reading_of(original: Cube, degraded: Sequence[Picture]) -> Reading:
    """Gabor's descriptors see a square within each face, as in the paper, and the others the faces.

    The paper takes SSIM and VDP over all pixels; here the ground, which never changes, is left out.
    """
    faces = np.any(list(original.masks.values()), axis=0)
    squares = list(map(_square_in, original.masks.values()))

    def described(image: Picture, descriptor: str, options: Mapping[str, Any]) -> list[Doubles]:
        if "gabor" in descriptor:
            return [describe(image[square], descriptor, **options) for square in squares]
        return [describe(image, descriptor, mask=faces, **options)]

    vectors = {
        name: np.array([described(image, *recipe) for image in (original.image, *degraded)])
        for name, recipe in _VECTORS.items()
    }
    found = [_direct(original.image, image, faces) for image in degraded]
    return Reading(vectors, {name: [each[name] for each in found] for name in found[0]})


def responses_of(readings: Sequence[Reading]) -> dict[str, Doubles]:
    """(readings, filters) for each variant. Features are scaled over all the cubes together."""
    found = {name: np.array([r.direct[name] for r in readings]) for name in readings[0].direct}
    for name, (descriptor, _) in _VECTORS.items():
        vectors = np.array([reading.vectors[name] for reading in readings])
        every = vectors.reshape(-1, vectors.shape[-1])
        distances = _CAR_DISTANCES if descriptor == "car" else {"": PUBLISHED[descriptor]}
        for label, distance in distances.items():
            collection = every if DISTANCES[distance].scaled else None
            by_region = [
                vector_distance(first, others, distance=distance, collection=collection)
                for cubes in vectors
                for first, *others in cubes.swapaxes(0, 1)
            ]
            shape = len(readings), vectors.shape[2], -1
            found[f"{name} {label}".strip()] = np.array(by_region).reshape(shape).mean(axis=1)
    return {name: found[name] for name in VARIANTS}


def _direct(original: Picture, degraded: Picture, faces: Mask) -> dict[str, float]:
    seen = compare(original, degraded, "vdp", mask=faces).details
    return {
        "SSIM": 1 - compare(original, degraded, "ssim", mask=faces).score,
        "VDP 75%": seen["fraction_75"],
        "VDP 95%": seen["fraction_95"],
        **{name: 1 - compare(original, degraded, name).score for name in ("texture", "fidelity")},
    }


def _square_in(face: Mask) -> Window:
    """The largest."""
    depths = cv2.distanceTransform(face.astype(np.uint8), cv2.DIST_C, 3)
    y, x = np.unravel_index(depths.argmax(), face.shape)
    reach = int(depths[y, x])
    return slice(y - reach + 1, y + reach), slice(x - reach + 1, x + reach)
