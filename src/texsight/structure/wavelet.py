"""Granularity from correlations between wavelet levels (Varadarajan 2014, §6.2.3)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from texsight.imaging.appearance import luma
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import preview
from texsight.options import check_choice, check_positive
from texsight.structure.results import Granularity
from texsight.transforms.tiling import appearance_tiles, lacking_margin
from texsight.transforms.wavelets import LEVELS, MARGIN, dyadic_details

_WHITE = 255  # The thesis's constant is for grey levels of 8 bits.
_CLAIMED_LIMIT = 0.5
_TILE_PX = 256


@dataclass(frozen=True, kw_only=True, eq=False)
class WaveletGranularity(Granularity):
    """The thesis's G: positive for fine textures, negative for coarse ones."""

    correlations: tuple[float, ...]
    """μ_corr(1) to μ_corr(4): the mean product of a level's details with the next level's."""


def wavelet_granularity(
    image: Image, *, normalization: float = 80.0, clip: bool = False
) -> WaveletGranularity:
    """G = (μ_corr(1) − μ_corr(4)) / C, on the grey image at full resolution. A flat image gets 0.

    Parameters
    ----------
    normalization
        C, for grey levels from 0 to 255.
    clip
        Whether to limit the score to ±0.5, the range that the thesis claims for it. Unclipped,
        it grows with the square of contrast and often lies far outside.
    """
    check_positive("normalization", normalization)
    check_choice("clip", clip, (True, False))
    sums = np.zeros(LEVELS - 1)
    for _, inner, piece in appearance_tiles(image, _TILE_PX, MARGIN):
        lacking = lacking_margin(inner, piece.shape, MARGIN)
        levels = dyadic_details(np.pad(luma(piece), lacking, mode="symmetric"))
        sums += [np.vecdot(fine, coarse).sum(dtype=np.float64) for fine, coarse in pairwise(levels)]
    correlations = sums * _WHITE**2 / (2 * image.shape[0] * image.shape[1])
    score = float(correlations[0] - correlations[-1]) / float(normalization)
    return WaveletGranularity(
        score=min(max(score, -_CLAIMED_LIMIT), _CLAIMED_LIMIT) if clip else score,
        method="wavelet",
        version=1,
        settings={"normalization": normalization, "clip": clip},
        preview=preview(image),
        correlations=tuple(correlations.tolist()),
    )
